"""The branches that decide what counts as published."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from rdd.git.names import as_text

USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"
_LAYOUT = "--format=%(refname) %(refname:short) %(objectname) %(symref) %(upstream)"
LIST_REFS = ("for-each-ref", _LAYOUT, _LOCAL, _REMOTE)


class Ref(Struct, frozen=True):
    name: str  # the shortest that git reads as this ref: origin/main, unless a branch or a tag has that name
    oid: str
    remote: str  # its remote's name; empty for a local branch
    branch: str  # its name there: main


class Refs(Struct, frozen=True):
    upstream: Ref | None
    default: Ref | None  # as the remote has it; with no remote, the local one
    on_default: bool
    by_full_name: dict[str, Ref] = {}
    branch: str = ""  # the one that is checked out

    @property
    def local_branches(self) -> list[Ref]:
        return [ref for name, ref in self.by_full_name.items() if name.startswith(_LOCAL)]

    @property
    def remote_branches(self) -> list[Ref]:
        return list(dict.fromkeys(ref for ref in self.by_full_name.values() if ref.remote))

    @property
    def forked_from(self) -> Ref | None:
        """By custom, a fork calls the project that takes its pull requests `upstream`."""
        return self.default_of("upstream")

    def on_remote(self, remote: str, branch: str) -> Ref | None:
        return self.by_full_name.get(f"{_REMOTE}{remote}/{branch}")

    def default_of(self, remote: str) -> Ref | None:
        return _first(self.on_remote(remote, name) for name in ("HEAD", *USUAL_DEFAULTS))


def parse_refs(listing: bytes, branch: str) -> Refs:
    """`listing` is what git says to `LIST_REFS`."""
    known: dict[str, Ref] = {}
    aliases = {}
    tracked = ""
    for row in as_text(listing).split("\n")[:-1]:
        full_name, name, oid, target, upstream = row.split(" ")
        known[full_name] = _ref(full_name, name, oid)
        if target:
            aliases[full_name] = target
        if full_name == _LOCAL + branch:
            tracked = upstream
    known |= {alias: known[target] for alias, target in aliases.items() if target in known}

    refs = Refs(known.get(tracked), None, False, known, branch)
    remotes = ["origin", *sorted({ref.remote for ref in refs.remote_branches})]
    default = _first(map(refs.default_of, remotes))
    default = default or _first(known.get(_LOCAL + name) for name in USUAL_DEFAULTS)
    return replace(refs, default=default, on_default=bool(default and default.branch == branch))


def _ref(full_name: str, name: str, oid: str) -> Ref:
    if full_name.startswith(_LOCAL):
        return Ref(name, oid, "", full_name.removeprefix(_LOCAL))
    remote, _, branch = full_name.removeprefix(_REMOTE).partition("/")
    return Ref(name, oid, remote, branch)


def _first(refs: Iterable[Ref | None]) -> Ref | None:
    return next(filter(None, refs), None)
