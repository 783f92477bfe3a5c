"""The language versions that a project declares. What a line of code means can turn on them."""

import posixpath
import re
from collections.abc import Iterable

from rdd.context.relevance import family
from rdd.context.tree import Tree, shown_files

_MOST_LINES, _MOST_LINE = 6, 120
_GRADLE = r"(?:source|target)Compatibility|JavaLanguageVersion\.of|jvmToolchain"
# By a source file's ending: each manifest, and how a line that gives a version looks in it.
_MANIFESTS = {
    "go": {"go.mod": r"^(?:go|toolchain) "},
    "py": {
        "pyproject.toml": r"^(?:requires-python|python) ?=",
        "setup.cfg": r"^python_requires",
        "setup.py": r"^\s*python_requires",
        ".python-version": r"^\d",
    },
    "js": {
        "package.json": r'"(?:node|typescript|react|vue|svelte)": ?"[^.]|"type": ?"module"',
        ".nvmrc": r"^v?\d",
    },
    "rs": {"Cargo.toml": r"^(?:edition|rust-version) ?="},
    "java": {
        "pom.xml": r"<(?:maven\.compiler\.(?:release|source)|(?:java|kotlin)\.version|release|source)>\d",
        "build.gradle": _GRADLE,
        "build.gradle.kts": _GRADLE,
        "build.sbt": r"scalaVersion :=",
    },
    "c": {
        "CMakeLists.txt": r"CMAKE_C(?:XX)?_STANDARD +\d|\bc(?:xx)?_std_\d",
        "meson.build": r"\bc(?:pp)?_std=",
    },
    "php": {"composer.json": r'"php": ?"'},
    "rb": {".ruby-version": r"\d", "Gemfile": r"^ruby "},
    "cs": {
        "Directory.Build.props": r"<(?:LangVersion|TargetFrameworks?|Nullable)>",
        "global.json": '"version"',
    },
    "swift": {"Package.swift": r"swift-tools-version"},
    "dart": {"pubspec.yaml": r"^\s+sdk: \W*\d"},
    "ex": {"mix.exs": r"^\s*elixir: "},
}
_BY_FAMILY = {family(f"a.{ending}"): manifests for ending, manifests in _MANIFESTS.items()}


def declared_versions(paths: Iterable[str], tree: Tree) -> str:
    """From the manifests in the folders above those files, the nearest first."""
    patterns: dict[str, str] = {}
    for path in paths:
        for name, pattern in _BY_FAMILY.get(family(path), {}).items():
            folders = [path[: slash.end()] for slash in re.finditer("/", path)]
            patterns |= {posixpath.join(folder, name): pattern for folder in ("", *folders)}
    found: dict[str, str] = {}
    for path, lines in shown_files(tree, sorted(patterns, key=lambda path: (-path.count("/"), path))):
        for line in lines:
            if len(line) <= _MOST_LINE and re.search(patterns[path], line):
                found.setdefault(line.strip(), path)
    return "\n".join(f"{path}: {line}" for line, path in list(found.items())[:_MOST_LINES])
