"""Load tree-sitter's grammars, each from its own wheel and only when a file needs it."""

from __future__ import annotations

import os
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import TYPE_CHECKING

from rdd.syntax.languages import LANGUAGES, Language

if TYPE_CHECKING:
    import tree_sitter

# The package and the function in it, where they are not `tree_sitter_NAME` and `language`.
_IRREGULAR = {
    "csharp": ("tree_sitter_c_sharp", "language"),
    "php": ("tree_sitter_php", "language_php"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
}
_CAPSULE_NAME = b"tree_sitter.Language"  # a capsule borrows its name, so this must stay alive


def parse(text: str, language: Language) -> tree_sitter.Node:
    import tree_sitter

    return tree_sitter.Parser(grammar(language.name)).parse(text.encode(errors="replace")).root_node


@cache
def grammar(name: str) -> tree_sitter.Language:
    """Only the compiled part is loaded: the package around it imports more than a whole gate may."""
    import tree_sitter

    package, function = _home_of(name)
    spec = PathFinder.find_spec(f"{package}._binding", [_folder_of(package)])
    if not spec or not spec.loader:
        raise ImportError(f"{package} has no compiled grammar for this Python")
    binding = module_from_spec(spec)
    spec.loader.exec_module(binding)
    pointer = getattr(binding, function)()
    return tree_sitter.Language(_in_a_capsule(pointer) if isinstance(pointer, int) else pointer)


def _in_a_capsule(address: int) -> object:
    """Solidity's wheel gives a bare address, which tree-sitter has deprecated."""
    import ctypes

    signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    return signature(("PyCapsule_New", ctypes.pythonapi))(address, _CAPSULE_NAME, None)


def tag_query(name: str) -> str:
    """The grammar's own query for definitions and references. Empty where its wheel has none."""
    path = os.path.join(_folder_of(_home_of(name)[0]), "queries", "tags.scm")
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8") as file:
        query = file.read()
    if name in ("typescript", "tsx"):  # theirs has only what they add to JavaScript
        return tag_query("javascript") + query
    return query


def load_all() -> None:
    """Raises ImportError if one is missing, and ValueError if one does not fit tree-sitter's version."""
    import tree_sitter

    for language in LANGUAGES:
        if language.has_grammar:
            tree_sitter.Parser(grammar(language.name))


def _home_of(name: str) -> tuple[str, str]:
    return _IRREGULAR.get(name, (f"tree_sitter_{name}", "language"))


def _folder_of(package: str) -> str:
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise ImportError(f"{package} is not installed")
    return os.path.dirname(spec.origin)
