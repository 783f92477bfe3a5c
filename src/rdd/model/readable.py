"""A file's bytes in the form that a person reads. Risk, the checks and the prompts all use this form."""

import codecs
import re
from enum import StrEnum

from msgspec import Struct

MOST_FILE_BYTES = 2 * 1024 * 1024
MOST_NOTEBOOK_BYTES = 32 * 1024 * 1024  # with its outputs; its cells must fit MOST_FILE_BYTES
SAMPLE_BYTES = 8000  # how far git looks for a NUL

# All but tab, line feed, form feed and carriage return.
_CONTROL_BYTES = bytes(byte for byte in range(0x20) if byte not in b"\t\n\f\r")
_CONTROL_CHARACTER = r"[\x00-\x08\x0b\x0e-\x1f]|\r(?!\n)"
_LFS_VERSIONS = (b"version https://git-lfs.github.com/spec/", b"version https://hawser.github.com/spec/")
_FIRST_CONTROL_PICTURE = 0x2400  # Unicode has a visible symbol for each control character


class Form(StrEnum):
    PLAIN = "plain"
    UTF_16 = "utf-16"
    UTF_32 = "utf-32"
    NOTEBOOK = "notebook"  # its cells: line numbers are not those of the JSON file
    ESCAPED = "escaped"  # a legacy encoding or control bytes, spelled out


class Readable(Struct, frozen=True):
    """One version of a file. UTF-16, UTF-32 and notebooks are turned into UTF-8; other bytes stay."""

    data: bytes
    converted_from: Form | None = None

    @property
    def form(self) -> Form:
        if self.converted_from:
            return self.converted_from
        if has_control_bytes(self.data) or not _decodes(self.data, "utf-8"):
            return Form.ESCAPED
        return Form.PLAIN

    @property
    def text(self) -> str:
        # Escapes keep two different Latin-1 bytes different.
        text = self.data.decode("utf-8-sig", "backslashreplace")
        if self.data and not text:
            return " "  # a byte order mark alone, which git counts as one line
        if has_control_bytes(self.data):
            return re.sub(_CONTROL_CHARACTER, lambda match: chr(_FIRST_CONTROL_PICTURE + ord(match[0])), text)
        return text


def readable(data: bytes, path: str = "") -> Readable:
    if is_notebook(path):
        from rdd.model.notebook import cells_of

        cells = cells_of(data)
        if cells is not None:
            return Readable(cells.encode(), Form.NOTEBOOK)
    encoding = _wide_encoding(data)
    if encoding:
        return Readable(data.decode(encoding, "backslashreplace").encode(), encoding)
    return Readable(data)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def is_lfs_pointer(data: bytes) -> bool:
    """All that git has of a file in Git LFS. What runs is the file that it stands for."""
    return len(data) < 1024 and data.startswith(_LFS_VERSIONS) and b"\noid sha256:" in data


def is_binary(data: bytes) -> bool:
    """git's own test, whatever .gitattributes says, but for wide text and text with a stray NUL."""
    sample = data[:SAMPLE_BYTES]
    if b"\0" not in sample:
        return False
    encoding = _wide_encoding(sample)
    if encoding:
        return not _decodes(sample, encoding, is_whole=False)
    control_bytes = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    return control_bytes > len(sample) / 10 or not _decodes(sample, "utf-8", is_whole=False)


def has_control_bytes(data: bytes) -> bool:
    has_lone_return = b"\r" in data and data.count(b"\r") != data.count(b"\r\n")
    return has_lone_return or len(data.translate(None, _CONTROL_BYTES)) != len(data)


def _wide_encoding(data: bytes) -> Form | None:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return Form.UTF_32
    # With no NUL, not even in a line end, it is narrow text behind two stray bytes: a shell would run it.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in data[:SAMPLE_BYTES]:
        return Form.UTF_16
    return None


def _decodes(data: bytes, encoding: str, is_whole: bool = True) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(data, final=is_whole)
    except UnicodeError:
        return False
    return True
