"""Comments that a compiler, a framework or a scanner reads. Changing one changes what runs."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from rdd.model.change import Side
from rdd.risk.reading import Reading
from rdd.risk.signal import HALF, Signal
from rdd.syntax.comments import MARKS
from rdd.syntax.languages import Language
from rdd.syntax.parse import Source

_SILENCES = (
    r"(?i)\b(?:nosec|nosemgrep|nosonar|lgtm ?\[|codeql ?\[|gosec|noqa: ?S\d|brakeman:|checkov:|tfsec:)"
)
_KNOWN_DIRECTIVE = (
    r"^#!|^//(?:export |line |/ ?<reference)|\+build|#cgo|-\*-|coding[:=]|# ?(?:syntax|escape|check)=|/\*[!+]"
    r"|(?i:noqa|no ?lint|(?:type|pyright|ty): ?ignore|# type:|pragma\b|shellcheck |-disable|-enable|-ignore"
    r"|(?:pylint|ruff|mypy|rubocop|swiftlint|phpcs):|frozen_string_literal|[ac]8 ignore|istanbul ignore"
    r"|^#(?:requires|compdef|cloud-config)|^-- ?(?:changeset|rollback|liquibase)\b)"
    r"|@(?:ts-|jsx|flow|vite|phpstan-|psalm-)|__PURE__|webpack[A-Z]|sourceMappingURL|\?>|\\u000[ad]"
    r"|\r|\u2028|\u2029"  # each ends a comment for some compilers, though not for git
)
# No list of tools is complete, so a comment also counts if it has the shape that tools use.
_SHAPE_OF_A_DIRECTIVE = (
    r"^(?:#|//|--) ?(?!(?:note|todo|fixme|see|eg|example|ref|https?):)[a-z][\w-]*+: ?\S++(?: \S++){0,2}$"
    r"|^//[a-z\d]++:\w|^(?:#|//)(?!TODO|FIXME|NOTE|XXX|HACK)[A-Z]{3,}+ "
    r"|^(?:#|//|--) ?\+[a-z]|^(?:#|//| ?\*)[=>$] ?[a-z-]|^// ?#(?:if|else|endif|include|define)"
    r"|^<!--(?:#|\[if| ?/?ko\b)"
)
_DOCUMENTING_TAGS = (
    "param|arg|returns?|retval|throws?|exception|raises?|yields?|see|link|since|version|author|copyright"
    "|license|deprecated|example|brief|details|note|remarks?|summary|description|desc|todo|file|overview"
    "|fileoverview|typedef|type|var|property|template|callback|default|public|private|protected|api|class"
    "|constructor|function|method|module|package|name|memberof|inherit[dD]oc|override|tparam|option|warning"
    "|apiNote|implNote|implSpec"
)
_TAG = r"^(?:[\s/*#!<-]|\"\"\")*+@(?=[A-Za-z\\])"
_ANNOTATION = rf"{_TAG}(?!(?:{_DOCUMENTING_TAGS})(?![\w\\(-]))"
# Each of these makes the rest of its comment count too.
_OPENS_A_LIVE_PART = (
    rf"{_ANNOTATION}|^# ///|^[\s#]*+>>> |^// (?:Unordered o|O)utput:|^### BEGIN INIT INFO|^//[/!] ?```"
)
_PLACEHOLDER = r"\{[{%]|<%|<\?|\$[{(]"  # a template engine fills these in wherever they stand
_READS_DOCSTRINGS = r"__doc__|docopt|getdoc\(|\bply\b|@(?:\w++\.)?(?:\w{1,20}_)?(?:tool|prompt)\b"


def signals(path: str, reading: Reading) -> Iterator[Signal]:
    old, new = _directives(path, reading.old, reading), _directives(path, reading.new, reading)
    sides: list[tuple[Side, Source, dict[int, object], dict[int, object]]] = [
        ("new", reading.new, new, old),
        ("old", reading.old, old, new),
    ]
    for side, source, ours, theirs in sides:
        surplus = Counter(ours.values()) - Counter(theirs.values())
        for at in (at for at, identity in ours.items() if identity in surplus):
            if re.search(_SILENCES, source.comments[at]):
                points = HALF if side == "new" else 0
                yield Signal(
                    "scanner-silenced", points, "a security scanner reads this", "risk", at + 1, side
                )
            else:
                yield Signal("directive", 0, "a tool reads this comment", "reliability", at + 1, side)


def _directives(path: str, source: Source, reading: Reading) -> dict[int, object]:
    """Each line that a tool reads, with what makes it the same directive in the other version."""
    if not reading.same_code:
        # The file is not low anyway. Only a scanner's comments could add points.
        silencing = [at for at, text in source.comments.items() if re.search(_SILENCES, text)]
        return {at: source.lines[at].strip() for at in silencing}
    live = _read_by_tools(path, source, reading.language)
    if not live:
        return {}
    # A directive that moves acts on other code, so its place counts: the words of code above it, whether
    # a line comes before it at all (as for a shebang), and whether code follows at once.
    words_above = list(accumulate((len(re.findall(r"\w+", line)) for line in source.code), initial=0))
    return {
        at: (source.lines[at].strip(), words_above[at], at == 0, rank, _is_followed_at_once(source, at))
        for rank, at in enumerate(live)
    }


def _is_followed_at_once(source: Source, at: int) -> bool:
    return any(line.strip() for line in source.lines[at + 1 : at + 2])


def _read_by_tools(path: str, source: Source, language: Language) -> list[int]:
    if path.lower().endswith(".json"):
        return sorted(source.comments)  # JSON has no comments: most readers stop at one
    reads_docstrings = language.name == "python" and re.search(_READS_DOCSTRINGS, "\n".join(source.code))
    may_be_template = not language.definitions or "template" in path.lower()
    live: list[int] = []
    for block in _blocks(source):
        is_docstring = not source.comments[block[0]].startswith("#")
        is_c_for_go = any(line.strip() == 'import "C"' for line in source.code[block[-1] + 1 : block[-1] + 3])
        if is_c_for_go or (reads_docstrings and is_docstring):
            live += block
        else:
            live += _live_lines(source, block, may_be_template)
    return live


def _live_lines(source: Source, block: list[int], may_be_template: bool) -> list[int]:
    live: list[int] = []
    for index, at in enumerate(block):
        text = source.comments[at].strip()
        if re.search(_OPENS_A_LIVE_PART, text) or (may_be_template and re.search(_PLACEHOLDER, text)):
            return live + block[index:]
        if any(re.search(sign, text) for sign in (_KNOWN_DIRECTIVE, _SHAPE_OF_A_DIRECTIVE, _SILENCES)):
            live.append(at)
    return live


def _blocks(source: Source) -> list[list[int]]:
    """The lines of each run of comments that no code interrupts."""
    blocks: list[list[int]] = []
    for at in sorted(source.comments):
        if blocks and _continues(source, blocks[-1][-1], at):
            blocks[-1].append(at)
        else:
            blocks.append([at])
    return blocks


def _continues(source: Source, last: int, at: int) -> bool:
    if any(line.strip() for line in source.code[last + 1 : at + 1]):
        return False
    # A blank line ends a run of line comments, but not a docstring or a comment in brackets.
    return at == last + 1 or not source.comments[at].startswith(MARKS)
