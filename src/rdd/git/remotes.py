"""Where git's remotes are, and what this clone has of a branch that lives on one."""

import re

from rdd.git.receipt_refs import push_remote, remotes
from rdd.git.repo import Repo
from rdd.git.snapshot import parse_raw_diff
from rdd.model.change import Version

_MOST_COMMITS = 1000


def urls(repo: Repo, branch: str) -> dict[str, str]:
    """By name, the likeliest home of a pull request first. A fork's pull requests are upstream."""
    known = remotes(repo)
    likely = [name for name in ("upstream", push_remote(repo, branch), "origin") if name and name in known]
    return {name: repo.ask("remote", "get-url", "--", name) for name in dict.fromkeys([*likely, *known])}


def all_urls(repo: Repo) -> list[str]:
    """Those that are fetched from, in no order."""
    return re.findall(r"(?m)\t(.*) \(fetch\)(?: \[.*\])?$", repo.ask("remote", "--verbose"))


def push_target(repo: Repo, branch: str) -> str:
    """A remote's name, or the address that `gh pr checkout` gives a branch whose fork has no remote."""
    for key in ("pushRemote", "remote"):
        target = repo.ask("config", f"branch.{branch}.{key}")
        if ":" in target:
            return re.sub(r"(?<=//)[^/@]*:[^/]*@", "", target)  # it is printed, so without its password
        if target:
            break
    return push_remote(repo, branch) or "origin"


def current_branch(repo: Repo) -> str:
    """Empty when HEAD is detached."""
    return repo.ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")


def tracked_branch(repo: Repo, branch: str) -> str:
    """The name, on its remote, of the branch that `branch` pulls from."""
    return repo.ask("config", f"branch.{branch}.merge").removeprefix("refs/heads/")


def commit_named(repo: Repo, name: str) -> str:
    """Empty if this clone has no such commit."""
    return repo.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")


def version_at(repo: Repo, commit: str, path: str) -> str:
    """The file's hash in that commit. Empty if it is not there."""
    return repo.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{commit}:{path}")


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    return repo.attempt("merge-base", "--is-ancestor", "--end-of-options", older, newer).returncode == 0


def was_ever_at(repo: Repo, branch: str, commit: str) -> bool:
    """By the reflog. Then the branch was amended or rebased here, and did not fall behind."""
    return commit in repo.ask("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--").split()


def versions_committed(repo: Repo, base: str, head: str) -> set[Version]:
    """Each version of a file that a commit after `base` made."""
    commits = repo.ask("rev-list", f"--max-count={_MOST_COMMITS}", "--ignore-missing", head, f"^{base}", "--")
    if not commits:
        return set()
    words = ("diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "--raw", "-z", "--no-abbrev")
    edits = parse_raw_diff(repo.git(*words, stdin=f"{commits}\n".encode()))
    return {edit.after for edit in edits if edit.after}
