"""A file of results that can be worked out again. Only the very build that wrote it reads it."""

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from typing import Generic, TypeVar

import msgspec

import rdd
from rdd.support.folders import write_atomically

Value = TypeVar("Value")


class CacheFile(Generic[Value]):
    def __init__(self, path: str, kind: type[Value]) -> None:
        self._path, self._kind = path, kind
        self._build = _this_build()

    def load(self) -> Value | None:
        """None if it is missing, damaged, or from another build."""
        with suppress(OSError, msgspec.DecodeError), open(self._path, "rb") as file:
            checksum, body = file.readline(32), file.read()
            if checksum == self._checksum(body):
                return msgspec.msgpack.decode(body, type=self._kind)
        return None

    def save(self, value: Value) -> None:
        with suppress(OSError, UnicodeEncodeError):  # such as in a read-only repository: no cache, then
            body = msgspec.msgpack.encode(value)
            write_atomically(self._path, self._checksum(body) + body)

    def _checksum(self, body: bytes) -> bytes:
        return b"%x %x\n" % (self._build, zlib.crc32(body))


@cache  # rdd may be upgraded while a review runs
def _this_build() -> int:
    """It changes with rdd's code, with Python, and when a package such as a grammar is installed."""
    packages = os.path.dirname(msgspec.__path__[0])
    marks: list[object] = [sys.version, packages, os.stat(packages).st_mtime_ns]
    folders = list(rdd.__path__)
    for folder in folders:  # the list grows on the way
        for entry in os.scandir(folder):
            if entry.name.endswith(".py"):
                marks.append((entry.path, entry.stat().st_size, entry.stat().st_mtime_ns))
            elif entry.is_dir() and entry.name != "__pycache__":
                folders.append(entry.path)
    return zlib.crc32(ascii(marks).encode())
