"""Signals from what a change takes away: guards, bounds, patterns, and code that says why it is there."""

import re
from collections import Counter
from collections.abc import Iterator

from rdd.model.risk import Lens
from rdd.risk.branches import Branch, branches
from rdd.risk.reading import Reading
from rdd.risk.signal import HIGH, Signal

# fmt: off
# A rule, its points, its reason and its lens.
RULES: dict[str, tuple[int, str, Lens]] = {
    "guard-removed": (HIGH, "a check that rejects bad cases was removed", "risk"),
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
    "bound-changed": (3, "a condition that compares was changed", "reliability"),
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
    "precaution-removed": (3, "the comment on this removed code calls it a precaution", "reliability"),
}
# These fire when the removed lines hold more of something than the added lines.
_VANISHING = {
    "check-call-removed": r"(?i)(?:validate|verify|check|ensure|assert|enforce|require_|is_?valid|is_?safe"
                          r"|is_?allowed|reject|deny)\w{0,60}[!?]?\(",
    "special-text-removed": r"""\\[r0]|\\x[0-9a-fA-F]{2}|\\u00|\\\\|["'/]\.\.["'/]"""
                            r"""|["'](?:\\n|//?|[<>&%;:@.\-]|&\w{2,4};)["']""",
    "type-check-removed": r"\b(?:typeof|isinstance|instanceof|is_(?:string|array|int|numeric|a)|isArray"
                          r"|intval|to_i)\b|\(int\)",
    "prototype-check-removed": r"""['"]__proto__['"]""",
    "integer-narrowed": r"\b(?:size_t|u?int64(?:_t)?|unsigned|u64|long|UINT64|uint32_t)\b",
    "sanitizer-removed": r"(?i)(?:(?<!un)escape|saniti[sz]e|htmlspecialchars|purify|shlex\.quote"
                         r"|\bsecure_|\bsafe_?join)\w{0,40}\(",
    "scrub-removed": r"(?i)(?:delete|remove|pop|discard|unset|del)\w{0,40}[( ].{0,60}"
                     r"(?:cookie|auth|token|secret|passw)",
    "validator-removed": r"(?im)^[ \t]*+(?:await )?[\w.$>-]{0,60}?(validate|verify|enforce)\w{0,60}!?\(",
    "limiter-removed": r"(?i)(?:limit(?:ed)?_?reader|max_?bytes_?reader|(?:rate|body|size)_?limit|throttle)"
                       r"\w{0,9}\(",
    "owner-filter-removed": r"(?i)(?:filter|where|find|get)\w{0,20}\([^\n]{0,120}?"
                            r"\b(owner|tenant|user(?=_?id|=request))(?:_?id)?[\"']? ?[=:]",
    "throw-removed": r"\b(?:throw|raise)\b",
}
# fmt: on
_REGEX = (
    r"(?i)\bre\.\w{1,9}\(|regex|preg_|Pattern\.compile|\bg?sub!?\(|\[\^|\\[dws][+*{]|\(\?[:!=i<]|\]\+|\(/"
    r"|[=~] /\S"
)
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
_NEARBY_LINES = 4


def signals(reading: Reading) -> Iterator[Signal]:
    if reading.removed:
        for rule, at in (*_conditions(reading), *_lines(reading), *_comments(reading)):
            yield Signal(rule, *RULES[rule], at + 1, "old")


def _conditions(reading: Reading) -> Iterator[tuple[str, int]]:
    if live := reading.live:
        yield "code-replaced", min(live)
    if not (old := branches(reading.old, sorted(live))):
        return
    new = branches(reading.new, reading.added)
    surplus = Counter(branch.condition for branch in old) - Counter(branch.condition for branch in new)
    gone = [branch for branch in old if branch.condition in surplus]
    rejecting = [branch.at for branch in gone if branch.rejects]
    exiting = [branch.at for branch in gone if branch.exits and branch.at in live]
    if sum(b.rejects for b in old) > sum(b.rejects for b in new) and live.intersection(rejecting):
        yield "guard-removed", min(live.intersection(rejecting))
    else:
        if rejecting:
            yield "guard-changed", rejecting[0]
        if exiting and sum(b.exits for b in old) > sum(b.exits for b in new):
            yield "exit-removed", exiting[0]
            if limiting := {*exiting} & {*_having(_ORDER, gone)} & {*_having(_A_LIMIT, gone)}:
                yield "limit-check-removed", min(limiting)
    if _count(_WHO_MAY, old) > _count(_WHO_MAY, new) and (asking := _having(_WHO_MAY, gone)):
        yield "access-check-removed", asking[0]
    yield from _loosened(old, new, gone)
    if len(old) > len(new):
        yield from _unwrapped(reading, gone)
    if comparing := _having(_ORDER, gone):
        yield "bound-removed" if _count(_ORDER, old) > _count(_ORDER, new) else "bound-changed", comparing[0]
    if _count(_JOIN, old) > _count(_JOIN, new) and (joined := _having(_JOIN, gone)):
        yield "condition-narrowed", joined[0]


def _loosened(old: list[Branch], new: list[Branch], gone: list[Branch]) -> Iterator[tuple[str, int]]:
    known = {branch.condition for branch in old}
    were = [branch for branch in gone if branch.rejects]
    are = [branch for branch in new if branch.rejects and branch.condition not in known]
    for was, now in zip(were, are, strict=False):
        if _is_looser(was.condition, now.condition):
            yield "guard-loosened", was.at


def _unwrapped(reading: Reading, gone: list[Branch]) -> Iterator[tuple[str, int]]:
    """Checks that a value is there, whose body stays."""
    removed, added = set(reading.removed), {reading.new.code[at].strip() for at in reading.added}
    for branch in gone:
        stays = all(at not in removed or reading.old.code[at].strip() in added for at in branch.body)
        if branch.body and stays and not branch.exits and re.search(_IS_THERE, branch.condition):
            yield "check-unwrapped", branch.at


def _is_looser(before: str, after: str) -> bool:
    """Of two conditions that reject: the same less one of its cases, or less the bound itself."""
    were, are = ({part.strip(" (){:") for part in re.split(_EITHER, text)} for text in (before, after))
    return are < were or (before != after and after == re.sub(r"(?<=[<>])=", "", before))


def _having(pattern: str, found: list[Branch]) -> list[int]:
    return [branch.at for branch in found if re.search(pattern, branch.condition)]


def _count(pattern: str, found: list[Branch]) -> int:
    return sum(len(re.findall(pattern, branch.condition)) for branch in found)


def _lines(reading: Reading) -> Iterator[tuple[str, int]]:
    old = {at: reading.old.code[at] for at in reading.removed if at in reading.live}
    new = [reading.new.code[at] for at in reading.added]
    for rule, pattern in _VANISHING.items():
        if (at := _vanished(pattern, old, new)) is not None:
            yield rule, at
    if (at := _vanished(_REGEX, old, [])) is not None:
        yield "pattern-changed", at


def _comments(reading: Reading) -> Iterator[tuple[str, int]]:
    before, after = reading.old.comments, reading.new.comments
    if not before:
        return
    were, are = {*before.values()}, {*after.values()}
    old = {at: text for at, text in before.items() if text not in are}
    new = [*(are - were)]
    if old and (at := _vanished(_THREAT, old, new)) is not None:
        yield "defence-removed", at
    else:
        near = {at + step for at in reading.removed for step in range(-_NEARBY_LINES, _NEARBY_LINES + 1)}
        beside = {at: text for at, text in before.items() if at in near}
        if beside and (at := _vanished(_THREAT, beside, [])) is not None:
            yield "defence-nearby", at
    if old and (at := _vanished(_PRECAUTION, old, new)) is not None:
        yield "precaution-removed", at


def _vanished(pattern: str, old: dict[int, str], new: list[str]) -> int | None:
    """The first old line with a match that the new lines have fewer of."""
    find = re.compile(pattern).findall
    if not (before := find("\n".join(old.values()))):
        return None
    gone = Counter(before) - Counter(find("\n".join(new)))
    return next((at for at, line in old.items() if not gone.keys().isdisjoint(find(line))), None)
