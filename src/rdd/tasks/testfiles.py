"""What a test file is to its runner, and whether an edit of one does no more than add tests."""

import re

from rdd.risk.kinds import is_named_as_test_case, is_test
from rdd.support import linediff
from rdd.tasks import runner_settings

_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".rs", ".rb", ".sh", ".bats")
_DECLARATION = re.compile(
    rb"(?:(?:async|public|pub) )*+(?:def test|class Test|func (?:Test|Fuzz)|(?:function|void|fun|fn) \w)\w*"
    rb"|(?:it|test|describe|context)[( ]++[\"'`][^\"'`]*"
)
_COMMENT_OR_IMPORT = re.compile(rb"#(?!\[)|//|(?:import|from|use|require) ")
_AFFECTS_OTHERS = re.compile(rb"(?i)only: |go:build|\+build|exit\(|[@\[]before|setup|testmain|import \*")
_ATTRIBUTE = (b"@", b"[", b"#[")  # a decorator or an annotation: it applies to what follows
_PROGRAM_ENDINGS = (
    *_CODE,
    ".jsx",
    ".tsx",
    ".mts",
    ".cts",
    ".go",
    ".php",
    ".java",
    ".kt",
    ".cs",
    ".exs",
    ".lua",
)
# In a file of test cases: what runs when it is loaded, and reaches beyond the file.
_REACHES_OTHER_FILES = re.compile(
    rb"^(?:\w++(?:\.\w++)++(?:\[[^\n\]]{0,100}+\])? ?=[^=]|setattr\(|pytest_plugins|(?:mock\.)?patch\b"
    rb"|(?:os\._|sys\.|process\.)exit\(|func (?:TestMain|init)\(|before(?:Each)?\(|RSpec\.configure)"
    rb"|\.only\(",
    re.MULTILINE,
)
_INLINE_TESTS = re.compile(rb"^#\[cfg\(test\)\]\r?\nmod \w+ \{", re.MULTILINE)


def holds_cases(path: str, data: bytes) -> bool:
    """Whether a test runner would run this file, as opposed to a helper or data."""
    if path.endswith("conftest.py"):
        return False
    declares = any(
        re.match(rb"(?:it|test|describe)\b|def test_|#\[test", line.strip()) for line in data.split(b"\n")
    )
    return is_named_as_test_case(path) or (path.endswith(_CODE) and declares)


def failing(path: str) -> bytes:
    """Content that fails when it is run. Where it can, it passes a linter, which only reads."""
    if path.endswith((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")):
        return b'throw new Error("rdd checks that this file is run");\n'
    return b'raise RuntimeError("rdd checks that this file is run")\n'


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or is_test(path) or runner_settings.may_be_in(path)


def with_old_tests(path: str, old: bytes, new: bytes | None) -> bytes | None:
    """The file as the old tests need it. A Rust source keeps its new code above its old test module."""
    if is_test(path):
        return old
    if runner_settings.may_be_in(path):
        return runner_settings.put_back(path, old, new)
    before = _INLINE_TESTS.search(old)
    if not before or new is None:
        return None
    now = _INLINE_TESTS.search(new)
    return (new[: now.start()] if now else new + b"\n") + old[before.start() :]


def may_sway_old_tests(path: str, data: bytes) -> bool:
    """Whether a new file can change how old tests end. A runner may load a helper that no test imports."""
    if not data.strip():
        return False
    if runner_settings.is_own_file(path):
        return True
    if not is_test(path) or is_fixture(path) or not path.endswith(_PROGRAM_ENDINGS):
        return False
    return not holds_cases(path, data) or bool(_REACHES_OTHER_FILES.search(data))


def only_adds(old: bytes, new: bytes) -> bool:
    """True only where that is plain to see. Any other edit is settled by running the old tests."""
    before, after = ([line for line in data.splitlines() if line.strip()] for data in (old, new))
    old_tests = {match[0] for match in map(_DECLARATION.match, map(bytes.strip, before)) if match}
    old_words = set(re.findall(rb"\w+", old))
    for hunk in linediff.diff(before, after):
        added = after[hunk.new.start : hunk.new.stop]
        if hunk.old or any(map(_AFFECTS_OTHERS.search, added)) or old_words & _imported_names(added):
            return False
        code = [line for line in added if not _COMMENT_OR_IMPORT.match(line.strip())]
        following = b"".join(after[hunk.new.stop : hunk.new.stop + 1])
        if code and not _are_new_tests(code, following, old_tests):
            return False
    return True


def _imported_names(lines: list[bytes]) -> set[bytes]:
    imported = b" ".join(line.partition(b" import ")[2] for line in lines if line.startswith(b"from "))
    return set(re.findall(rb"\w+", imported))


def _are_new_tests(code: list[bytes], following: bytes, old_tests: set[bytes]) -> bool:
    """Whether these added lines are whole tests with new names. `following` is the old line below them."""
    depth = _indent(code[0])
    outermost = [line.strip() for line in code if _indent(line) <= depth and line.strip(b" \t{}()];")]
    tests = [_DECLARATION.match(line) for line in outermost if not line.startswith((*_ATTRIBUTE, b"end"))]
    if not tests or not all(test and test[0] not in old_tests for test in tests):
        return False
    swallows_old_lines = _indent(following) > depth
    decorates_an_old_test = outermost[-1].startswith(_ATTRIBUTE)
    return not swallows_old_lines and not decorates_an_old_test


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def is_fixture(path: str) -> bool:
    return is_test(path) and bool(re.search(r"(?:fixtures?_{0,2}|testdata)/", path))
