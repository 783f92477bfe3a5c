"""Which tag is the last release. Tags also mark nightly builds, candidates and deployments."""

import re
from typing import NamedTuple

from rdd.git.repo import Repo

_DOTTED = r"(.*?)(?<![\d.])(\d+(?:\.\d+)+)(.*)"  # v1.2.0, s3-client@1.2.0-rc.1
_UNDOTTED = r"(\D*)(\d+(?:[-_]\d+)*)(.*)"  # r42, curl-8_5_0, release-2026-01-31
_FINAL_ENDING = r"(?i)([-.]?(final|release|ga|stable|lts|post\d*))?(\+.*)?"
_SERIES_OF_BUILDS = (
    r"(?i)(^|[-_/])(nightly|canary|snapshot|dev|build|staging|preview|pre|rc|alpha|beta)[-_/]?v?$"
)

_MOVING = r"(?i)latest|stable|edge|tip|next|current|continuous|prod(uction)?|deployed"


class _Tag(NamedTuple):
    name: str
    prefix: str
    version: tuple[int, ...]
    ending: str

    @property
    def series(self) -> str:
        """A repository of several packages has one for each. Projects take up and drop the `v`."""
        return self.prefix.lower().removesuffix("v")

    @property
    def is_release(self) -> bool:
        return bool(re.fullmatch(_FINAL_ENDING, self.ending)) and not re.search(
            _SERIES_OF_BUILDS, self.prefix
        )

    def precedes(self, other: "_Tag") -> bool:
        """`v1.1` does not precede `v1.1.0`: it is the same version, or a tag that moves."""
        width = max(len(self.version), len(other.version))
        ours, theirs = (tag.version + (0,) * (width - len(tag.version)) for tag in (self, other))
        return self.series == other.series and ours < theirs


def last_before(repo: Repo, head: str) -> str:
    """Its name, or empty. Where the tags leave a doubt, it is the older one."""
    earlier = _tags(repo, "--merged", f"{head}^")
    own = _tags(repo, "--points-at", head)
    if not (earlier or own):
        return _last_without_version(repo, head)
    releases = [tag for tag in earlier if tag.is_release]
    own_releases = [tag for tag in own if tag.is_release]
    if own_releases:
        candidates = _leading_to(_of_main_series(own_releases), releases)
    else:
        candidates = _leading_to(own, releases) or _of_main_series(releases) or _of_same_kind(own, earlier)
    highest = {tag.series: tag.name for tag in sorted(candidates, key=lambda tag: tag.version)}
    if len(highest) == 1:
        return next(iter(highest.values()))
    return max(highest.values(), key=lambda name: _commits_since(repo, name, head), default="")


def _last_without_version(repo: Repo, head: str) -> str:
    """For a project that gives its releases names."""
    names = repo.ask("tag", "--no-column", "--merged", f"{head}^").split()
    moving = [name for name in names if re.search(_SERIES_OF_BUILDS, name) or re.fullmatch(_MOVING, name)]
    return repo.ask("describe", "--tags", "--abbrev=0", *(f"--exclude={name}" for name in moving), f"{head}^")


def _tags(repo: Repo, *condition: str) -> list[_Tag]:
    """Those with a version in their name."""
    tags = []
    for name in repo.ask("for-each-ref", "--format=%(refname:lstrip=2)", *condition, "refs/tags").split():
        parts = re.fullmatch(_DOTTED, name) or re.fullmatch(_UNDOTTED, name)
        if parts:
            tags.append(_Tag(name, parts[1], tuple(map(int, re.findall(r"\d+", parts[2]))), parts[3]))
    return tags


def _leading_to(own: list[_Tag], releases: list[_Tag]) -> list[_Tag]:
    return [tag for tag in releases if any(map(tag.precedes, own))]


def _of_main_series(releases: list[_Tag]) -> list[_Tag]:
    """Plain versions, if there are any."""
    for prefix in ("v", ""):
        usual = [tag for tag in releases if tag.prefix == prefix and "." in tag.name]
        if usual:
            return usual
    return releases


def _of_same_kind(own: list[_Tag], earlier: list[_Tag]) -> list[_Tag]:
    """For a project that has made nothing but previews so far."""
    series = {tag.series for tag in own}
    return sorted((tag for tag in earlier if tag.series in series), key=_preview_order)


def _preview_order(tag: _Tag) -> tuple[str, list[int]]:
    return re.sub(r"\d+", "", tag.ending), [int(number) for number in re.findall(r"\d+", tag.ending)]


def _commits_since(repo: Repo, name: str, head: str) -> int:
    return int(repo.git("rev-list", "--count", head, f"^refs/tags/{name}", "--"))
