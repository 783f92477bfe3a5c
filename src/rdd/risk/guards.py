"""Signals from what a change takes away: guards, bounds, patterns, and code that says why it is there."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rdd.model.risk import Lens
from rdd.risk.branches import Conditional, branches
from rdd.risk.reading import Reading
from rdd.risk.signal import HALF, HIGH, Signal
from rdd.risk.topics import identifiers, topics_of

# fmt: off
# A rule, its points, its reason and its lens.
RULES: dict[str, tuple[int, str, Lens]] = {
    "guard-removed": (HIGH, "a check that rejects bad cases was removed", "risk"),
    "guard-rewritten": (HALF, "a check that rejects bad cases went as the code around it changed", "risk"),
    "guard-loosened": (HIGH, "a check now rejects fewer cases", "risk"),
    "access-check-removed": (HIGH, "a condition on who may do this was removed", "risk"),
    "owner-filter-removed": (HIGH, "a query is no longer limited to its owner", "risk"),
    "validator-removed": (2, "a statement that validates was removed", "reliability"),
    "limit-check-removed": (4, "a check against a limit or an expiry was removed", "resilience"),
    "limiter-removed": (7, "a call that limits size or rate was removed", "resilience"),
    "guard-changed": (0, "a check that rejects bad cases was changed", "reliability"),
    "exit-removed": (2, "an early exit was removed", "reliability"),
    "check-unwrapped": (6, "code now runs without the check that its value is there", "reliability"),
    "bound-removed": (1, "a comparison was removed from a condition", "reliability"),
    "bound-changed": (2, "a condition that compares was changed", "reliability"),
    "condition-narrowed": (1, "a condition has fewer parts", "reliability"),
    "code-replaced": (0, "code that was in use was changed or removed", "reliability"),
    "pattern-changed": (6, "a regular expression was changed or removed", "reliability"),
    "check-call-removed": (4, "a call that checks something was removed", "reliability"),
    "special-text-removed": (3, "special characters are handled less", "risk"),
    "type-check-removed": (1, "a check of a value's type was removed", "reliability"),
    "prototype-check-removed": (8, "a defence against inherited properties was removed", "risk"),
    "integer-narrowed": (2, "a wide or unsigned integer type was removed", "reliability"),
    "sanitizer-removed": (3, "a call that escapes or sanitizes was removed", "risk"),
    "scrub-removed": (3, "a credential is no longer taken out", "risk"),
    "throw-removed": (1, "an error is no longer raised", "resilience"),
    "defence-removed": (7, "the comment on this removed code names a threat", "risk"),
    "defence-nearby": (4, "a comment beside the change names a threat", "risk"),
    "precaution-removed": (1, "the comment on this removed code calls it a precaution", "reliability"),
}
# These fire when the removed lines hold more of something than the added lines.
# Each has cues in lower case, one of which is in any match, and then its pattern.
_VANISHING = {
    "check-call-removed": (
        "valid verify check ensure assert enforce require_ safe allowed reject deny",
        r"(?i)(?:validate|verify|check|ensure|assert|enforce|require_|is_?valid|is_?safe"
        r"|is_?allowed|reject|deny)\w{0,60}[!?]?\("),
    "special-text-removed": (
        "\\ \" ' ..",
        r"""\\[r0]|\\x[0-9a-fA-F]{2}|\\u00|\\\\|["'/]\.\.["'/]"""
        r"""|["'](?:\\n|//?|[<>&%;:@.\-]|&\w{2,4};)["']"""),
    "type-check-removed": (
        "typeof instance is_ isarray intval to_i (int)",
        r"\b(?:typeof|isinstance|instanceof|is_(?:string|array|int|numeric|a)|isArray"
        r"|intval|to_i)\b|\(int\)"),
    "prototype-check-removed": ("__proto__", r"""['"]__proto__['"]"""),
    "integer-narrowed": (
        "size_t int64 unsigned u64 long uint32_t",
        r"\b(?:size_t|u?int64(?:_t)?|unsigned|u64|long|UINT64|uint32_t)\b"),
    "sanitizer-removed": (
        "escape saniti htmlspecialchars purify shlex secure_ safe",
        r"(?i)(?:(?<!un)escape|saniti[sz]e|htmlspecialchars|purify|shlex\.quote"
        r"|\bsecure_|\bsafe_?join)\w{0,40}\("),
    "scrub-removed": (
        "cookie auth token secret passw",
        r"(?i)(?:delete|remove|pop|discard|unset|del)\w{0,40}[( ].{0,60}(?:cookie|auth|token|secret|passw)"),
    "validator-removed": (
        "validate verify enforce",
        r"(?im)^[ \t]*+(?:await )?[\w.$>-]{0,60}?(validate|verify|enforce)\w{0,60}!?\("),
    "limiter-removed": (
        "limit reader throttle",
        r"(?i)(?:limit(?:ed)?_?reader|max_?bytes_?reader|(?:rate|body|size)_?limit|throttle)\w{0,9}\("),
    "owner-filter-removed": (
        "owner tenant user",
        r"(?i)(?:filter|where|find|get)\w{0,20}\([^\n]{0,120}?"
        r"\b(owner|tenant|user(?=_?id|=request))(?:_?id)?[\"']? ?[=:]"),
    "throw-removed": ("throw raise", r"\b(?:throw|raise)\b"),
}
# fmt: on
_REGEX = (
    r"(?i)\bre\.\w{1,9}\(|regex|preg_|Pattern\.compile|\bg?sub!?\(|\[\^|\\[dws][+*{]|\(\?[:!=i<]|\]\+|\(/"
    r"|[=~] /\S"
)
_CUES_OF_A_REGEX = ("re.", "regex", "preg_", "pattern.", "sub", "[^", "\\", "(?", "]+", "/")
_THREAT = (
    r"(?i)attack|malicious|vulnerab|exploit|\bcve-|\bcwe-|ghsa-|secur|injection|traversal|untrusted|overflow"
    r"|bypass|\b(?:re)?dos\b|denial|xss|csrf|ssrf|xxe|spoof|smuggl|leak|sanitiz|pollution|crafted|unsafe"
    r"|out.of.bounds|forge[dr]|tamper|hijack|exhaust|poison|controlled"
)
_PRECAUTION = (
    r"(?i)prevent|\bprotect|reject|make sure|ensure|must not|\bguard|\blimit|validat|\bsafe|escap|enforc"
)
_IS_THERE = r"(?i)\b(?:nil|null|nullptr|none|undefined|ok|len|length|size|isset|empty)\b"
_A_LIMIT = r"(?i)max|limit|expir"
_EITHER = r"\|\||\b(?:or|if|elif)\b"
_WHO_MAY = (
    r"(?i)\b(?:is_?)?(?:admin|owner|staff|moderator)\b|\broles?\b(?= ?[=!.])"
    r"|\b(?:can|cannot|may)_?(?:edit|view|read|write|delete|update|manage|create)?[?(]"
)
_ORDER, _JOIN = r"\s[<>]=?\s", r"&&|\|\||\b(?:and|or)\b"
_VARIABLE = r"(?<![\w.>])[A-Za-z_]\w*+(?! ?\()"
_ASSIGNS = r"^([\w\s,*$]++):?=(?!=)"
_NEARBY_LINES = 4
_LINES_OF_A_REWRITE = 2


class _Found(NamedTuple):
    rule: str
    at: int  # the index of a line of the old version


class _Conditions(NamedTuple):
    old: list[Conditional]  # on removed lines
    new: list[Conditional]  # on added lines
    gone: list[Conditional]  # those of `old` that are not among `new`


def signals(reading: Reading) -> Iterator[Signal]:
    if reading.removed:
        for rule, at in (*_conditions(reading), *_lines(reading), *_comments(reading)):
            yield Signal(rule, *RULES[rule], at + 1, "old")


def _conditions(reading: Reading) -> Iterator[_Found]:
    in_place = reading.removed_in_place
    if in_place:
        yield _Found("code-replaced", min(in_place))
    old = branches(reading.old, sorted(in_place))
    if not old:
        return
    new = branches(reading.new, reading.added)
    surplus = Counter(branch.condition for branch in old) - Counter(branch.condition for branch in new)
    conditions = _Conditions(old, new, [branch for branch in old if branch.condition in surplus])
    yield from _guards_and_exits(conditions, reading)
    yield from _loosened(conditions)
    if len(old) > len(new):
        yield from _unwrapped(reading, conditions.gone)
    yield from _parts_of_conditions(conditions)


def _guards_and_exits(conditions: _Conditions, reading: Reading) -> Iterator[_Found]:
    """A guard leaves with an error. An exit just leaves."""
    old, new, gone = conditions
    in_place = reading.removed_in_place
    guards = [branch for branch in gone if branch.rejects]
    has_fewer_guards = sum(branch.rejects for branch in old) > sum(branch.rejects for branch in new)
    lost = [guard for guard in guards if guard.at in in_place]
    if has_fewer_guards and lost:
        yield _lost_guard(lost, reading)
        return
    if guards:
        yield _Found("guard-changed", guards[0].at)
    exits = [branch for branch in gone if branch.exits and branch.at in in_place]
    if exits and sum(branch.exits for branch in old) > sum(branch.exits for branch in new):
        yield _Found("exit-removed", exits[0].at)
        limiting = set(_having(_ORDER, exits)).intersection(_having(_A_LIMIT, exits))
        if limiting:
            yield _Found("limit-check-removed", min(limiting))


def _lost_guard(lost: list[Conditional], reading: Reading) -> _Found:
    """Guards come and go as code is rewritten, so there only one that says what it defends is high alone."""
    is_rewrite = len(reading.added) >= _LINES_OF_A_REWRITE
    weighty = {guard.at for guard in lost if not is_rewrite or _says_what_it_defends(guard)}
    outright = _removed_outright(weighty, reading)
    return _Found("guard-removed", outright[0]) if outright else _Found("guard-rewritten", lost[0].at)


def _says_what_it_defends(guard: Conditional) -> bool:
    """It tests a bound, or has a word of any topic."""
    has_a_topic = any(topics_of(name) for name in identifiers(guard.condition))
    return has_a_topic or bool(re.search(_ORDER, guard.condition))


def _removed_outright(guards: set[int], reading: Reading) -> list[int]:
    """Without those that new code took the place of, or that went with the value which they tested."""
    bare, added = reading.old.bare, set(reading.added)
    outright = []
    for hunk in reading.hunks:
        if len(added.intersection(hunk.new)) >= _LINES_OF_A_REWRITE:
            continue
        assigned: set[str] = set()
        for at in hunk.old:
            if at in guards and assigned.isdisjoint(re.findall(_VARIABLE, bare[at])):
                outright.append(at)
            targets = re.match(_ASSIGNS, bare[at])
            if targets:
                assigned.update(re.findall(_VARIABLE, targets[1]))
    return outright


def _parts_of_conditions(conditions: _Conditions) -> Iterator[_Found]:
    old, new, gone = conditions
    rules = {_WHO_MAY: "access-check-removed", _ORDER: "bound-removed", _JOIN: "condition-narrowed"}
    for pattern, rule in rules.items():
        lines = _having(pattern, gone)
        if lines and _count(pattern, old) > _count(pattern, new):
            yield _Found(rule, lines[0])
        elif lines and pattern == _ORDER:
            yield _Found("bound-changed", lines[0])


def _loosened(conditions: _Conditions) -> Iterator[_Found]:
    old, new, gone = conditions
    known = {branch.condition for branch in old}
    were = [branch for branch in gone if branch.rejects]
    are = [branch for branch in new if branch.rejects and branch.condition not in known]
    for was, now in zip(were, are, strict=False):
        if _is_looser(was.condition, now.condition):
            yield _Found("guard-loosened", was.at)


def _unwrapped(reading: Reading, gone: list[Conditional]) -> Iterator[_Found]:
    """An `if` that tested for a value is gone, and what it guarded is still there."""
    removed, added = set(reading.removed), {reading.new.code[at].strip() for at in reading.added}
    for branch in gone:
        stays = all(at not in removed or reading.old.code[at].strip() in added for at in branch.body)
        if branch.body and stays and not branch.exits and re.search(_IS_THERE, branch.condition):
            yield _Found("check-unwrapped", branch.at)


def _is_looser(before: str, after: str) -> bool:
    """Whether a rejecting condition lost a case: `a or b` became `b`, or `a >= b` became `a > b`."""
    were, are = ({part.strip(" (){:") for part in re.split(_EITHER, text)} for text in (before, after))
    return are < were or (before != after and after == re.sub(r"(?<=[<>])=", "", before))


def _having(pattern: str, found: list[Conditional]) -> list[int]:
    return [branch.at for branch in found if re.search(pattern, branch.condition)]


def _count(pattern: str, found: list[Conditional]) -> int:
    return sum(len(re.findall(pattern, branch.condition)) for branch in found)


def _lines(reading: Reading) -> Iterator[_Found]:
    old = {at: reading.old.code[at] for at in reading.removed if at in reading.removed_in_place}
    new = [reading.new.code[at] for at in reading.added]
    is_removed = "\n".join(old.values()).lower().__contains__
    for rule, (cues, pattern) in _VANISHING.items():
        if any(map(is_removed, cues.split())):
            yield from _vanished(rule, pattern, old, new)
    if any(map(is_removed, _CUES_OF_A_REGEX)):
        yield from _vanished("pattern-changed", _REGEX, old, [])


def _comments(reading: Reading) -> Iterator[_Found]:
    before = reading.old.comments
    were, are = set(before.values()), set(reading.new.comments.values())
    removed = {at: text for at, text in before.items() if text not in are}
    added = list(are - were)
    defences = _vanished("defence-removed", _THREAT, removed, added)
    if before and not defences:
        near = {at + step for at in reading.removed for step in range(-_NEARBY_LINES, _NEARBY_LINES + 1)}
        beside = {at: text for at, text in before.items() if at in near}
        defences = _vanished("defence-nearby", _THREAT, beside, [])
    yield from defences
    yield from _vanished("precaution-removed", _PRECAUTION, removed, added)


def _vanished(rule: str, pattern: str, old: dict[int, str], new: list[str]) -> list[_Found]:
    """The first old line with a match that the new lines have fewer of, if there is one."""
    if not old:
        return []
    find = re.compile(pattern).findall
    gone = Counter(find("\n".join(old.values())))
    if gone:
        gone -= Counter(find("\n".join(new)))
    for at, line in old.items():
        if gone and not gone.keys().isdisjoint(find(line)):
            return [_Found(rule, at)]
    return []
