"""The project that notes belong to, and the files that they are about."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from rdd.git import identity
from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.support.folders import write_atomically

_MOST_HASHED_BYTES = 16 * 1024 * 1024
_MOST_PARSED_BYTES = 512 * 1024


class Project:
    """A repository, or a plain folder."""

    def __init__(self, repo: Repo | None, cwd: str | None) -> None:
        self.repo = repo
        self.cwd = os.path.realpath(cwd or os.getcwd())
        self.root = os.path.realpath(repo.root) if repo else self.cwd
        self._digests: dict[str, str | None] = {}
        self._code_digests: dict[str, str | None] = {}

    @cached_property
    def names(self) -> list[str]:
        """Notes are read under all of these, and written under the first."""
        if not self.repo:
            return [f"folder:{self.root!a}"]
        address, git_folders = identity.origin(self.repo)
        names = [f"remote:{address!a}"] if address else []
        names += self._earlier_names
        if not any(name.startswith("commit:") for name in names):  # finding it walks through all history
            commit = identity.first_commit(self.repo, git_folders)
            if commit:
                names.append(f"commit:{commit}")
        tops = (os.path.realpath(folder.removesuffix(f"{os.sep}.git")) for folder in git_folders)
        return list(dict.fromkeys([*names, *(f"folder:{top!a}" for top in tops)]))

    @cached_property
    def _earlier_names(self) -> list[str]:
        if self.repo:
            with suppress(OSError), open(_names_file(self.repo), encoding="ascii", errors="replace") as file:
                return [name for name in file.read().splitlines() if name.startswith(("remote:", "commit:"))]
        return []

    def keep_names(self) -> None:
        """So that this clone still finds its notes after a change of remote, or a rewritten history."""
        lasting = [name for name in self.names if not name.startswith("folder:")]
        if self.repo and lasting != self._earlier_names:
            self._earlier_names = lasting
            with suppress(OSError):  # a read-only .git must not cost a note
                write_atomically(_names_file(self.repo), "\n".join(lasting).encode())

    def stamp(self, typed_paths: list[str]) -> dict[str, str]:
        """Each file's path from the project's top, with a stamp of what it holds now."""
        return dict(map(self._stamp, typed_paths))

    def restamp(self, paths: Iterable[str]) -> dict[str, str]:
        """As `stamp`, for paths from the top. Files that are gone drop out."""
        return {path: self._stamp_of(path) for path in paths if self.digest(path)}

    def has_changed(self, path: str, stamp: str) -> bool:
        """Comments and blank lines do not count. The file is parsed only if its bytes differ."""
        of_bytes, _, of_code = stamp.partition(":")
        digest = self.digest(path)
        if digest == of_bytes:
            return False
        return not (digest and of_code and self._code_digest(path) == of_code)

    def _stamp_of(self, path: str) -> str:
        return ":".join(filter(None, [self.digest(path), self._code_digest(path)]))

    def _code_digest(self, path: str) -> str | None:
        if path not in self._code_digests:
            self._code_digests[path] = _hash_of_code(os.path.join(self.root, path))
        return self._code_digests[path]

    def _stamp(self, typed: str) -> tuple[str, str]:
        for start in (self.cwd, self.root):  # notes show their paths from the top, so people type those too
            place = os.path.realpath(os.path.join(start, typed))
            path = place.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")
            if self.digest(path) and path.isprintable():
                return path, self._stamp_of(path)
        raise Refusal("unknown_file", f"{typed} is not a file in {self.root}.", needs="edit")

    def digest(self, path: str) -> str | None:
        """None for what is gone, is no plain file, or lies outside the project."""
        if path not in self._digests:
            self._digests[path] = None
            with suppress(OSError, ValueError):
                place = os.path.realpath(os.path.join(self.root, path))
                if place.startswith(os.path.join(self.root, "")) and os.path.isfile(place):
                    self._digests[path] = _hash(place)
        return self._digests[path]


def _names_file(repo: Repo) -> str:
    return os.path.join(repo.store_dir, "project-names")


def _hash(place: str) -> str:
    import hashlib

    with open(place, "rb") as file:
        start = file.read(_MOST_HASHED_BYTES)
    unread = os.path.getsize(place) - len(start)
    # One clone may check a file out with CRLF and another with LF.
    return hashlib.sha256(start.replace(b"\r\n", b"\n") + b"\0%d" % unread).hexdigest()[:16]


def _hash_of_code(place: str) -> str | None:
    """None for a file whose comments cannot be told from the rest."""
    import hashlib

    from rdd.model.change import lines_of
    from rdd.syntax.file import ParsedFile

    if os.path.getsize(place) > _MOST_PARSED_BYTES:
        return None
    with open(place, encoding="utf-8-sig", errors="backslashreplace") as file:
        parsed = ParsedFile(place.replace(os.sep, "/"), lines_of(file.read()))
    if not parsed.language.marks:
        return None
    code = "\n".join(line.rstrip() for line in parsed.source.code if line.strip())
    return hashlib.sha256(code.encode()).hexdigest()[:16]
