"""Files kept in refs of their own, outside every branch. This is all that rdd ever writes to git."""

import os
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress

from rdd.git.repo import Repo

_NETWORK_SECONDS = 60
_AUTHOR = ("-c", "user.name=rdd", "-c", "user.email=rdd@localhost")


def tips(repo: Repo, prefix: str) -> list[str]:
    return repo.ask("for-each-ref", "--format=%(objectname)", prefix).split()


def listing(repo: Repo, commit: str) -> dict[str, str]:
    """Each file's path and blob."""
    rows = (
        repo.attempt("ls-tree", "-r", "-z", "--full-tree", commit).stdout.decode(errors="replace").split("\0")
    )
    return {row.partition("\t")[2]: row.split()[2] for row in rows if row.startswith("100644 blob ")}


def usual_remote(repo: Repo) -> str | None:
    remotes = repo.ask("remote").split()
    return "origin" if "origin" in remotes else next(iter(remotes), None)


def fetch(repo: Repo, remote: str, ref: str) -> str | None:
    """The remote's commit for `ref`, now present here; None if it has none or cannot be reached."""
    with suppress(subprocess.TimeoutExpired):
        if listed := repo.attempt("ls-remote", "--", remote, ref, timeout=_NETWORK_SECONDS).stdout.split():
            quietly = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
            repo.attempt("fetch", *quietly, "--", remote, ref, timeout=_NETWORK_SECONDS)
            return repo.ask("rev-parse", "--verify", f"{listed[0].decode()}^{{commit}}") or None
    return None


def add(repo: Repo, ref: str, data: bytes, folders: Iterable[str], theirs: str | None) -> None:
    """File `data` in each of `folders`, and merge in the commit `theirs`. Names are hashes: none collide."""
    blob = repo.git("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()
    ours = repo.ask("rev-parse", "--verify", ref)
    parents = [commit for commit in dict.fromkeys([ours, theirs]) if commit]
    if len(parents) > 1:
        parents = repo.ask("merge-base", "--independent", *parents).split()
    known = {path: oid for commit in parents for path, oid in listing(repo, commit).items()}
    files = known | {f"{folder}/{blob}": blob for folder in folders}
    commit = parents[0] if parents else ""
    if len(parents) != 1 or files != known:
        with tempfile.TemporaryDirectory(prefix="rdd-") as scratch:
            env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            quiet = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.splitIndex=false")
            entries = "".join(f"100644 {oid}\t{path}\0" for path, oid in files.items()).encode()
            repo.git(*quiet, "update-index", "-z", "--index-info", stdin=entries, env=env)
            tree = repo.git(*quiet, "write-tree", env=env).decode().strip()
        lineage = [word for parent in parents for word in ("-p", parent)]
        commit = (
            repo.git(*_AUTHOR, "commit-tree", "--no-gpg-sign", *lineage, "-m", "Share receipts", tree)
            .decode()
            .strip()
        )
    repo.git("-c", f"core.hooksPath={os.devnull}", "update-ref", ref, commit, ours)
