"""How likely a file is to bear on a change, going by where it is."""

import re
from collections.abc import Iterable
from enum import IntEnum

from rdd.risk import kinds

_DATA_ENDINGS = (
    *(".min.js", ".min.css", ".map", ".snap", ".golden", ".po", ".pot", ".csv", ".tsv"),
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".woff", ".woff2", ".ttf"),
)
_BORROWED = re.compile(r"(?:^|/)(?:vendor|node_modules|third[_-]party|dist|stubs|typeshed|examples?)/")
_STAND_IN = re.compile(r"(?:^|[/_.-])(?:[Mm]ock|[Ff]ake|[Ss]tub|[Dd]umm(?:y|ie)|test[_-]data)s?(?![a-z])")
_FAMILIES = (
    "c h cc cpp cxx hh hpp hxx m mm",
    "js mjs cjs jsx ts mts cts tsx vue svelte astro",
    "py pyi pyx",
    "java kt scala groovy",
    "rb erb rake",
    "ex exs",
)
_FAMILY_OF = {ending: family for family in _FAMILIES for ending in family.split()}
_NAMES_ITS_FOLDER = ("index", "__init__", "mod", "main", "lib")
_TEST_AFFIX = re.compile(r"^test[_-]|[._-](?:tests?|spec)$|Tests?$")


class Purpose(IntEnum):
    """What a file is for, in the order in which a reviewer wants to see matches."""

    PRODUCT = 1
    TEST = 2
    PROSE = 3
    DATA = 4  # nobody wrote it by hand


def is_data(path: str) -> bool:
    return path.lower().endswith(_DATA_ENDINGS) or kinds.is_named_as_lock_file(path)


def purpose_of(path: str) -> Purpose:
    if is_data(path):
        return Purpose.DATA
    kind = kinds.kind_of(path)
    if kind in (kinds.PROSE, kinds.INSTRUCTIONS):
        return Purpose.PROSE
    return Purpose.TEST if kind is kinds.TEST else Purpose.PRODUCT


def is_real_code(path: str) -> bool:
    """No test, mock or document, and nothing that was copied in from another project."""
    return purpose_of(path) is Purpose.PRODUCT and not _STAND_IN.search(path) and not _BORROWED.search(path)


def stem(path: str) -> str:
    """What an import calls the file. A test has the stem of what it tests."""
    *folders, name = path.split("/")
    name = _TEST_AFFIX.sub("", name.rpartition(".")[0] or name)
    return folders[-1] if folders and name in _NAMES_ITS_FOLDER else name


def family(path: str) -> str:
    ending = path.rpartition("/")[2].rpartition(".")[2].lower()
    return _FAMILY_OF.get(ending, ending)


class Nearness:
    """From 1, for a changed file, down towards 0."""

    def __init__(self, paths: Iterable[str], imported_words: set[str]) -> None:
        self._imported = imported_words
        self._paths = set(paths)
        self._stems = {stem(path) for path in self._paths}
        self._families = {family(path) for path in self._paths}
        self._folders = {path.rpartition("/")[0] for path in self._paths}
        self._ancestors = {path[: slash.start()] for path in self._paths for slash in re.finditer("/", path)}

    def of(self, path: str) -> float:
        if path in self._paths:
            return 1.0
        nearness = self._by_place(path)
        if family(path) not in self._families:
            nearness *= 0.35
        return nearness

    def _by_place(self, path: str) -> float:
        folder, name = path.rpartition("/")[0], stem(path)
        is_named = name in self._stems or not self._imported.isdisjoint((name, name.lower().replace("_", "")))
        if folder in self._folders:
            return 0.8 if is_named else 0.55
        if is_named:
            return 0.65
        is_close = folder in self._ancestors or folder.rpartition("/")[0] in self._ancestors
        return 0.45 if is_close or folder.rpartition("/")[2] in self._imported else 0.35
