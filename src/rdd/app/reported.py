"""What the report on one review and the report on a branch have in common."""

import os
import re
import shlex
import time
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from rdd.git.names import for_git
from rdd.git.objects import Objects
from rdd.git.repo import Repo
from rdd.model.change import Edit, FileChange, Version
from rdd.model.finding import Finding
from rdd.review import replacements
from rdd.review.replacements import Replacement
from rdd.secrets import redact, redact_name
from rdd.secrets.known import KnownSecrets

Record = TypeVar("Record")
_REGULAR_FILE = "100644"
_NAMES = ("path", "branch", "compared", "change", "head", "digest", "signer")  # they may look generated


class ReportedCode(Struct, frozen=True):
    """The code that a report shows beside its findings."""

    files: list[FileChange]  # the change
    files_by_path: dict[str, FileChange]  # those, and the unchanged ones that findings are in
    replacements: dict[str, Replacement]  # by finding id; only those that apply cleanly
    secrets: KnownSecrets


def reported_code(
    files: list[FileChange], unchanged: list[FileChange], findings: list[Finding], secrets: KnownSecrets
) -> ReportedCode:
    """`findings` are redacted, so a path is looked up as it is once redacted."""
    by_path = {redact_name(file.path): file for file in [*unchanged, *files]}
    fitted = replacements.of_open_findings(findings, by_path)
    without_secrets = {id: one for id, one in fitted.items() if not _repeats_a_secret(one, secrets)}
    return ReportedCode(files, by_path, without_secrets, secrets)


def _repeats_a_secret(replacement: Replacement, secrets: KnownSecrets) -> bool:
    lines = "".join([*replacement.before, *replacement.old, *replacement.new, *replacement.after])
    return secrets.hide(lines) != lines


def unchanged_files(
    repo: Repo, base: str, changed: list[FileChange], findings: Iterable[Finding]
) -> list[FileChange]:
    """The files outside the change that findings quote, from the commit `base`. None has a changed line."""
    # An unanchored finding's path is only a model's word.
    paths = {found.path for found in findings if found.state != "unanchored" and found.line}
    names = {f"{base}:{for_git(path)}": path for path in paths.difference(file.path for file in changed)}
    if not names:
        return []
    with Objects(repo) as objects:
        infos = objects.info(names)
        contents = dict(objects.contents(infos.values()))
    versions = [Version(names[name], _REGULAR_FILE, info.oid) for name, info in infos.items()]
    return [FileChange(Edit(version, version), contents) for version in versions]


@cache
def public_name(reviewer: str) -> str:
    """A `command:` reviewer by its program and script alone. Its paths and flags are the author's own."""
    kind, _, command_line = reviewer.partition(":")
    if kind != "command":
        return reviewer
    is_from_windows = os.name == "nt" or re.search(r"[A-Za-z]:\\", command_line)
    try:
        words = shlex.split(command_line, posix=not is_from_windows)
    except ValueError:
        return kind
    names = [re.split(r"[/\\]", word.strip("\"'"))[-1] for word in words if not word.startswith("-")]
    scripts = [name for name in names[1:2] if re.fullmatch(r"[\w.-]+\.[a-z]{1,4}", name)]
    return f"{kind}:{' '.join([*names[:1], *scripts])}"


def redacted(record: Record) -> Record:
    """Every string in it: a reviewer's command line or a branch's name can hold a token too."""
    return msgspec.convert(_redacted_value(msgspec.to_builtins(record)), type(record))


def _redacted_value(value: Any, field: str = "") -> Any:
    if isinstance(value, dict):
        if value.get("quote") and value.get("source") != "check":  # an earlier release hid less of a file
            value = value | {"quote": redact(value["quote"], value["path"])}
        if field == "shared":  # the fingerprints of signers' keys
            return value
        return {redact_name(key): _redacted_value(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted_value(item) for item in value]
    if not isinstance(value, str):
        return value
    return redact_name(value) if field in _NAMES else _redacted_words(value)


@lru_cache(maxsize=4096)  # most files have the same reason, level and status
def _redacted_words(words: str) -> str:
    return redact(words)


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
