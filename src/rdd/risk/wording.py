"""Signals from the words of a change: those that vanish, those it touches, and those around it.

A word is only a hint, unless its topic is a high one and the code does something with it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from posixpath import splitext
from typing import NamedTuple

from msgspec.structs import replace

from rdd.model.change import FileChange, Side
from rdd.risk.files import paths_of
from rdd.risk.reading import Reading
from rdd.risk.signal import HALF, HIGH, Basis, Signal
from rdd.risk.topics import Topic, identifiers, topics_of, words_of
from rdd.syntax.languages import Language

_IMPORT = (
    r"""^\s*+(?:(?:import|use|using|require|package|namespace) |from \S++ import |#include\b"""
    r"""|(?:(?:const|let|var) [^=()]{1,200}+= )?require\(["'][^"']++["']\);?$)"""
)
_GO_IMPORT = r'\t(?:\w++ )?"[\w./-]++"'
_SENSITIVE_IMPORTS = ("identity", "permission", "crypto", "money", "security")
_LINES_WITH_IMPORTS = 150
_LONGEST_LINE_READ = 400
_NAMES_A_GUARD = (
    r"(?i)require|ensure|check|verify|middleware|guard|protect|filter|authenticate|^_?(?:is|has|can)"
)
_NAMES_AN_ERROR = r"(?i)(?:error|exception|_err)$|^err"
_LOGS = r"^\s*+(?:self\.|this\.|\$this->|\$)?(?i:_?log|_?logger|logging|console)(?:\.|->|::)\w++\("
_LOGS_PLAIN_TEXT = rf'{_LOGS}" *+\);?\s*+'  # in a bare line, a string is a quote and blanks
_SPLICES = r"[{$]"
_DECLARES_BY_TYPE = ("go", "java", "c", "cpp", "csharp")
_DECIDES = r"\b(?:if|elif|elsif|unless|guard|assert|before_action|skip_before_action)\b|[=!]="


class _Mention(NamedTuple):
    name: str
    at: int
    side: Side


def signals(file: FileChange, reading: Reading) -> Iterator[Signal]:
    """For each topic, the place where it tells most."""
    best = around(paths_of(file), reading)
    if _only_imports_and_logs_changed(reading):
        best = {topic: _as_hint(signal) for topic, signal in best.items()}
    old, new = _mentions(reading, "old"), _mentions(reading, "new")
    for topic in {**old, **new}:
        signal = _on_changed_lines(topic, old.get(topic, []), new.get(topic, []), reading)
        if topic not in best or signal.points >= best[topic].points:
            best[topic] = signal
    yield from best.values()
    yield from _sensitive_import(reading)


def around(paths: list[str], reading: Reading) -> dict[Topic, Signal]:
    """The topics of the functions and classes that hold the change, and of the path."""
    found: dict[Topic, Signal] = {}

    def note(name: str, where: str, line: int, side: Side) -> None:
        for topic in topics_of(name):
            reason = f"{where} `{name}` ({topic.about})"
            basis = Basis.CODE if topic.around >= HIGH else Basis.WORD
            signal = Signal(f"{topic.name}-around", topic.around, reason, topic.lens, line, side, basis)
            found.setdefault(topic, signal)

    sides: tuple[Side, ...] = ("new", "old")
    for side in sides:
        for definition, at in reading.enclosing(side):
            note(definition.name, "the change is inside", at + 1, side)
    for path in paths:
        for name in identifiers(splitext(path)[0]):
            note(name, "the path has", 0, "new")
    return found


def _as_hint(signal: Signal) -> Signal:
    return replace(signal, points=min(signal.points, HALF - 1), basis=Basis.WORD)


def _on_changed_lines(
    topic: Topic, before: list[_Mention], after: list[_Mention], reading: Reading
) -> Signal:
    in_place = [mention for mention in before if mention.at in reading.removed_in_place]
    if len(in_place) > len(after):
        gone = Counter(mention.name for mention in in_place) - Counter(mention.name for mention in after)
        return _removed(topic, [mention for mention in in_place if mention.name in gone], reading)
    decisive = None
    if topic.changed >= HIGH:
        altered = _not_merely_moved([*after, *in_place], reading)
        decisive = next((mention for mention in altered if _is_decisive(topic, mention, reading)), None)
    name, at, side = decisive or [*after, *before][0]
    reason = f"`{name}` is on a changed line ({topic.about})"
    signal = Signal(f"{topic.name}-changed", topic.changed, reason, topic.lens, at + 1, side)
    return signal if decisive else _as_hint(signal)


def _removed(topic: Topic, mentions: list[_Mention], reading: Reading) -> Signal:
    decisive = None
    if topic.removed >= HIGH:
        at_work = (mention for mention in mentions if _is_decisive(topic, mention, reading))
        # A guard that is only listed still works, as a middleware does among a route's arguments.
        guards = (mention for mention in mentions if _is_a_listed_guard(mention, reading))
        decisive = next(chain(at_work, guards), None)
    name, at, side = decisive or mentions[0]
    reason = f"`{name}` was removed ({topic.about})"
    signal = Signal(f"{topic.name}-removed", topic.removed, reason, topic.lens, at + 1, side)
    if decisive:
        return signal
    return replace(signal, points=HALF if topic.removed >= HIGH else topic.removed, basis=Basis.LOST_WORD)


def _is_a_listed_guard(mention: _Mention, reading: Reading) -> bool:
    code, bare = reading.old.code[mention.at], reading.old.bare[mention.at]
    return bool(re.search(_NAMES_A_GUARD, mention.name)) and not _is_in_a_message(mention.name, code, bare)


def _not_merely_moved(mentions: list[_Mention], reading: Reading) -> Iterator[_Mention]:
    """Without those whose line stands, letter for letter, on the other side of the change too."""
    removed = {reading.old.code[at].strip() for at in reading.removed}
    moved = removed.intersection(reading.new.code[at].strip() for at in reading.added)
    return (one for one in mentions if reading.side(one.side)[0].code[one.at].strip() not in moved)


def _is_decisive(topic: Topic, mention: _Mention, reading: Reading) -> bool:
    source = reading.side(mention.side)[0]
    code, bare = source.code[mention.at][:_LONGEST_LINE_READ], source.bare[mention.at][:_LONGEST_LINE_READ]
    name = mention.name
    if not _is_about(topic, name) or _is_only_named(name, code, bare):
        return False
    return (
        _is_tested(bare)
        or _is_the_statement(name, bare, reading.language)
        or _is_called_or_set(name, code, reading.language)
    )


def _is_about(topic: Topic, name: str) -> bool:
    """`check_password` and `passwordHash` are about a password. `showPasswordHintInMenu` is about a menu."""
    words = words_of(name)
    if len(words) <= 2 or re.search(_NAMES_A_GUARD, name):
        return True
    ends = (words[0], words[-1], "".join(words[:2]), "".join(words[-2:]))
    return any(topic in topics_of(word) for word in ends)


def _is_only_named(name: str, code: str, bare: str) -> bool:
    """In a message, a log line or an error's name; as the package of a constant; or handed on as it is."""
    if _is_in_a_message(name, code, bare) or re.search(_NAMES_AN_ERROR, name) or re.match(_LOGS, bare):
        return True
    is_package = (
        name.islower()
        and re.search(rf"(?<![\w.]){name}\.[A-Z]\w*+(?![(.]| ?=[^=])", bare)
        and not _is_tested(bare)
    )
    return bool(is_package) or _hands_on(name, bare)


def _is_in_a_message(name: str, code: str, bare: str) -> bool:
    return name not in bare and (f" {name} " in code or f' {name}"' in code or f'"{name} ' in code)


def _is_tested(bare: str) -> bool:
    """In a condition, or in a decorator or an attribute, which often stands for one."""
    return bool(re.search(_DECIDES, bare)) or bare.lstrip().startswith(("@", "[", "#["))


def _is_the_statement(name: str, bare: str, language: Language) -> bool:
    """Ruby and the shell call with no brackets. Where types are written, `name other` is a declaration."""
    subject = re.match(rf"\s*(?:return )?(?:not |!)?[\w.$>-]*{name}\b(?! ?[,:])( ++[\w*\[])?", bare)
    if not subject or not language.name:
        return False
    return not subject[1] or language.name not in _DECLARES_BY_TYPE


def _is_called_or_set(name: str, code: str, language: Language) -> bool:
    is_configuration = not language.definitions
    for after_name in code.split(name)[1:]:
        following = after_name.lstrip("\"']!? ")
        if following.startswith(("(", "=", ":=")) or re.match(r"\.\w+\(", following):
            return True
        if is_configuration and following.startswith(":") and not following.rstrip().endswith("{"):
            return True
    return False


def _hands_on(name: str, bare: str) -> bool:
    """As `self.password = password` and `password=password,` do."""
    return bool(re.fullmatch(rf"\s*+(?:self\.|this\.|\$this->|@)?{name} ?= ?\$?{name}[,;]?\s*+", bare))


def _mentions(reading: Reading, side: Side) -> dict[Topic, list[_Mention]]:
    source, changed = reading.side(side)
    mentions: dict[Topic, list[_Mention]] = defaultdict(list)
    for at in changed:
        if _is_import(source.code[at], reading.language):
            continue
        for name in identifiers(source.code[at]):
            for topic in topics_of(name):
                mentions[topic].append(_Mention(name, at, side))
    return mentions


def _is_import(line: str, language: Language) -> bool:
    return bool(re.match(_IMPORT, line) or (language.name == "go" and re.fullmatch(_GO_IMPORT, line)))


def _only_imports_and_logs_changed(reading: Reading) -> bool:
    """A chore, wherever it is done. Importing something sensitive, or logging it, is not one."""
    sides: tuple[Side, ...] = ("old", "new")
    for source, changed in map(reading.side, sides):
        for at in changed:
            is_harmless_import = _is_import(source.code[at], reading.language) and not _sensitive_name(
                source.code[at]
            )
            is_harmless_log = re.fullmatch(_LOGS_PLAIN_TEXT, source.bare[at]) and not re.search(
                _SPLICES, source.code[at]
            )
            if not is_harmless_import and not is_harmless_log:
                return False
    return bool(reading.removed or reading.added)


def _sensitive_name(line: str) -> str | None:
    for name in identifiers(line):
        if any(topic.name in _SENSITIVE_IMPORTS for topic in topics_of(name)):
            return name
    return None


def _sensitive_import(reading: Reading) -> Iterator[Signal]:
    for at, line in enumerate(reading.new.code[:_LINES_WITH_IMPORTS]):
        name = _sensitive_name(line) if line and _is_import(line, reading.language) else None
        if name:
            yield Signal("sensitive-import", 2, f"the file imports `{name}`", line=at + 1, basis=Basis.WORD)
            return
