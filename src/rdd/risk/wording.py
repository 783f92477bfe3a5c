"""Signals from the words of a change: those that vanish, those it touches, and those around it."""

import re
from collections import Counter
from collections.abc import Iterator
from posixpath import splitext
from typing import NamedTuple

from rdd.model.change import FileChange, Side
from rdd.risk.reading import Reading
from rdd.risk.signal import HIGH, Signal
from rdd.risk.syntax import Source
from rdd.risk.topics import Topic, identifiers, topics_of

_IMPORTS = ("import ", "from ", "use ", "using ", "require ", "#include", "package ", "namespace ")
_SENSITIVE_IMPORTS = ("identity", "permission", "crypto", "money", "security")
_LINES_WITH_IMPORTS = 150
_NAMES_A_GUARD = r"(?i)require|ensure|check|verify|middleware|guard|protect|filter|authenticate|^is|^has"
_DECIDES = r"\b(?:if|elif|elsif|unless|guard|assert|before_action|skip_before_action)\b|[=!]="


class _Mention(NamedTuple):
    name: str
    at: int
    side: Side


def signals(file: FileChange, reading: Reading) -> Iterator[Signal]:
    """For each topic, the place where it tells most."""
    paths = [version.path for version in (file.edit.after, file.edit.before) if version]
    best = around(paths, reading)
    old, new = _mentions(reading, "old"), _mentions(reading, "new")
    for topic in {**old, **new}:
        signal = _on_changed_lines(topic, old.get(topic, []), new.get(topic, []), reading)
        if topic not in best or signal.points >= best[topic].points:
            best[topic] = signal
    yield from best.values()
    yield from _imports(reading.new)


def around(paths: list[str], reading: Reading) -> dict[Topic, Signal]:
    """The topics of the functions and classes that hold the change, and of the path."""
    sides: tuple[Side, ...] = ("new", "old")
    places = [
        (found.name, "the change is inside", at + 1, side)
        for side in sides
        for found, at in reading.enclosing(side)
    ]
    places += [(name, "the path has", 0, "new") for path in paths for name in identifiers(splitext(path)[0])]
    return {
        topic: Signal(
            f"{topic.name}-around", topic.around, f"{where} `{name}` ({topic.about})", topic.lens, line, side
        )
        for name, where, line, side in reversed(places)
        for topic in topics_of(name)
    }


def _on_changed_lines(
    topic: Topic, before: list[_Mention], after: list[_Mention], reading: Reading
) -> Signal:
    live = [mention for mention in before if mention.at in reading.live]
    if len(live) > len(after):
        gone = Counter(mention.name for mention in live) - Counter(mention.name for mention in after)
        how, points, mentions = "removed", topic.removed, [each for each in live if each.name in gone]
    else:
        how, points, mentions = "changed", topic.changed, [*after, *before]
    at_work = (
        next((mention for mention in mentions if _is_at_work(mention, reading)), None)
        if points >= HIGH
        else None
    )
    if how == "removed" and points >= HIGH:  # such as a middleware, in a route's arguments or in a list
        at_work = at_work or next((each for each in mentions if re.search(_NAMES_A_GUARD, each.name)), None)
    if points >= HIGH and not at_work:
        points = HIGH // 2
    name, at, side = at_work or mentions[0]
    reason = f"`{name}` {'was removed' if how == 'removed' else 'is on a changed line'} ({topic.about})"
    return Signal(f"{topic.name}-{how}", points, reason, topic.lens, at + 1, side)


def _is_at_work(mention: _Mention, reading: Reading) -> bool:
    """Called, set, tested or used as a decorator; not merely passed along or named in a message."""
    source = reading.side(mention.side)[0]
    code, bare = source.code[mention.at][:400], source.bare[mention.at][:400]
    if re.match(rf"\s*(?:return )?(?:not |!)?[\w.$>-]*{mention.name}\b(?! ?[,:])", bare):
        return True  # it is the statement's subject, or a call with no brackets
    if re.search(_DECIDES, bare) or bare.lstrip().startswith(("@", "[", "#[")):
        return (
            not any(words in code for words in (f" {mention.name} ", f' {mention.name}"'))
            or mention.name in bare
        )
    following = (part.lstrip("\"']!? ") for part in code.split(mention.name)[1:])
    sets = ("(", "=", ":=", ":") if not reading.language.definitions else ("(", "=", ":=")
    return any(text.startswith(sets) or re.match(r"\.\w+\(", text) for text in following)


def _mentions(reading: Reading, side: Side) -> dict[Topic, list[_Mention]]:
    source, changed = reading.side(side)
    mentions: dict[Topic, list[_Mention]] = {}
    for at in changed:
        if not source.code[at].lstrip().startswith(_IMPORTS):
            for name in identifiers(source.code[at]):
                for topic in topics_of(name):
                    mentions.setdefault(topic, []).append(_Mention(name, at, side))
    return mentions


def _imports(source: Source) -> Iterator[Signal]:
    for at, line in enumerate(source.code[:_LINES_WITH_IMPORTS]):
        if line.startswith(_IMPORTS) or "require(" in line or (line[:2] == '\t"' and line[-1] == '"'):
            for name in identifiers(line):
                if any(topic.name in _SENSITIVE_IMPORTS for topic in topics_of(name)):
                    yield Signal("sensitive-import", 2, f"the file imports `{name}`", line=at + 1)
                    return
