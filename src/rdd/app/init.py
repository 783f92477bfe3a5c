"""Draft a policy that fits a repository, and write it where there is none."""

import os
import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from rdd.config import check_command, policy, policy_lines
from rdd.git import survey
from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.model.change import MOST_FILE_BYTES
from rdd.risk import kinds
from rdd.risk.topics import topics_of
from rdd.sharing import signatures
from rdd.syntax.languages import language_of

_SENSITIVE_TOPICS = ("identity", "permission", "secret", "crypto", "money")
_OTHER_SENSITIVE_NAMES = ("security", "ledger", "wallet", "wallets", "invoices", "checkout")
_GENERATED_ENDINGS = (".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py")
_ENDING_OF_A_GENERATOR = r"(?:[._](?:g|gen|generated|pb2?|grpc|gw|min|freezed|[Dd]esigner))+\.\w+$"
_MOST_PATTERNS = 12
_FIXES_THAT_MARK_A_FILE = 2
_NOT_PROSE = ["!*.md", "!*.rst"]


class InitOutcome(StrEnum):
    WRITTEN = "written"
    UNCHANGED = "unchanged"  # there is a policy already, or nothing to put in one
    DECLINED = "declined"


class PolicyDraft(Struct):
    """The lists hold patterns."""

    sensitive: list[str]
    often_fixed: list[str]  # for vulnerabilities
    generated: list[str]
    test_command: str | None
    test_command_is_installed: bool
    public_key: str | None

    @property
    def changes_the_risk(self) -> bool:
        return bool(self.sensitive or self.often_fixed or self.generated)

    @property
    def has_a_rule(self) -> bool:
        return bool(self.changes_the_risk or self.test_command_is_installed or self.public_key)


class Initialized(NamedTuple):
    outcome: InitOutcome
    path: str
    draft: PolicyDraft | None = None
    is_ignored: bool = False  # by git
    unlisted_key: str | None = None  # the user's, where a policy is there and lacks it


def init(repo: Repo, confirm: Callable[[str], bool]) -> Initialized:
    """`confirm` is given the text before it is written."""
    path = os.path.join(repo.root, *policy.PATH.split("/"))
    folder = os.path.dirname(path)
    if os.path.lexists(path):
        return Initialized(InitOutcome.UNCHANGED, path, unlisted_key=_unlisted_key(repo, path))
    if os.path.islink(folder) or os.path.isfile(folder):
        message = f"{folder} must be a folder, and is a link or a file. Move it away."
        raise Refusal("file_in_the_way", message, needs="edit")
    draft = _draft(repo)
    if not draft.has_a_rule:
        return Initialized(InitOutcome.UNCHANGED, path, draft)
    text = _text(draft)
    if not confirm(text):
        return Initialized(InitOutcome.DECLINED, path, draft)
    os.makedirs(folder, exist_ok=True)
    with open(path, "x", encoding="utf-8", newline="\n") as file:
        file.write(text)
    is_ignored = bool(repo.ask("check-ignore", "--", policy.PATH))
    return Initialized(InitOutcome.WRITTEN, path, draft, is_ignored)


def _unlisted_key(repo: Repo, path: str) -> str | None:
    key = signatures.usual_public_key(repo)
    if not key or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return None if key.split()[1].encode() in file.read() else key


def _draft(repo: Repo) -> PolicyDraft:
    paths = survey.paths(repo)
    generated = _generated_files(repo, paths)
    sources = {path for path in paths if _is_own_source(path) and path not in generated}
    folders = _sensitive_folders(sources)
    command = check_command.guess(repo.root)
    return PolicyDraft(
        sensitive=list(map(policy_lines.exactly, folders)),
        often_fixed=list(map(policy_lines.exactly, _often_fixed(repo, sources, folders))),
        generated=_patterns_for(generated, paths),
        test_command=command,
        test_command_is_installed=bool(command and _is_installed(repo, command)),
        public_key=signatures.usual_public_key(repo),
    )


def _can_be_written(path: str) -> bool:
    return path.isprintable() and len(path) < 400


def _is_own_source(path: str) -> bool:
    is_source = bool(language_of(path, "").definitions) and kinds.kind_of(path) is kinds.CODE
    return is_source and not kinds.side_folder(path) and _can_be_written(path)


def _folders_above(path: str) -> list[str]:
    """Outermost first, each with its slash."""
    names = path.split("/")[:-1]
    return ["/".join(names[:depth]) + "/" for depth in range(1, len(names) + 1)]


def _sensitive_folders(sources: set[str]) -> list[str]:
    sizes = Counter(folder for path in sources for folder in _folders_above(path))
    found: list[str] = []
    for folder in sorted(sizes):  # a folder sorts just before those inside it
        name = posixpath.basename(folder.rstrip("/"))
        topics = {topic.name for topic in topics_of(name)}
        is_sensitive = topics.intersection(_SENSITIVE_TOPICS) or name.lower() in _OTHER_SENSITIVE_NAMES
        if is_sensitive and not (found and folder.startswith(found[-1])):
            found.append(folder)
    largest = sorted(found, key=lambda folder: -sizes[folder])[:_MOST_PATTERNS]
    return sorted(largest)


def _often_fixed(repo: Repo, sources: set[str], folders: list[str]) -> list[str]:
    fixed = [
        path
        for path, fixes in survey.security_fixes(repo).most_common()
        if fixes >= _FIXES_THAT_MARK_A_FILE and path in sources and not path.startswith(tuple(folders))
    ]
    return sorted(fixed[: _MOST_PATTERNS // 2])


def _generated_files(repo: Repo, paths: list[str]) -> set[str]:
    """A lock file is summed up anyway, unless it is too large to be recognized."""
    marked = survey.generated_paths(repo, paths)
    found = set()
    for path in filter(_can_be_written, paths):
        if kinds.is_named_as_lock_file(path):
            on_disk = os.path.join(repo.root, path)
            if os.path.isfile(on_disk) and (
                os.path.getsize(on_disk) > MOST_FILE_BYTES or path.endswith(".lockb")
            ):
                found.add(path)
        elif path in marked or path.endswith(_GENERATED_ENDINGS):
            kind = kinds.kind_of(path)
            if kind not in (kinds.PROSE, kinds.MEDIA, kinds.INSTRUCTIONS, kinds.POLICY, kinds.CI):
                found.add(path)
    return found


def _patterns_for(generated: set[str], paths: list[str]) -> list[str]:
    """The few patterns that match the most of the project's own generated files, and no other file."""
    taken = {pattern for path in paths if path not in generated for pattern in _wider_patterns(path)}
    shared = Counter(
        pattern for path in generated for pattern in _wider_patterns(path) if pattern not in taken
    )
    patterns: Counter[str] = Counter()
    for path in sorted(path for path in generated if not kinds.side_folder(path)):
        wider = [pattern for pattern in _wider_patterns(path) if shared[pattern] > 1]
        patterns[max(wider, key=shared.__getitem__, default=policy_lines.exactly(path))] += 1
    return sorted(pattern for pattern, _ in patterns.most_common(_MOST_PATTERNS))


def _wider_patterns(path: str) -> list[str]:
    """Its folders, and an ending that generators use, such as `*.pb.go`."""
    ending = re.search(_ENDING_OF_A_GENERATOR, path)
    endings = [f"*{ending[0]}"] if ending else []
    return [*endings, *map(policy_lines.exactly, _folders_above(path))]


def _is_installed(repo: Repo, command: str) -> bool:
    program = command.split()[0]
    return bool(shutil.which(os.path.join(repo.root, program) if "/" in program else program))


def _text(draft: PolicyDraft) -> str:
    heading = ["# How rdd reviews this repository. It counts once it is on the default branch."]
    parts = [heading, _key_lines(draft), *_path_tables(draft), _check_table(draft)]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _as_comments(lines: list[str]) -> list[str]:
    return [f"# {line}" for line in lines]


def _key_lines(draft: PolicyDraft) -> list[str]:
    if not draft.public_key:
        return []
    why = "# The SSH public keys whose shared receipts count in CI: one for each teammate."
    return [why, "signers = [", f'    "{draft.public_key}",', "]"]


def _path_tables(draft: PolicyDraft) -> list[list[str]]:
    tables = []
    if draft.sensitive:
        why = "# Sensitive, by their names. Any change here gets all four lenses, but for documents."
        tables.append([why, *policy_lines.path_table([*draft.sensitive, *_NOT_PROSE], "at_least", "high")])
    if draft.often_fixed:
        why = "# Each has had several security fixes. Any change to one gets all four lenses."
        tables.append([why, *policy_lines.path_table(draft.often_fixed, "at_least", "high")])
    if draft.generated:
        why = "# Tools write these. A change to one is summed up for the lenses, and not read."
        tables.append([why, *policy_lines.path_table(draft.generated, "generated", True)])
    return tables


def _check_table(draft: PolicyDraft) -> list[str]:
    if not draft.test_command:
        return []
    table = ["[[check]]", 'name = "tests"', *policy_lines.setting("run", draft.test_command)]
    if draft.test_command_is_installed:
        return ["# Runs in each review that is not low risk, once you trust it. A failure blocks.", *table]
    program = draft.test_command.split()[0]
    return [f"# To run the tests in each review, once `{program}` is installed:", *_as_comments(table)]
