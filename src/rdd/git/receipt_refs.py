"""Files kept in refs of their own, outside every branch. This is all that rdd ever writes to git."""

import os
import re
import subprocess
from collections.abc import Iterable

from rdd.git.names import for_git
from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.support.scratch import scratch_folder

_NETWORK_SECONDS = 60
_NOBODY = ("-c", "user.name=rdd", "-c", "user.email=rdd@localhost")
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


def tips(repo: Repo, prefix: str) -> list[str]:
    rows = repo.ask("for-each-ref", "--format=%(objecttype) %(objectname)", prefix).split("\n")
    return sorted({row.split()[1] for row in rows if row.startswith("commit ")})


def listing(repo: Repo, commits: list[str]) -> list[tuple[str, str]]:
    """The path and the blob of each file in any of `commits`. Two processes, however many they are."""
    if not commits:
        return []
    asked = "".join(f"{commit}^{{tree}}\n" for commit in commits).encode()
    pairs = repo.git("cat-file", f"--batch-check={repo.empty_tree} %(objectname)", stdin=asked)
    rows = repo.git("diff-tree", "--stdin", "-r", "--raw", stdin=pairs).decode(errors="replace")
    return [(path, oid) for oid, path in re.findall(r"^:0+ 100644 0+ (\w+) A\t([\w/]+)$", rows, re.M)]


def remotes(repo: Repo) -> list[str]:
    return repo.ask("remote").split()


def usual_remote(repo: Repo) -> str | None:
    names = remotes(repo)
    if "origin" in names:
        return "origin"
    return names[0] if names else None


def push_remote(repo: Repo, branch: str) -> str | None:
    """Where `git push` sends `branch`: a fork, for someone who works in one."""
    section = f"branch.{for_git(branch)}"
    names = remotes(repo)
    for key in (f"{section}.pushRemote", "remote.pushDefault", f"{section}.remote"):
        name = repo.ask("config", key)
        if name in names:
            return name
    return usual_remote(repo)


def fetch(repo: Repo, remote: str, refspec: str) -> bool:
    """Whether the remote could be reached. Only the refs that `refspec` names are written."""
    alone = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance")
    words = ("fetch", "--quiet", *alone, "--prune", "--no-prune-tags", "--refmap=", "--", remote, refspec)
    try:
        return not repo.attempt(*_NO_HOOKS, *words, timeout=_NETWORK_SECONDS).returncode
    except subprocess.TimeoutExpired:
        return False


def add(repo: Repo, ref: str, filed: Iterable[tuple[bytes, set[str]]], merging: list[str]) -> None:
    """File each piece of data in its folders, and merge in other commits. Names are hashes: none collide."""
    new: dict[str, str] = {}
    for data, folders in filed:
        blob = repo.git("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()
        new |= {f"{folder}/{blob}": blob for folder in folders}
    while True:
        ours = repo.ask("rev-parse", "--verify", ref)
        commit = _with_files(repo, [ours, *merging], new)
        try:
            repo.git(*_NO_HOOKS, "-c", "core.filesRefLockTimeout=5000", "update-ref", ref, commit, ours)
            return
        except Refusal:
            # If the ref has moved, another worktree was first, and the next turn adds to what it wrote.
            if repo.ask("rev-parse", "--verify", ref) == ours:
                raise


def _with_files(repo: Repo, commits: list[str], new: dict[str, str]) -> str:
    """A commit with all the files of `commits`, and the `new` ones. It is one of them, if that has all."""
    parents = [commit for commit in dict.fromkeys(commits) if commit]
    if len(parents) > 1:
        parents = repo.ask("merge-base", "--independent", *parents).split()
    known = dict(listing(repo, parents))
    if len(parents) == 1 and new.items() <= known.items():
        return parents[0]
    return _commit(repo, known | new, parents)


def _commit(repo: Repo, files: dict[str, str], parents: list[str]) -> str:
    with scratch_folder() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        plain = (*_NO_HOOKS, "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")
        entries = "".join(f"100644 {oid}\t{path}\0" for path, oid in sorted(files.items())).encode()
        repo.git(*plain, "update-index", "-z", "--index-info", stdin=entries, env=env)
        tree = repo.git(*plain, "write-tree", env=env).decode().strip()
    lineage = [word for parent in parents for word in ("-p", parent)]
    words = ("commit-tree", "--no-gpg-sign", *lineage, "-m", "Share receipts", tree)
    # The user's own name where git has one: some hosts refuse a commit by anyone else.
    return repo.ask(*words) or repo.git(*_NOBODY, *words).decode().strip()
