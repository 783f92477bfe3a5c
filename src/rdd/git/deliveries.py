"""What each gate's delivery is compared with. A rule that cannot trust its base refuses."""

import re

from msgspec import Struct

from rdd.git import bases
from rdd.git.bases import Base
from rdd.git.freeze import BaseRule
from rdd.git.names import as_text, for_git
from rdd.git.receipt_refs import remotes, usual_remote
from rdd.git.refs import USUAL_DEFAULTS, Ref, Refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Again, Choice, Command, Refusal

_MOST_OFFERED = 3
_LIKELY_DEFAULTS = ("dev", "development", "devel", "default", "next", "canary", "stable", "production")


class Push(Struct, frozen=True):
    """One ref of a push."""

    ours: str  # the commit, or a name for it
    theirs: str = ""  # what the remote has there, if that is known
    target: str = ""  # the remote's ref, in full
    source: str = ""  # our ref, in full


def pushed_refs(hook_input: bytes) -> list[Push] | None:
    """From the lines that git gives a pre-push hook. None if these are no such lines."""
    rows = [as_text(line).rsplit(" ", 3) for line in hook_input.splitlines() if line.strip()]
    if not rows or not all(map(_is_ref_line, rows)):
        return None
    return [
        Push(ours, theirs if theirs.strip("0") else "", target, source)
        for source, ours, target, theirs in rows
        if ours.strip("0") and is_delivery(target)  # all zeros stand for a ref that is deleted, or new
    ]


def _is_ref_line(row: list[str]) -> bool:
    return len(row) == 4 and bool(re.fullmatch(r"[0-9a-f]{80,128}", row[1] + row[3]))


def is_delivery(ref: str) -> bool:
    return not ref.startswith(("refs/rdd/", "refs/notes/"))


def unpushed_branches(repo: Repo, refs: Refs) -> list[Ref]:
    """The local branches with a commit that no remote has, the newest first."""
    commits = repo.ask("rev-list", "--branches", "--not", "--remotes").split()
    ages = {oid: age for age, oid in enumerate(commits)}
    return sorted((ref for ref in refs.local_branches if ref.oid in ages), key=lambda ref: ages[ref.oid])


def of_push(snapshot: Snapshot, push: Push, remote: str) -> BaseRule:
    """The default branch gets all that it lacks. Any other ref gets what no remote has."""

    def rule(head: str, refs: Refs) -> Base:
        branch = push.target.removeprefix("refs/heads/")
        # A hook need not pass on the remote's name.
        name = remote or (refs.default and refs.default.remote) or "origin"
        there = _what_the_remote_has(snapshot, push, refs.on_remote(name, branch))
        if not _may_be_default(branch, refs.default_of(name) or refs.default, exists=bool(there)):
            return bases.what_no_remote_has(snapshot, head, refs, [ref.oid for ref in there])
        if refs.forked_from:  # bringing a fork up to date delivers nothing new
            there.append(refs.forked_from)
        if not there:
            return bases.nothing(snapshot.repo, published=True)
        return _since(snapshot, head, there)

    return rule


def _what_the_remote_has(snapshot: Snapshot, push: Push, last_fetched: Ref | None) -> list[Ref]:
    if last_fetched and last_fetched.oid == push.theirs:
        return [last_fetched]
    if push.theirs and snapshot.objects.info([f"{push.theirs}^{{commit}}"]):
        return [Ref(push.theirs[:12], push.theirs, "the remote", push.target)]
    return [last_fetched] if last_fetched else []


def _may_be_default(branch: str, default: Ref | None, exists: bool) -> bool:
    if default and default.remote:
        return branch == default.branch
    return exists or branch in USUAL_DEFAULTS


def of_plain_push(snapshot: Snapshot) -> BaseRule:
    """What `git push` would send, for a gate that runs outside the hook."""

    def rule(head: str, refs: Refs) -> Base | None:
        default = refs.default
        target = default if refs.on_default and default and default.remote else refs.upstream
        if target and target.remote:
            return of_push(snapshot, Push(head, target=target.branch), target.remote)(head, refs)
        if default and _can_stand_in(default, head, refs) and not remotes(snapshot.repo):
            return _since(snapshot, head, [default])  # with nowhere to push, the branch is the delivery
        return bases.what_no_remote_has(snapshot, head, refs)

    return rule


def of_pull_request(snapshot: Snapshot) -> BaseRule:
    def rule(head: str, refs: Refs) -> Base:
        repo = snapshot.repo
        if not refs.forked_from and refs.remote_branches and "upstream" in remotes(repo):
            raise _no_default_branch(repo, refs, head, "upstream")
        target = refs.forked_from or refs.default
        if not target or not (target.remote or _can_stand_in(target, head, refs)):
            raise _no_default_branch(repo, refs, head, as_text(usual_remote(repo) or ""))
        return _since(snapshot, head, [target])

    return rule


def since_default_branch(snapshot: Snapshot) -> BaseRule:
    """As `of_pull_request`, for a command that can make do without a base."""

    def rule(head: str, refs: Refs) -> Base | None:
        target = refs.forked_from or refs.default
        return bases.where_it_left(snapshot, [head], [target]) if target else None

    return rule


def since_last_tag(snapshot: Snapshot) -> BaseRule:
    def rule(head: str, refs: Refs) -> Base:
        repo = snapshot.repo
        from rdd.git import releases

        tag = releases.last_before(repo, head)
        if not tag and repo.is_shallow:
            raise bases.too_shallow("the last release before HEAD", "--tags")
        if not tag:
            return bases.nothing(repo, published=True)
        commit = repo.ask("rev-parse", f"refs/tags/{tag}^{{commit}}")
        return Base(commit, as_text(tag), True, as_text(tag))  # git reads a name as a tag first

    return rule


def _can_stand_in(local_default: Ref, head: str, refs: Refs) -> bool:
    """A local branch takes the place of a remote's only if there is none, and is never its own base."""
    return not refs.remote_branches and local_default.oid != head


def _since(snapshot: Snapshot, head: str, others: list[Ref]) -> Base:
    base = bases.where_it_left(snapshot, [head], others)
    if base.is_guess:
        raise bases.too_shallow(f"the commit where this branch left {others[0].name}")
    return base


def _no_default_branch(repo: Repo, refs: Refs, head: str, remote: str) -> Refusal:
    branches = [ref for ref in (*refs.remote_branches, *refs.local_branches) if ref.remote == remote]
    candidates = [ref for ref in branches if ref.oid != head or ref.branch in _LIKELY_DEFAULTS]
    candidates.sort(key=lambda ref: ref.branch not in _LIKELY_DEFAULTS)
    choices = [_take_as_default(ref) for ref in candidates[:_MOST_OFFERED] if remote or ref.oid != head]
    if remote:
        is_likely = bool(candidates) and candidates[0].branch in _LIKELY_DEFAULTS
        choices.insert(len(choices) if is_likely else 0, _fetch_all_branches(repo, remote))
    choices.append(Choice("Judge every file", Again("--base-ref", repo.empty_tree)))
    lacking = f"the default branch of {remote}" if remote else "a default branch other than this one"
    message = f"Nothing was judged: this clone does not know {lacking}. --base-ref names a base."
    return Refusal("no_merge_base", message, choices=choices)


def _take_as_default(ref: Ref) -> Choice:
    if not ref.remote:
        return Choice(f"If it goes to {ref.name}", Again("--base-ref", ref.name))
    set_head = Command("remote", "set-head", for_git(ref.remote), for_git(ref.branch), program="git")
    return Choice(f"If {ref.branch} is the default branch, tell git", set_head)


def _fetch_all_branches(repo: Repo, remote: str) -> Choice:
    name = for_git(remote)
    depth = ["--unshallow"] if repo.is_shallow else []
    fetch = Command("fetch", *depth, name, f"+refs/heads/*:refs/remotes/{name}/*", program="git")
    return Choice(f"Fetch the branches of {remote}", fetch)
