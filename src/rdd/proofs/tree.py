"""The files that a proof runs on: a base commit with the frozen change applied, and no secret in them."""

import hashlib
import os
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from rdd.git.names import for_git
from rdd.git.objects import Objects
from rdd.git.repo import Repo, find
from rdd.model.advice import Refusal
from rdd.model.change import SUBMODULE, SYMLINK, FileChange, Version
from rdd.proofs import archive
from rdd.proofs.hiding import Searches, without_repeats
from rdd.secrets.known import KnownSecrets

MOST_FILE_BYTES = 16 * 2**20  # a larger file is left out
MOST_TREE_BYTES = 1024 * 2**20
_EXECUTABLE, _REGULAR = "100755", "100644"


class NoTree(Exception):
    """Its text says why."""


class Entry(NamedTuple):
    mode: str
    data: bytes


Tree = dict[str, Entry]  # by path, as the file system spells it


class Trees:
    """Reads and cleans the base once, for all the runs of a review. Several threads may use it."""

    def __init__(self, repo: Repo, base: str, secrets: KnownSecrets) -> None:
        self._repo, self._base, self._secrets = repo, base, secrets
        self._lock = threading.Lock()
        self._searches = Searches(repo.store_dir)
        self._of_base: Tree | None = None

    def with_change(self, files: list[FileChange], patched: Mapping[str, bytes]) -> Tree:
        with self._lock:
            if self._of_base is None:
                self._of_base = self._cleaned(_of_commit(self._repo, self._base), {})
            tree = dict(self._of_base)
            for before in (file.edit.before for file in files if file.edit.before):
                _remove(tree, before)
            changed = _of_change(self._repo, files)
            for path, data in patched.items():
                _patch(changed, tree, for_git(path), data)
            return tree | self._cleaned(changed, {for_git(file.path): file.paths for file in files})

    def _cleaned(self, tree: Tree, names: Mapping[str, list[str]]) -> Tree:
        files = {
            path: self._searches.cleaned(entry.data, list(dict.fromkeys(names.get(path) or [path])))
            for path, entry in tree.items()
            if entry.mode != SYMLINK
        }
        self._searches.save()
        files |= without_repeats(files, self._secrets)
        return tree | {path: Entry(tree[path].mode, data) for path, data in files.items()}


def packed(tree: Tree, root: str) -> bytes:
    members = []
    for path, (mode, data) in tree.items():
        if mode == SYMLINK:
            members.append(archive.link(f"{root}/{path}", os.fsdecode(data)))
        else:
            members.append(archive.file(f"{root}/{path}", data, mode == _EXECUTABLE))
    return b"".join(members)


def listing(repo: Repo, commit: str) -> list[Version]:
    listed = repo.attempt("ls-tree", "-r", "-z", "--full-tree", commit)
    if listed.returncode:
        raise NoTree(f"This clone does not have the commit {commit[:12]}, which the proof would run on.")
    versions = []
    for row in os.fsdecode(listed.stdout).split("\0")[:-1]:
        about, _, path = row.partition("\t")
        mode, _, oid = about.split()
        versions.append(Version(path, mode, oid))
    return versions


def is_plain_path(path: str) -> bool:
    """Whether it names a place within the tree, and in only one way."""
    return "\0" not in path and all(part not in ("", ".", "..", ".git") for part in path.split("/"))


def _of_commit(repo: Repo, commit: str) -> Tree:
    versions = [version for version in listing(repo, commit) if is_plain_path(version.path)]
    if repo.is_partial:  # asking for an absent object would fetch it
        absent = repo.ask("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", commit, "--")
        absent_oids = set(absent.replace("?", "").split())
        versions = [version for version in versions if version.oid not in absent_oids]
    blobs = _blobs(repo, (version.oid for version in versions if version.mode != SUBMODULE))
    tree: Tree = {}
    for version in versions:
        if version.mode == SUBMODULE:
            tree |= _of_submodule(repo, version.path, version.oid)
        elif version.oid in blobs:
            tree[version.path] = Entry(version.mode, blobs[version.oid])
    return tree


def _of_submodule(repo: Repo, path: str, commit: str) -> Tree:
    """Empty unless it is checked out and has that commit."""
    folder = os.path.join(repo.root, path)
    if os.path.realpath(folder) == folder and os.path.lexists(os.path.join(folder, ".git")):
        with suppress(Refusal, NoTree):
            return {f"{path}/{inner}": entry for inner, entry in _of_commit(find(folder), commit).items()}
    return {}


def _blobs(repo: Repo, oids: Iterable[str]) -> dict[str, bytes]:
    with Objects(repo) as objects:
        infos = [info for info in objects.info(oids).values() if info.size <= MOST_FILE_BYTES]
        if sum(info.size for info in infos) > MOST_TREE_BYTES:
            raise NoTree(f"The repository's files are over the limit of {MOST_TREE_BYTES // 2**20:,} MiB.")
        return objects.raw(infos)


def _of_change(repo: Repo, files: list[FileChange]) -> Tree:
    tree: Tree = {}
    for file in files:
        after, path = file.edit.after, for_git(file.path)
        if not after or not is_plain_path(path):
            continue
        if after.mode == SUBMODULE:
            tree |= _of_submodule(repo, path, after.oid)
        elif (data := _frozen_bytes(repo, file, after.oid)) is not None:
            tree[path] = Entry(after.mode, data)
    return tree


def _frozen_bytes(repo: Repo, file: FileChange, oid: str) -> bytes | None:
    """A change holds a file as a person reads it, which for a binary or a notebook is not its bytes."""
    if _hash(repo, file.new_bytes) == oid:
        return file.new_bytes
    # What is not staged is in no object. The file on disk will do, as long as it is the very one.
    place = os.path.join(repo.root, for_git(file.path))
    if os.path.isfile(place):
        with suppress(OSError), open(place, "rb") as opened:
            data = opened.read(MOST_FILE_BYTES)
            if _hash(repo, data) == oid:
                return data
    return _blobs(repo, [oid]).get(oid)


def _hash(repo: Repo, data: bytes) -> str:
    return hashlib.new(repo.object_format, b"blob %d\0" % len(data) + data).hexdigest()


def _remove(tree: Tree, version: Version) -> None:
    path = for_git(version.path)
    tree.pop(path, None)
    if version.mode == SUBMODULE:
        for inner in [inner for inner in tree if inner.startswith(f"{path}/")]:
            del tree[inner]


def _patch(changed: Tree, unchanged: Tree, path: str, data: bytes) -> None:
    old = changed.get(path) or unchanged.get(path) or Entry(_REGULAR, b"")
    if not is_plain_path(path) or old.mode == SYMLINK:
        raise NoTree(f"{path} is not a file of the tree, so it cannot be replaced.")
    changed[path] = Entry(old.mode, data)
