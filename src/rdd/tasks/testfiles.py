"""Which files are tests, and whether an edit of one does no more than add tests."""

import re

from rdd.support import linediff

_CASE_FILE = re.compile(
    r"(?:^|/)(?:test[_-][^/]*|tests?|[^/]*(?:[._-](?:tests?|spec|cy)|[a-z0-9](?:Tests?|Spec|IT)))"
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|scala|groovy|cs|fs|swift|dart|exs|c|cc|cpp|lua|sh|R)$"
)
_SUPPORT = re.compile(
    r"(?:^|/)(?:[Tt]ests?|specs?|e2e|testdata|__(?:tests|mocks|snapshots|fixtures)__|[^/]*\.\w{0,12}Tests?)/"
    r"|(?:^|/)conftest\.py$|\.(?:snap|bats|feature)$"
)
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".rs", ".rb", ".sh", ".bats")
_DECLARATION = re.compile(
    rb"(?:(?:async|public|pub) )*+(?:def test|class Test|func (?:Test|Fuzz)|(?:function|void|fun|fn) \w)\w*"
    rb"|(?:it|test|describe|context)[( ]++[\"'`][^\"'`]*"
)
_COMMENT_OR_IMPORT = re.compile(rb"#(?!\[)|//|(?:import|from|use|require) ")
_AFFECTS_OTHERS = re.compile(rb"(?i)only: |go:build|\+build|exit\(|[@\[]before|setup|testmain|import \*")
_INLINE_TESTS = re.compile(rb"^#\[cfg\(test\)\]\r?\nmod \w+ \{", re.MULTILINE)


def is_test(path: str) -> bool:
    return not path.endswith((".md", ".rst")) and bool(_CASE_FILE.search(path) or _SUPPORT.search(path))


def holds_cases(path: str, data: bytes) -> bool:
    """Whether a test runner would run this file, as opposed to a helper or data."""
    if path.endswith("conftest.py"):
        return False
    declares = any(
        re.match(rb"(?:it|test|describe)\b|def test_|#\[test", line.strip()) for line in data.split(b"\n")
    )
    return bool(_CASE_FILE.search(path)) or (path.endswith(_CODE) and declares)


def failing(path: str) -> bytes:
    """Content that fails when it is run. Where it can, it passes a linter, which only reads."""
    if path.endswith((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")):
        return b'throw new Error("rdd checks that this file is run");\n'
    return b'raise RuntimeError("rdd checks that this file is run")\n'


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or is_test(path)


def with_old_tests(path: str, old: bytes, new: bytes | None) -> bytes | None:
    """The file as the old tests need it. A Rust source keeps its new code above its old test module."""
    if is_test(path):
        return old
    if not (before := _INLINE_TESTS.search(old)) or new is None:
        return None
    now = _INLINE_TESTS.search(new)
    return (new[: now.start()] if now else new + b"\n") + old[before.start() :]


def silences_others(path: str, data: bytes) -> bool:
    """A new file that can keep old tests from running."""
    return path.endswith("conftest.py") and bool(re.search(rb"skip|xfail|collect|deselect|makereport", data))


def only_adds(old: bytes, new: bytes) -> bool:
    """True only where that is plain to see. Any other edit is settled by running the old tests."""
    before, after = ([line for line in data.splitlines() if line.strip()] for data in (old, new))
    names = {match[0] for line in before if (match := _DECLARATION.match(line.strip()))}
    words = set(re.findall(rb"\w+", old))
    for hunk in linediff.diff(before, after):
        added = after[hunk.new.start : hunk.new.stop]
        imported = b" ".join(line.partition(b" import ")[2] for line in added if line.startswith(b"from "))
        if hunk.old or any(map(_AFFECTS_OTHERS.search, added)) or words & {*re.findall(rb"\w+", imported)}:
            return False
        if not (code := [line for line in added if not _COMMENT_OR_IMPORT.match(line.strip())]):
            continue
        # The outermost lines must be new tests, and must leave no old line inside one of them.
        depth = _indent(code[0])
        outer = [line.strip() for line in code if _indent(line) <= depth and line.strip(b" \t{}()];")]
        tests = [
            _DECLARATION.match(line) for line in outer if not line.startswith((b"@", b"[", b"#[", b"end"))
        ]
        following = b"".join(after[hunk.new.stop : hunk.new.stop + 1])
        if (
            not tests
            or not all(test and test[0] not in names for test in tests)
            or _indent(following) > depth
        ):
            return False
        if outer[-1].startswith((b"@", b"[", b"#[")):  # it would apply to the old test below
            return False
    return True


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def is_fixture(path: str) -> bool:
    return is_test(path) and bool(re.search(r"(?:fixtures?_{0,2}|testdata)/", path))
