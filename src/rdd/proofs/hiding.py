"""Take out of a tree's files whatever a prompt would hide of them."""

import codecs
import hashlib
import json
import os
import re
import subprocess
from pathlib import Path

import rdd.secrets
from rdd.model.readable import Form, is_binary, is_notebook, readable
from rdd.proofs.stand_ins import Span, replaced
from rdd.secrets.files import holds_secrets
from rdd.secrets.known import KnownSecrets
from rdd.secrets.secret import GENERATED
from rdd.support.cache_file import CacheFile
from rdd.support.scratch import scratch_folder

_KEY_STORE_OR_DATABASE = r"(?i)\.(?:p12|pfx|jks|keystore|der|kdbx|gpg|sqlite3?|db|dump)$"
# A compiled module in base64 looks generated, but is code, and stays as a binary file does.
_WEB_ASSEMBLY = r"AGFzbQEAAAA[A-Za-z0-9+/]++"
_MOST_REMEMBERED = 200_000


class Searches:
    """Where the secrets of each file are. Searching a whole tree takes seconds, so the places are kept.

    They are only a cache: they hold no secret, and are dropped when rdd changes.
    """

    def __init__(self, store_dir: str) -> None:
        self._cache = CacheFile(os.path.join(store_dir, "proofs.cache"), dict[bytes, list[Span]])
        self._places = self._cache.load() or {}
        if len(self._places) >= _MOST_REMEMBERED:
            self._places = {}
        self._saved = len(self._places)

    def cleaned(self, data: bytes, paths: list[str]) -> bytes:
        """`paths` are the file's name, and its former name if it was renamed."""
        key = hashlib.sha256("\0".join([*paths, ""]).encode(errors="backslashreplace") + data).digest()[:16]
        if is_binary(data):
            is_secret = any(holds_secrets(path) or re.search(_KEY_STORE_OR_DATABASE, path) for path in paths)
            return b"" if is_secret else data
        if key not in self._places:
            self._places[key] = _search(data, paths)
        return _with_stand_ins(data, self._places[key])

    def save(self) -> None:
        if len(self._places) > self._saved:
            self._cache.save(self._places)
            self._saved = len(self._places)


def without_repeats(files: dict[str, bytes], secrets: KnownSecrets) -> dict[str, bytes]:
    """Those of `files` that still hold a secret of this review, with stand-ins for it."""
    finders = secrets.repeats()
    spellings = {spelling for finder in finders for spelling in finder.spellings}
    present = _present(spellings, b"\n".join(map(_as_utf_8, files.values()))) if spellings else set()
    cleaned = {}
    for path, data in files.items():
        if any(spelling in _as_utf_8(data) for spelling in present):
            text, _, _ = _decoded(data)
            spans = [secret[:2] for finder in finders for secret in finder.find(text)]
            cleaned[path] = _with_stand_ins(data, spans)
    return cleaned


def _present(spellings: set[str], data: bytes) -> set[bytes]:
    """grep looks for all of them in one pass, many times faster than Python can."""
    wanted = {spelling.encode(errors="backslashreplace") for spelling in spellings}
    with scratch_folder() as folder:
        Path(folder, "wanted").write_bytes(b"\n".join(wanted))
        words = ["grep", "-aoFf", os.path.join(folder, "wanted")]
        try:
            done = subprocess.run(words, input=data, capture_output=True, env={"PATH": os.defpath})
        except FileNotFoundError:
            return wanted
    if done.returncode > 1:
        return wanted
    return set(done.stdout.splitlines())


def _search(data: bytes, paths: list[str]) -> list[Span]:
    text, _, _ = _decoded(data)
    modules = [range(*match.span()) for match in re.finditer(_WEB_ASSEMBLY, text)]
    spans = [
        secret[:2]
        for secret in rdd.secrets.places(text, *paths)
        if secret.kind != GENERATED or not any(secret.start in module for module in modules)
    ]
    if is_notebook(paths[-1]):  # in its JSON, the quotes of a cell's code are escaped
        cells = readable(data, paths[-1]).text
        for value in {cells[secret.start : secret.end] for secret in rdd.secrets.places(cells, *paths)}:
            for spelling in (json.dumps(value), json.dumps(value, ensure_ascii=False)):
                spans += [match.span() for match in re.finditer(re.escape(spelling[1:-1]), text)]
    return spans


def _with_stand_ins(data: bytes, spans: list[Span]) -> bytes:
    if not spans:
        return data
    text, encoding, errors = _decoded(data)
    return replaced(text, spans).encode(encoding, errors)


def _decoded(data: bytes) -> tuple[str, str, str]:
    """The text, with the encoding and the error handler that turn it into the same bytes again."""
    encoding, errors = "utf-8", "surrogateescape"
    if wide := _wide_form(data):
        encoding, errors = wide, "replace"
    elif data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    return data.decode(encoding, errors), encoding, errors


def _wide_form(data: bytes) -> Form | None:
    return readable(data[:8000]).converted_from


def _as_utf_8(data: bytes) -> bytes:
    return readable(data).data
