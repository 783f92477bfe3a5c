"""The names of the packages that a manifest asks for."""

import ast
import configparser
import json
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from rdd.config import typed_toml
from rdd.syntax.parse import without_comments

INDIRECT = " (indirect)"  # after the name of a Go module that only another one needs
Reader = Callable[[str], Iterable[str]]
_TABLE = (
    r"(?i)(?:.*[-_])?(?:dependencies|requires?|packages)|[a-z]*dependencies|require-dev|dependency-groups"
)


def _requirement(line: str) -> str:
    """The name in `Flask[async] >= 3`, or the address of what has no name."""
    line = re.sub(r"^(?:-e|--editable)[ =]", "", line.strip()).strip()
    if "://" in line.partition("@")[0]:
        return line.partition("#egg=")[2].split("&")[0] or line.split()[0]
    name = re.match(r"[A-Za-z0-9][\w.-]*", line)
    return name[0] if name else ""


def _requirements(text: str) -> Iterable[str]:
    return map(_requirement, text.splitlines())


def _toml(text: str) -> Iterator[str]:
    """pyproject.toml in all its dialects, Pipfile, Cargo.toml and pixi.toml."""
    tables = [("", typed_toml.loads(text))]
    for parent, table in tables:
        for key, value in table.items():
            if _lists_packages(parent, key):
                yield from _entries(value, grouped=bool(re.search("optional|groups", key)) or parent == "pdm")
            elif isinstance(value, dict):
                tables.append((key, value))


def _lists_packages(parent: str, key: str) -> bool:
    if parent == "dynamic":  # it names files, which are read as includes
        return False
    if key == "requires":
        return parent == "build-system"
    if key.endswith("packages") and parent:  # as in tool.setuptools.packages: the project's own code
        return False
    return bool(re.fullmatch(_TABLE, key[-60:]))


def _entries(value: Any, grouped: bool) -> Iterator[str]:
    if isinstance(value, list):
        yield from (_requirement(item) for item in value if isinstance(item, str))
    elif isinstance(value, dict):
        for name, wish in value.items():
            if grouped:
                yield from _entries(wish, grouped=False)
            elif name != "python":
                yield str(wish.get("package", name)) if isinstance(wish, dict) else name


def _setup_py(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.keyword | ast.Assign):
            continue
        name = node.arg if isinstance(node, ast.keyword) else getattr(node.targets[0], "id", "")
        if not re.search(r"(?i)(?<!python_)require|extras|deps", name or ""):
            continue
        lists = node.value.values if isinstance(node.value, ast.Dict) else [node.value]
        items = [getattr(item, "value", None) for one in lists for item in getattr(one, "elts", [])]
        yield from (_requirement(item) for item in items if isinstance(item, str))


def _setup_cfg(text: str) -> Iterator[str]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    for section in parser.sections():
        for key, value in parser.items(section):
            if re.search(r"(?:install|setup|tests|extras)_require", section + key) and not value.startswith(
                "file:"
            ):
                yield from _requirements(value)


def _json(text: str) -> Iterator[str]:
    """package.json and composer.json."""
    for key, value in dict(json.loads(text)).items():
        if re.fullmatch(_TABLE, key[-60:]) and isinstance(value, dict):
            for name, wish in value.items():
                alias = re.match(r"npm:(@?[^@]+)", str(wish))
                yield alias[1] if alias else name


def _go(text: str) -> Iterator[str]:
    for line in text.splitlines():
        match = re.fullmatch(r"(?:require\s++)?(\S++)\s++v\d\S*+\s*+(//.*)?", line.strip())
        if match:
            yield match[1] + (INDIRECT if "indirect" in (match[2] or "") else "")


def _script(ending: str, pattern: str) -> Reader:
    """For a manifest that is a program, in the language of files with that ending."""

    def read(text: str) -> Iterator[str]:
        code = map(str.strip, without_comments(text, ending))
        for match in re.finditer(pattern, "\n".join(code), re.MULTILINE):
            yield ":".join(filter(None, match.groups()))

    return read


def _xml(text: str) -> Iterator[str]:
    from xml.etree import ElementTree

    for element in ElementTree.fromstring(text).iter():
        tag = element.tag.rpartition("}")[2]
        if tag in ("dependency", "plugin"):
            names = (element.findtext(f"{{*}}{part}", "").strip() for part in ("groupId", "artifactId"))
            yield ":".join(filter(None, names))
        elif tag.endswith(("PackageReference", "PackageVersion")) or tag == "package":
            yield element.get("Include") or element.get("id") or ""


def _version_catalog(text: str) -> Iterator[str]:
    for wish in dict(typed_toml.loads(text).get("libraries", {})).values():
        module = wish if isinstance(wish, str) else wish.get("module") or f"{wish['group']}:{wish['name']}"
        yield ":".join(module.split(":")[:2])


def _yaml(text: str) -> Iterator[str]:
    """pubspec.yaml and conda's environment.yml."""
    wanted = False
    for line in text.splitlines():
        entry = re.match(r"(?:  | *+- (?:[\w-]++::)?)(\w[\w.-]*)", line)
        if line[:1].isalpha():
            wanted = line.partition(":")[0].endswith("dependencies")
        elif wanted and entry:
            yield entry[1]


_GRADLE = r"""(?i:implementation|api|only|compile|classpath|kapt|ksp|processor|platform)[( ]{1,3}"""
_GRADLE += r"""(?:group ?[:=] ?)?["']([\w.-]++)(?::|["'], ?name ?[:=] ?["'])([\w.-]++)"""
_MANIFESTS: list[tuple[str, str, Reader]] = [
    ("python", r"pyproject\.toml|pipfile|pixi\.toml", _toml),
    ("python", r"(?:[^/]{0,60}[-_.])?requirements(?:[-_./][^/]{0,60})?\.(?:txt|in)", _requirements),
    ("python", r"setup\.py", _setup_py),
    ("python", r"setup\.cfg", _setup_cfg),
    ("python", r"environment\.ya?ml", _yaml),
    ("npm", r"package\.json", _json),
    ("php", r"composer\.json", _json),
    ("go", r"go\.mod", _go),
    ("rust", r"cargo\.toml", _toml),
    (
        "ruby",
        r"gemfile|gems\.rb|[^/]*\.gemspec",
        _script(".rb", r"""(?:^gem|_dependency)[ (]++["']([\w.-]++)"""),
    ),
    ("jvm", r"pom\.xml", _xml),
    ("jvm", r"[^/]*\.gradle(?:\.kts)?", _script(".gradle", _GRADLE)),
    ("jvm", r"[^/]*\.versions\.toml", _version_catalog),
    ("jvm", r"[^/]*\.sbt", _script(".scala", r'"([\w.-]++)" *+%++ *+"([\w.-]++)" *+%')),
    (".net", r"[^/]*\.(?:cs|fs|vb)proj|directory\.(?:packages|build)\.props|packages\.config", _xml),
    ("dart", r"pubspec\.yaml", _yaml),
    ("elixir", r"mix\.exs", _script(".exs", r'\{:(\w++), *+(?:"[~><=\d]|git|path:)')),
    ("swift", r"package\.swift", _script(".swift", r'url: *+"([^"\n]{1,300})"')),
]
_ANY_MANIFEST = re.compile(f"(?:^|/)(?:{'|'.join(f'({name})' for _, name, _ in _MANIFESTS)})$", re.IGNORECASE)


def is_manifest(path: str) -> bool:
    return bool(_ANY_MANIFEST.search(path))


def declared(path: str, data: bytes) -> set[tuple[str, str]] | None:
    """Each package as (ecosystem, name); None if the file does not parse, or is over 1 MiB."""
    match = _ANY_MANIFEST.search(path)
    assert match and match.lastindex, "only manifests are read"
    if len(data) > typed_toml.MOST_BYTES:
        return None
    ecosystem, _, read = _MANIFESTS[match.lastindex - 1]
    try:
        names = list(read(data.decode("utf-8-sig", "replace"))) if data.strip() else []
    except (ValueError, SyntaxError, TypeError, LookupError, AttributeError, RecursionError, MemoryError):
        return None
    except configparser.Error:
        return None
    return {(ecosystem, _plain(name) if ecosystem == "python" else name.lower()) for name in names if name}


def allows(allowance: Iterable[str] | bool, name: str) -> bool:
    """An allowance may hold `*`, and a version, which is not checked."""
    if isinstance(allowance, bool):
        return allowance
    name = _plain(name.removesuffix(INDIRECT))
    wishes = (_plain(re.split(r"(?<=.)[\s<>=~!^@\[;]", wish.strip())[0]) for wish in allowance)
    return any(fnmatchcase(spelling, wish) for wish in wishes for spelling in (name, name.split(":")[-1]))


def _plain(name: str) -> str:
    return name if "://" in name else re.sub(r"[-_.]+", "-", name).lower()
