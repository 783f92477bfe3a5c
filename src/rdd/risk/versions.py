"""Recognize a chore: a workflow, a container or a manifest in which only versions move."""

import re

from rdd.model.change import FileChange
from rdd.risk import kinds
from rdd.risk.kinds import FileKind
from rdd.risk.reading import read
from rdd.risk.signal import Signal

# At most three parts, so that an IP address is never taken for a version.
_NUMBER = r"v?\d{1,9}+(?:\.(?:\d{1,9}+|x|\*)){0,2}+(?:[-+.]?(?:rc|a|b|alpha|beta|dev|pre)[.\d]{0,9}+)?"
_HASH = r"(?<![0-9a-f])(?:[0-9a-f]{40}|[0-9a-f]{64})(?![0-9a-f])"
_ONE = rf"""["']?(?:[~^<>=]{{1,2}} ?|(?:ubuntu|macos|windows|pypy|go)-?)?(?:{_NUMBER}|latest)["']?"""
_SOME = rf"(?:{_ONE}|\[ ?{_ONE}(?:, ?{_ONE})*+ ?\])"
_NAMES_A_VERSION = (
    r"(?i:(?![\w-]{0,60}(?:tls|ssl|proto|api))[\w-]{0,60}?versions?"
    r"|runs-on|os|go|node(?:_?js)?|python|ruby|rvm|php|java|jdk|rust|toolchain|dotnet|rev)"
)
# In each pattern, the group `kept` says what it is a version of, and the rest is the version.
_IN_CONFIGURATION = (
    rf"""^(?P<kept>[ -]*+uses: ["']?[\w./-]++@)(?:{_HASH}|(?:release/)?{_NUMBER})(?=["']?$)""",
    r"""^(?P<kept>[ \t-]*+(?:FROM (?:--\S++ )?|(?:image|container): ["']?)(?:[\w.:-]++/)*+[\w.-]++)"""
    r"""(?::v?\d[\w.-]*+)?(?:@sha256:\w++)?(?=["']?$| )""",
    r"(?P<kept>\w)(?::v?\d[\w.-]{0,60}+)?@sha256:\w++",
    rf"^(?P<kept>[ \t-]*+(?:(?:ARG|ENV|export|env:) )?{_NAMES_A_VERSION} *+[:=] ?){_SOME}$",
)
_INSTALLS = r"\b(?:install|add|npx|pipx|uvx|npm i)\b"
_OF_A_PACKAGE = rf"""(?P<kept> ["']?@?\w[\w./\[\]-]{{0,200}}+(?:@|[=~>]=))[~^]?{_NUMBER}(?=[\s"']|$)"""
_IN_A_MANIFEST = (
    rf"""(?P<kept>[\s@#]|(?:[=:] ?["']|[=~<>]=)[~^<>=]{{0,2}} ?)(?:{_HASH}|{_NUMBER}(?:-[\w.-]++)?)"""
    r"""(?=[\s"',;#]|$)"""
)
_LIST_OF_VERSIONS = rf"^ *+{_NAMES_A_VERSION}:"
_ITEM = rf"^ *+- {_ONE}"
_KINDS = (kinds.CI, kinds.CONTAINER, kinds.INFRASTRUCTURE, kinds.DEPLOYMENT, kinds.DEPENDENCIES)


def signal(file: FileChange, kind: FileKind) -> Signal | None:
    """None if anything else changed too, such as an action's owner or an image's registry."""
    if kind not in _KINDS or file.hides_a_change:
        return None
    reading = read(file)
    if not reading.added or _without_versions(reading.old.code, kind) != _without_versions(
        reading.new.code, kind
    ):
        return None
    if _hashes(reading.new.code) < _hashes(reading.old.code):
        return None  # a pin gave way to a tag, which its owner can move
    return Signal("version-moved", 0, "only versions changed", "risk", reading.added[0] + 1)


def without_version(line: str) -> str:
    """A manifest's line, which is then the same for every version of one package from one source."""
    return re.sub(_IN_A_MANIFEST, r"\g<kept>", line.strip().rstrip(","))


def _without_versions(code: list[str], kind: FileKind) -> list[str]:
    lines = [line.rstrip() for line in code if line.strip()]
    if kind is kinds.DEPENDENCIES:
        return [re.sub(_IN_A_MANIFEST, r"\g<kept>", line) for line in lines]
    kept: list[str] = []
    for line in lines:
        if kept and re.fullmatch(_ITEM, line) and re.fullmatch(_LIST_OF_VERSIONS, kept[-1]):
            continue
        for pattern in _IN_CONFIGURATION:
            line = re.sub(pattern, r"\g<kept>", line)
        if re.search(_INSTALLS, line):
            line = re.sub(_OF_A_PACKAGE, r"\g<kept>", line)
        kept.append(line)
    return kept


def _hashes(code: list[str]) -> int:
    return len(re.findall(_HASH, "\n".join(code)))
