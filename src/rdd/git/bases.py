"""What a change is compared with, and what to say when that cannot be known."""

import os
from collections.abc import Iterable

from msgspec import Struct

from rdd.git.names import for_git
from rdd.git.refs import Ref, Refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.change import Scope


class Base(Struct, frozen=True):
    commit: str  # or the empty tree
    name: str
    published: bool = False
    revision: str = ""  # what --base-ref takes to find it again; empty if no one revision does
    is_guess: bool = False  # a shallow clone lacks the real one. A review makes do; a gate may not.


def nothing(repo: Repo, published: bool = False) -> Base:
    return Base(repo.empty_tree, "an empty repository", published, repo.empty_tree)


def of_scope(snapshot: Snapshot, scope: Scope, head: str, refs: Refs) -> Base:
    """The base that the user named, or else the newest commits of `head` that are published."""
    repo = snapshot.repo
    if scope.typed_as == "commit":
        return _parent_of(snapshot, head)
    if scope.base_ref == repo.empty_tree or not (head or scope.base_ref):
        return nothing(repo)
    if scope.base_ref:
        return _named(snapshot, scope, scope.base_ref, head)
    if scope.projection == "staged":
        return Base(head, "HEAD")
    heads = [head] if scope.of_commits else [head, *_being_merged(repo)]
    others = _branches_to_leave_out(scope, refs)
    if others:
        base = where_it_left(snapshot, heads, others)
        nearer = [] if scope.tip else _branches_it_grew_from(repo, heads, base, others, refs)
        return where_it_left(snapshot, heads, [*nearer, *others]) if nearer else base
    if refs.remote_branches and not refs.default:
        return what_no_remote_has(snapshot, head, refs)
    return Base(head, scope.tip or "HEAD")


def _branches_to_leave_out(scope: Scope, refs: Refs) -> list[Ref]:
    default = refs.default
    if refs.upstream and not scope.tip:
        return [refs.upstream, default] if default and default.remote else [refs.upstream]
    if default and (scope.tip or default.remote or not refs.on_default):
        return [default]
    return []


def _branches_it_grew_from(
    repo: Repo, heads: list[str], base: Base, known: list[Ref], refs: Refs
) -> list[Ref]:
    """Published branches, such as `develop`, that this one was cut from or has merged."""
    others = [ref for ref in refs.remote_branches if ref.branch != refs.branch and ref not in known]
    # The default branch answers for all that is merged into it, and a detached HEAD may be any branch's.
    if not others or refs.on_default or refs.branch not in {ref.branch for ref in refs.local_branches}:
        return []
    published = "".join(f"^{ref.oid}\n" for ref in [*known, *others]).encode()
    walk = repo.git("rev-list", "--boundary", *heads, "--stdin", stdin=published).decode().split()
    edge = {commit[1:] for commit in walk if commit.startswith("-")} | set(heads).difference(walk)
    if edge <= {base.commit}:
        return []
    beyond_known = repo.ask("rev-list", *edge, "--not", *(ref.oid for ref in known), "--").split()
    return [_branch_with(repo, commit, others) for commit in beyond_known if commit in edge]


def _branch_with(repo: Repo, commit: str, branches: list[Ref]) -> Ref:
    at_it = next((ref for ref in branches if ref.oid == commit), None)
    if at_it:
        return at_it
    tips = repo.git("for-each-ref", "--format=%(objectname)", "--contains", commit, "refs/remotes").decode()
    return next(ref for ref in branches if ref.oid in tips)


def where_it_left(snapshot: Snapshot, heads: list[str], others: list[Ref]) -> Base:
    """A commit with all that `heads` share with any of `others`. It is named after the first of them."""
    repo, named = snapshot.repo, others[0]
    oids = [ref.oid for ref in others]
    shared: list[str] = []
    for head in heads:
        shared += [head] if head in oids else repo.ask("merge-base", "--all", head, *oids).split()
    if shared:
        return Base(snapshot.merged(list(dict.fromkeys(shared))), named.name, bool(named.remote), named.name)
    if repo.is_shallow:
        oldest = repo.ask("rev-list", "--max-parents=0", heads[0]).split()[0]
        name = f"{oldest[:7]}, where this shallow clone ends"
        return Base(oldest, name, bool(named.remote), oldest, is_guess=True)
    return Base(repo.empty_tree, named.name, bool(named.remote), repo.empty_tree)


def what_no_remote_has(snapshot: Snapshot, head: str, refs: Refs, also_known: Iterable[str] = ()) -> Base:
    repo = snapshot.repo
    words = ("rev-list", "--boundary", "--ignore-missing", head, "--not", "--remotes", *also_known)
    walk = repo.git(*words).decode().split()
    # The published commits that unpublished ones stand on have a minus before them.
    edge = [commit[1:] for commit in walk if commit.startswith("-")] if walk else [head]
    if len(edge) > 1:
        edge = repo.ask("merge-base", "--independent", *edge).split()
    if not edge:
        return nothing(repo, published=True)
    if len(edge) > 1:
        return Base(snapshot.merged(edge), "what is published", True)
    there = (ref for ref in (refs.upstream, refs.default, *refs.remote_branches) if ref and ref.remote)
    name = next((ref.name for ref in there if ref.oid == edge[0]), edge[0][:12])
    return Base(edge[0], name, True, name)


def commit_named(snapshot: Snapshot, flag: str, name: str) -> str:
    found = snapshot.objects.info([f"{for_git(name)}^{{commit}}"])
    if found:
        return next(iter(found.values())).oid
    message = f"{flag}: {name} names no commit here. Without {flag}, your unpublished work is compared."
    raise Refusal("unknown_revision", message, next=Again(without=(flag,)))


def too_shallow(lacking: str, *options: str) -> Refusal:
    deepen = Choice("Fetch the rest of the history", Command("fetch", "--unshallow", *options, program="git"))
    return Refusal("no_merge_base", f"This shallow clone lacks {lacking}.", choices=[deepen])


def _named(snapshot: Snapshot, scope: Scope, name: str, head: str) -> Base:
    repo = snapshot.repo
    flag = "--range" if scope.typed_as else "--base-ref"
    tip = scope.tip or "HEAD"
    shared = repo.ask("merge-base", "--all", head, commit_named(snapshot, flag, name)).split()
    if shared:
        return Base(snapshot.merged(shared), name, revision=name)
    if repo.is_shallow:
        raise too_shallow(f"the commit where {tip} left {name}")
    raise Refusal("no_merge_base", f"{tip} and {name} share no history.", next=Again(without=(flag,)))


def _parent_of(snapshot: Snapshot, commit: str) -> Base:
    """The first one: a merge brings in all of its branch."""
    for parent in snapshot.objects.info([f"{commit}^"]).values():
        return Base(parent.oid, "its parent", revision=parent.oid)
    if snapshot.objects.commit(commit).parents:
        raise too_shallow(f"the parent of {commit[:7]}")
    return nothing(snapshot.repo)


def _being_merged(repo: Repo) -> list[str]:
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD"), encoding="ascii") as heads:
            return heads.read().split()
    except FileNotFoundError:
        return []
