"""Read any number of objects through one `git cat-file` process."""

import os
import subprocess
from collections.abc import Container, Iterable
from contextlib import suppress
from typing import IO, NamedTuple, Self, cast

from msgspec import Struct

from rdd.git.names import as_text
from rdd.git.repo import Repo, failure
from rdd.model.change import Content
from rdd.model.readable import MOST_FILE_BYTES, MOST_NOTEBOOK_BYTES, is_binary, readable


class Info(NamedTuple):
    oid: str
    size: int


class CommitObject(Struct, frozen=True):
    parents: list[str]  # as it was written, also where a shallow clone lacks them
    message: str


class Objects:
    def __init__(self, repo: Repo, env: dict[str, str] | None = None) -> None:
        self._process = subprocess.Popen(
            ["git", "cat-file", "--batch-command", "--buffer"],
            cwd=repo.root,
            env=repo.environment | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._answers.close()
        with suppress(BrokenPipeError):
            self._requests.close()
        self._process.wait()

    def info(self, names: Iterable[str]) -> dict[str, Info]:
        """Of those `names` (hashes, revisions, `REVISION:PATH`) that exist."""
        asked = [name for name in dict.fromkeys(names) if "\n" not in name]
        self._send("info", asked)
        answers = {name: self._header() for name in asked}
        return {name: info for name, info in answers.items() if info}

    def contents(
        self, infos: Iterable[Info], may_be_large: Container[str] = ()
    ) -> Iterable[tuple[str, Content]]:
        """Each object's hash with its bytes, or with why it is not read. Notebooks `may_be_large`."""
        small = []
        for oid, size in dict(infos).items():
            if size > (MOST_NOTEBOOK_BYTES if oid in may_be_large else MOST_FILE_BYTES):
                yield oid, "too_large"
            else:
                small.append(oid)
        self._send("contents", small)
        for oid in small:
            data = self._body(oid)
            yield oid, "binary" if is_binary(data) else data

    def raw(self, infos: Iterable[Info]) -> dict[str, bytes]:
        """The bytes of each object, whatever they are."""
        oids = list(dict(infos))
        self._send("contents", oids)
        return {oid: self._body(oid) for oid in oids}

    def read(self, name: str) -> Content | None:
        """One file, with UTF-16 and UTF-32 turned into UTF-8. None if `name` names nothing."""
        for _, content in list(self.contents(self.info([name]).values())):
            return readable(content).data if isinstance(content, bytes) else content
        return None

    def commit(self, oid: str) -> CommitObject:
        self._send("contents", [oid])
        headers, _, message = as_text(self._body(oid)).partition("\n\n")
        parents = [line.split()[1] for line in headers.split("\n") if line.startswith("parent ")]
        return CommitObject(parents, message)

    def _body(self, oid: str) -> bytes:
        info = self._header()
        if not info:
            raise failure(f"object {oid} vanished while it was read".encode())
        return self._answers.read(info.size + 1)[:-1]  # git ends each object with a line feed

    def _send(self, verb: str, names: list[str]) -> None:
        # git holds its answers until the flush, so neither pipe can fill up while the other waits.
        self._requests.write(os.fsencode("".join(f"{verb} {name}\n" for name in names) + "flush\n"))
        self._requests.flush()

    def _header(self) -> Info | None:
        words = self._answers.readline().split()
        if not words:
            raise failure(b"an object could not be read; `git fsck` shows which")
        return Info(words[0].decode(), int(words[2])) if words[-1].isdigit() else None
