"""A Jupyter notebook as its cells, one after another:

==== notebook, kernel python3
==== code cell
plot(sales)
==== output, not shown: image/png
"""

import codecs
from collections.abc import Iterator
from typing import Any

import msgspec

from rdd import secrets

_MARK = "==== "
_MOST_BEFORE_A_SECRET = 320
_ENCODED_TYPES = ("image/", "audio/", "video/", "application/pdf")  # base64 can look like any token


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str]
    outputs: list[dict[str, Any]] = []
    metadata: Any = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: dict[str, Any] = {}


def cells_of(data: bytes) -> str | None:
    """None if `data` is no notebook of format 4, as when a merge left its markers in it."""
    try:
        notebook = msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=_Notebook)
        return "".join(f"{line}\n" for line in _lines(notebook))
    except (ValueError, RecursionError):
        return None


def _lines(notebook: _Notebook) -> Iterator[str]:
    kernel = notebook.metadata.get("kernelspec")
    yield _heading(f"notebook, kernel {kernel.get('name')}" if isinstance(kernel, dict) else "notebook")
    yield from _lines_with_secrets(notebook.metadata)
    for cell in notebook.cells:
        yield _heading(f"{cell.cell_type} cell")
        source = "".join(cell.source)
        if source:
            yield from map(_unlike_a_heading, source.removesuffix("\n").split("\n"))
        if cell.outputs:
            kinds = sorted({kind for output in cell.outputs for kind in _kinds_of(output)})
            yield _heading(f"output, not shown: {', '.join(kinds)}")
        yield from _lines_with_secrets([cell.outputs, cell.metadata])


def _heading(words: str) -> str:
    return _MARK + " ".join(words.split())


def _unlike_a_heading(line: str) -> str:
    """Or code could pass itself off as a Markdown cell."""
    return f"\\{line}" if line.startswith(_MARK) else line


def _kinds_of(output: dict[str, Any]) -> list[str]:
    data = output.get("data")
    return list(data) if isinstance(data, dict) else [str(output.get("output_type"))]


def _lines_with_secrets(hidden: object) -> Iterator[str]:
    """Of what is not shown, the keys and tokens alone are kept, so that the check for secrets meets them."""
    text = "\n".join(_texts_in(hidden))
    found = [secret for _, secret in secrets.added("", text)]
    if any(secret.certain for secret in found):
        yield _heading("secrets in its output or metadata")
    done = 0
    for secret in found:
        is_key = secret.kind == secrets.PRIVATE_KEY
        if is_key and secret.certain and "PRIVATE KEY" in text[done : secret.start]:
            yield "-----BEGIN PRIVATE KEY-----"  # by which its lines are known
        if secret.certain:
            yield _with_signature(text, secret)
        done = secret.end


def _with_signature(text: str, secret: secrets.Secret) -> str:
    """Some are known only by the address or the name that they follow."""
    value = text[secret.start : secret.end]
    if secret.kind == secrets.PRIVATE_KEY or any(secrets.added("", value)):
        return value
    return text[max(secret.start - _MOST_BEFORE_A_SECRET, 0) : secret.end].split()[-1]


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value.removesuffix("\n")
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not key.startswith(_ENCODED_TYPES):
                yield from _texts_in(item)
