"""Secrets that a push would publish though the change no longer shows them.

A token that one commit adds and the next takes out is in no diff of the branch, and still in its history.
"""

import shlex
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rdd import secrets
from rdd.checks.text import REMOVE_IT, blocks
from rdd.git.freeze import Frozen
from rdd.git.names import for_git
from rdd.git.snapshot import Snapshot
from rdd.git.unpublished import Unpublished, Written, unpublished_commits
from rdd.model.advice import Command
from rdd.model.change import Scope
from rdd.model.finding import SECRET_IN_HISTORY, Finding
from rdd.model.readable import readable
from rdd.risk import kinds
from rdd.support.hashes import sha256

RULE = SECRET_IN_HISTORY
COMMIT_MESSAGE = "(commit message)"  # in place of a path


class SecretsInHistory(NamedTuple):
    findings: list[Finding]
    undo: Command | None  # takes back their commits, and keeps every file as it is


class _Secret(Struct, frozen=True):
    value: str
    kind: str
    line: int


class _Leak(Struct, frozen=True):
    commit: Unpublished
    path: str
    secret: _Secret


def secrets_in_history(snapshot: Snapshot, frozen: Frozen) -> SecretsInHistory:
    """With those in files that are too large to review, committed or not."""
    in_commits, undo = _in_commits(snapshot, frozen)
    by_id = {found.id: found for found in (*secrets_in_large_files(snapshot, frozen), *in_commits)}
    return SecretsInHistory(list(by_id.values()), undo)


def secrets_in_large_files(snapshot: Snapshot, frozen: Frozen) -> list[Finding]:
    written = [
        Written(file.path, file.edit.after.oid, [file.edit.before.oid] if file.edit.before else [])
        for file in frozen.files
        if file.unread == "too_large" and file.edit.after
    ]
    versions = {oid: file.path for file in written for oid in (file.oid, *file.earlier)}
    held = _secrets_by_version(snapshot, versions)
    findings = (
        _finding_on(file.path, secret, f"This is {secret.kind}.", REMOVE_IT)
        for file in written
        for secret in _added(file, held)
    )
    return list({found.id: found for found in findings}.values())


def _in_commits(snapshot: Snapshot, frozen: Frozen) -> SecretsInHistory:
    commits = unpublished_commits(snapshot, frozen)
    leaks = list(_leaks(snapshot, commits, Scope(paths=frozen.paths)))
    if leaks:
        # What the change adds is the `secret` check's to report, and what it removes is in the base.
        texts = (text for file in frozen.files for text in (file.old_text, file.new_text))
        shown = {secret.value for text in texts for secret in _secrets_in(text)}
        leaks = [leak for leak in leaks if leak.secret.value not in shown]
    if not leaks:
        return SecretsInHistory([], None)
    undo = _undo(frozen, commits, {leak.commit.oid for leak in leaks})
    findings: dict[str, Finding] = {}
    for leak in leaks:
        found = _finding(leak, frozen, undo)
        findings.setdefault(found.id, found)  # of a secret that came back, the first commit
    return SecretsInHistory(list(findings.values()), undo)


def _leaks(snapshot: Snapshot, commits: list[Unpublished], scope: Scope) -> Iterator[_Leak]:
    files = [(commit, file) for commit in commits for file in commit.written if scope.holds(file.path)]
    held = _secrets_by_version(snapshot, {file.oid: file.path for _, file in files})
    suspects = [(commit, file) for commit, file in files if held.get(file.oid)]
    earlier = {oid: file.path for _, file in suspects for oid in file.earlier if oid not in held}
    held |= _secrets_by_version(snapshot, earlier)
    for commit, file in suspects:
        yield from (_Leak(commit, file.path, secret) for secret in _added(file, held))
    if not scope.paths:
        for commit in commits:
            yield from (_Leak(commit, COMMIT_MESSAGE, secret) for secret in _secrets_in(commit.message))


def _added(file: Written, held: dict[str, list[_Secret]]) -> list[_Secret]:
    inherited = {secret.value for oid in file.earlier for secret in held.get(oid, [])}
    added = (secret for secret in held.get(file.oid, []) if secret.value not in inherited)
    return [secret for secret in added if blocks(secret.kind, secret.value, file.path)]


def _secrets_by_version(snapshot: Snapshot, paths: dict[str, str]) -> dict[str, list[_Secret]]:
    """Each version is read once and let go, so a long history takes no more memory than its largest file."""
    if not paths:
        return {}
    # A log or a dump that is too large to review can still hold a key.
    may_be_large = {oid for oid, path in paths.items() if kinds.kind_of(path) is not kinds.MEDIA}
    loaded = {oid: content for oid in paths if isinstance(content := snapshot.contents.get(oid), bytes)}
    others = snapshot.objects.info(oid for oid in paths if oid not in loaded).values()
    contents = chain(loaded.items(), snapshot.objects.contents(others, may_be_large))
    return {
        oid: _secrets_in(readable(content, paths[oid]).text)
        for oid, content in contents
        if isinstance(content, bytes)
    }


def _secrets_in(text: str) -> list[_Secret]:
    found: list[_Secret] = []
    last_line_of_key = -1
    for line, secret in secrets.added("", text):
        continues_a_key = secret.kind == secrets.PRIVATE_KEY and line - last_line_of_key in (0, 1)
        value = text[secret.start : secret.end]
        if continues_a_key and found:
            # Keys of one type start alike, so a key is known by all of its lines.
            found[-1] = replace(found[-1], value=found[-1].value + value)
        elif secret.certain:
            found.append(_Secret(value, secret.kind, line))
        else:
            continue
        if secret.kind == secrets.PRIVATE_KEY:
            last_line_of_key = line
    return found


def _finding(leak: _Leak, frozen: Frozen, undo: Command | None) -> Finding:
    subject = secrets.redact(leak.commit.message.strip().partition("\n")[0])[:72]
    holds = "has in its message" if leak.path == COMMIT_MESSAGE else "adds"
    is_too_large = any(file.path == leak.path and file.unread == "too_large" for file in frozen.files)
    unseen = "The file is too large to review" if is_too_large else "The files no longer show it"
    claim = (
        f'Commit {leak.commit.oid[:7]} ("{subject}") {holds} {leak.secret.kind}. '
        f"{unseen}, but a push would publish that commit."
    )
    fix = ("Take it out of the file. " if is_too_large else "") + _fix(frozen, undo)
    return _finding_on(leak.path, leak.secret, claim, fix)


def _finding_on(path: str, secret: _Secret, claim: str, fix: str) -> Finding:
    # Of the secret and its place, not of the commit: a dismissal then outlives a rebase.
    digest = sha256(repr((RULE, path, secret.value)).encode()).hexdigest()[:12]
    return Finding(
        id=digest[:8],
        digest=digest,
        path=path,
        line=secret.line,
        quote=secrets.MARK,
        severity="blocker",
        claim=claim,
        fix=fix,
        source="builtin",
        rule=RULE,
    )


def _fix(frozen: Frozen, undo: Command | None) -> str:
    revoke = "If it was ever pushed or shared, revoke it."
    if not undo or not frozen.is_own_work:
        return f"Check out {frozen.side}, and rewrite its history without that commit. {revoke}"
    command = f"{undo.program} {shlex.join(undo.words)}"
    return f"Run `{command}`, which takes back the commits and keeps your files, and commit again. {revoke}"


def _undo(frozen: Frozen, commits: list[Unpublished], leaking: set[str]) -> Command | None:
    if not frozen.is_own_work:
        return None
    clean = _last_clean_commit(frozen, commits, leaking)
    if clean:
        # Not --soft: the index still holds the secret while its removal is not yet staged.
        return Command("reset", "--intent-to-add", clean[:12], program="git")
    if frozen.status.branch:
        return Command("update-ref", "-d", f"refs/heads/{for_git(frozen.status.branch)}", program="git")
    return Command("checkout", "--orphan", f"without-{frozen.head[:7]}", program="git")


def _last_clean_commit(frozen: Frozen, commits: list[Unpublished], leaking: set[str]) -> str | None:
    """The newest commit of the branch whose history holds none of `leaking`. None if even its first does."""
    tainted: dict[str, Unpublished] = {}
    for commit in commits:
        if commit.oid in leaking or not tainted.keys().isdisjoint(commit.parents):
            tainted[commit.oid] = commit
    # Where the base was merged in later, going further back would make its files look like the author's.
    if any(frozen.base.commit in commit.parents[1:] for commit in tainted.values()):
        return frozen.base.commit
    oid: str | None = frozen.head
    while oid in tainted:
        oid = next(iter(tainted[oid].parents), None)
    return oid
