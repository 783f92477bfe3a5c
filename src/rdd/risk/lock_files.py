"""Tell a package manager's lock file from a file that is only named like one.

A lock file is summed up and not read, so its name alone must not be enough.
"""

import json
import re
from collections.abc import Iterable, Iterator

from rdd.config import typed_toml
from rdd.model.change import FileChange
from rdd.risk import kinds

_PLAIN_FILE = "100644"
# fmt: off
_JSON = frozenset({
    "package-lock.json", "npm-shrinkwrap.json", "composer.lock", "symfony.lock", "pipfile.lock", "flake.lock",
    "deno.lock", "bun.lock", "packages.lock.json", "packages-lock.json", "package.resolved", "conan.lock",
    "renv.lock", "devbox.lock", "module.bazel.lock", "devcontainer-lock.json",
})
# Many tools load every .json or .yaml file of a folder, so these must hold nothing but their own keys.
_NPM_KEYS = "name version lockfileVersion requires packages dependencies packageIntegrity preserveSymlinks"
_TOP_KEYS = {
    "package-lock.json": _NPM_KEYS,
    "npm-shrinkwrap.json": _NPM_KEYS,
    "packages.lock.json": "version dependencies",
    "packages-lock.json": "dependencies",
    "devcontainer-lock.json": "features",
    "pnpm-lock.yaml": (
        "lockfileVersion settings catalogs overrides packageExtensionsChecksum pnpmfileChecksum time "
        "patchedDependencies ignoredOptionalDependencies neverBuiltDependencies onlyBuiltDependencies "
        "importers packages snapshots specifiers dependencies devDependencies optionalDependencies "
        "dependenciesMeta publishDirectory"),
}
# fmt: on
_TOML = frozenset({"cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "pylock.toml", "gopkg.lock"})

# Formats with no parser here are known by the shape of every line, which ordinary code does not have.
_QUOTED = r"""(?:"[^"`$]*+"|'[^'`$]*+')"""
_WORD = r"""[^\s"'`$;&(){}]++"""
_YAML_KEY = rf"^ *+(?:[-?:] )?(?:{_QUOTED}|[^\s\"'`$;&](?:[^`$;&:]|:(?! |$))*+):"
_YAML_LINE = rf"{_YAML_KEY}(?: [^`$]*+)?|^ *+- [^`$;&]*+|^ ++deprecated: .*+|^---"
_YARN_ITEM = rf"(?:{_QUOTED}|{_WORD})"
_YARN_LINE = rf"^(?:{_YARN_ITEM},? )*+{_YARN_ITEM}:?(?<=:)|^  ++{_YARN_ITEM} {_YARN_ITEM}|{_YAML_LINE}"
_RUBY_LINE = r"^[A-Z][A-Z ]*+|^  ++(?:\w++:(?: \S++)?|[\w.-]++(?: \([^()]*+\))?!?(?: [\w=.,]++)?(?: \(.*\))?)"
_GO_LINE = r"^[\w.~/!+-]++ v[\w.+/-]++ h1:[\w+/=]++"
_GRADLE_LINE = r"^[\w.:+-]++=[\w,.-]*+"
_MIX_LINE = r'^%\{|^\}|^ ++"[\w-]++": \{:(?:hex|git),(?:[\w\s:,.\[\]{}]|"[^"#\\]*+")*+'
_TERRAFORM_LINE = rf"^provider {_QUOTED} \{{|^\}}|^ ++(?:\w++ ++= (?:{_QUOTED}|\[)|{_QUOTED},|\])"
_LINE_SHAPES = {
    "yarn.lock": _YARN_LINE,
    "pnpm-lock.yaml": _YAML_LINE,
    "pubspec.lock": _YAML_LINE,
    "podfile.lock": _YAML_LINE,
    "chart.lock": _YAML_LINE,
    "pixi.lock": _YAML_LINE,
    "buf.lock": _YAML_LINE,
    "gemfile.lock": _RUBY_LINE,
    "go.sum": _GO_LINE,
    "go.work.sum": _GO_LINE,
    "gradle.lockfile": _GRADLE_LINE,
    "mix.lock": _MIX_LINE,
    ".terraform.lock.hcl": _TERRAFORM_LINE,
}


def is_real(file: FileChange) -> bool:
    """A file that was not read is not one: nothing is known of its content."""
    if file.edit.version.mode != _PLAIN_FILE or file.unread:
        return False
    if file.edit.before and not kinds.is_named_as_lock_file(file.edit.before.path):
        return False  # it was something else, which is now gone
    lines = file.new_lines if file.edit.after else file.old_lines
    if any("apiVersion" in line for line in lines):
        return False  # Helm deploys each of a chart's templates, whatever its name
    name = file.path.rpartition("/")[2].lower()
    if name.endswith(".gemfile.lock"):
        name = "gemfile.lock"
    if name in _JSON or name in _TOML:
        return _parses(name, "\n".join(lines))
    if name not in _LINE_SHAPES:
        return False
    has_shape = re.compile(rf"\s*+(?:#(?!!).*+)?|{_LINE_SHAPES[name]}").fullmatch
    return all(map(has_shape, lines)) and _has_only_its_own_keys(name, _top_keys_of_yaml(lines))


def _has_only_its_own_keys(name: str, keys: Iterable[str]) -> bool:
    return name not in _TOP_KEYS or set(keys) <= set(_TOP_KEYS[name].split())


def _top_keys_of_yaml(lines: list[str]) -> Iterator[str]:
    """A document's first key is at its top, even if it is indented."""
    is_first = True
    for line in lines:
        if line == "---":
            is_first = True
        elif line.strip() and not line.lstrip().startswith("#"):
            if is_first or not line.startswith(" "):
                yield line.partition(":")[0]
            is_first = False


def _parses(name: str, text: str) -> bool:
    if name == "bun.lock":
        text = re.sub(r",(?=\s*+[\]}])", "", text)  # it is JSON with trailing commas
    try:
        table = json.loads(text) if name in _JSON else typed_toml.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(table, dict) and not text.startswith("#!") and _has_only_its_own_keys(name, table)
