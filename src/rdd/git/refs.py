"""The branches that decide what counts as published."""

import os
from typing import NamedTuple

from rdd.git.repo import Repo

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


class Ref(NamedTuple):
    name: str  # as a person writes it: origin/main
    oid: str
    remote: bool


class Refs(NamedTuple):
    upstream: Ref | None
    default: Ref | None  # as the remote has it; with no remote, the local one
    on_default: bool


def read_refs(repo: Repo, branch: str) -> Refs:
    patterns = [f"refs/heads/{name}" for name in (branch, *_USUAL_DEFAULTS) if name] + ["refs/remotes"]
    layout = "--format=%(refname) %(objectname) %(symref) %(upstream)"
    rows = [line.split(" ") for line in os.fsdecode(repo.git("for-each-ref", layout, *patterns)).split("\n")]
    known = {row[0]: row[1:] for row in rows if len(row) == 4}

    def ref(name: str) -> Ref | None:
        if name not in known:
            return None
        oid, target, _ = known[name]
        return Ref((target or name).split("/", 2)[2], oid, name.startswith("refs/remotes/"))

    tracked = known.get(f"refs/heads/{branch}", [""])[-1]
    upstream = ref(tracked)
    if tracked.startswith("refs/heads/") and not upstream and (oid := repo.ask("rev-parse", tracked)):
        upstream = Ref(tracked.split("/", 2)[2], oid, False)
    others = sorted({name.split("/")[2] for name in known if name.startswith("refs/remotes/")})
    remotes = ["origin", *others]
    candidates = [
        f"refs/remotes/{remote}/{name}" for remote in remotes for name in ("HEAD", *_USUAL_DEFAULTS)
    ]
    candidates += [f"refs/heads/{name}" for name in _USUAL_DEFAULTS]
    default = next(filter(None, map(ref, candidates)), None)
    default_name = default and (default.name.partition("/")[2] if default.remote else default.name)
    return Refs(upstream, default, default_name == branch)
