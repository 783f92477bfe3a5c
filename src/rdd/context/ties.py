"""Whether a name in another file surely means what it means in the change.

Names are matched, not types. A wrong piece costs the reader more than a missing one, which a look can fetch.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from rdd.context.cues import Cue, is_compound
from rdd.context.places import SourceFile
from rdd.context.relevance import family, stem
from rdd.context.survey import Survey

_FEW_FILES = 6  # a name in no more is no common word
_MOST_DEFINERS = 2  # such as a header and its source, or an interface and its class
_MOST_ORIGINS = 5
_IMPORT_EACH_NAME = (family("a.py"), family("a.js"))
_OWN_OBJECT = {"", "self", "this", "cls"}


class Origin:
    """A changed file, in which a cue was found."""

    def __init__(self, path: str, text: str, imports: Iterable[str], former_path: str = "") -> None:
        self.path, self._text, self._imports = path, text, imports
        self.modules = _module_names(path) | _module_names(former_path or path)

    @cached_property
    def imported(self) -> set[str]:
        return _words(self._imports)

    def qualifiers(self, name: str) -> set[str]:
        return _qualifiers(name, self._text)

    def reaches(self, path: str) -> bool:
        """Whether it imports that file, or has it in its own package."""
        return _folder(path) == _folder(self.path) or not self.imported.isdisjoint(_module_names(path))


class Ties:
    def __init__(self, origins: dict[str, Origin], survey: Survey) -> None:
        self._origins, self._survey = origins, survey

    def definers(self, name: str, cue: Cue, paths: set[str]) -> set[str]:
        """Those of `paths`, which all define `name`, that the change means by it."""
        if cue.is_changed:  # the others are its declaration, or its overrides
            is_few = len(self._all_definers(name, paths)) <= _MOST_DEFINERS + 1
            return paths - cue.origins if is_few and is_compound(name) else set()
        return {path for origin in self._origins_of(cue) for path in self._meant_by(origin, name, paths)}

    def is_use(self, name: str, cue: Cue, file: SourceFile, line: int, definers: set[str]) -> bool:
        qualifiers = _qualifiers(name, file.lines[line])
        is_alone = len(self._all_definers(name, definers)) <= _MOST_DEFINERS
        if not cue.is_changed:  # another reader or writer of the same field or key
            return not cue.is_called and is_alone and is_compound(name) and self._is_rare(name)
        if is_alone and is_compound(name):
            return True
        if file.path in cue.origins:
            return (is_alone and self._is_rare(name)) or bool(qualifiers & _OWN_OBJECT)
        if file.path in definers:
            return False
        imported = _words(file.imports)
        for origin in self._origins_of(cue):
            modules = origin.modules
            if qualifiers & modules or (name in imported and imported & modules):
                return True
            is_near = _folder(file.path) == _folder(origin.path) or bool(imported & modules)
            if is_near and is_alone and self._is_rare(name):
                return True
        return False

    def _meant_by(self, origin: Origin, name: str, paths: set[str]) -> set[str]:
        qualifiers = origin.qualifiers(name)
        is_telling = is_compound(name) or self._is_rare(name)
        if origin.path in paths and (is_telling or qualifiers & _OWN_OBJECT):
            return {origin.path}
        paths = {path for path in paths if family(path) == family(origin.path)}
        near = {path for path in paths if origin.reaches(path)}
        named = {path for path in near if name in origin.imported or qualifiers & _module_names(path)}
        if named:
            return named if len(named) <= _MOST_DEFINERS else set()
        if near and is_telling:
            return near if len(near) <= _MOST_DEFINERS else set()
        # Where each name is imported, a bare one that is not is the language's own, such as `parseInt`.
        if family(origin.path) in _IMPORT_EACH_NAME and qualifiers == {""} and name not in origin.imported:
            return set()
        is_alone = len(self._all_definers(name, paths)) <= _MOST_DEFINERS
        return paths if is_alone and is_compound(name) else set()

    def _origins_of(self, cue: Cue) -> list[Origin]:
        return [self._origins[path] for path in sorted(cue.origins)[:_MOST_ORIGINS]]

    def _all_definers(self, name: str, found: set[str]) -> set[str]:
        """With the files that were not opened, and seem to define it."""
        return found | (set(self._survey.defined_in[name]) - self._survey.opened)

    def _is_rare(self, name: str) -> bool:
        return len(self._survey.mentioned_in[name]) <= _FEW_FILES


def _qualifiers(name: str, text: str) -> set[str]:
    """What stands before it: `os` for `os.name`, `)` after a call, and nothing for a bare name."""
    found: set[str] = set()
    if name not in text:
        return found
    for match in re.finditer(rf"{re.escape(name)}(?!\w)", text):
        before = text[max(match.start() - 60, 0) : match.start()]
        if not re.match(r"\w", before[-1:]):
            owner = before.endswith((".", "->", "::")) and re.search(r"(?<!\w)(\w*+)(?:\.|->|::)\Z", before)
            found.add((owner[1].lower() or ")") if owner else "")
    return found


def _words(lines: Iterable[str]) -> set[str]:
    words = {word for line in lines for word in re.findall(r"[\w-]+", line)}
    return words | {word.lower() for word in words}


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _module_names(path: str) -> set[str]:
    """What other code calls the file. Go names only the folder."""
    if path.endswith(".go"):
        return {_folder(path).rpartition("/")[2].lower()} - {""}
    return {stem(path).lower(), stem(path).lower().replace("_", "")}
