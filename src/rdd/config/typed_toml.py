"""Read a TOML file that a person typed into a struct, or say exactly what is wrong with it."""

import re
import tomllib
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from rdd.support.text import nearest

Shape = TypeVar("Shape")
MOST_BYTES = 1024 * 1024


class Mistake(ValueError):
    """Its text completes the sentence "FILE has a mistake: …"."""


def loads(text: str) -> dict[str, Any]:
    """tomllib's time grows with the square of a dotted key's length, so a long one counts as too deep."""
    if re.search(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){64}""", text):
        raise RecursionError
    return tomllib.loads(text)


def load(data: bytes, shape: type[Shape]) -> Shape:
    """Keys and fixed values match in any letter case. An unknown one is named with the nearest valid one."""
    if len(data) > MOST_BYTES:
        raise Mistake("it is larger than 1 MiB")
    try:
        table = loads(data.decode("utf-8-sig"))
        return msgspec.convert(_tidy(table, inspect.type_info(shape), ""), shape)
    except UnicodeDecodeError:
        raise Mistake("it is not saved as UTF-8") from None
    except RecursionError:
        raise Mistake("it is nested too deeply") from None
    except ValueError as error:
        raise Mistake(str(error).replace("`$.", "`")) from None


def _tidy(value: Any, kind: inspect.Type, where: str) -> Any:
    match kind, value:
        case inspect.Metadata(extra={"or_one": True}), str():
            return _tidy([value], kind.type, where)
        case inspect.Metadata(), _:
            return _tidy(value, kind.type, where)
        case inspect.UnionType(), _:
            for member in kind.types:
                value = _tidy(value, member, where)
        case inspect.StructType(), dict():
            return _tidy_table(value, {field.encode_name: field.type for field in kind.fields}, where)
        case inspect.DictType(), dict():
            return {key: _tidy(item, kind.value_type, f"{where}.{key}") for key, item in value.items()}
        case inspect.CollectionType(), list():
            return [_tidy(item, kind.item_type, f"{where}[{index}]") for index, item in enumerate(value)]
        case inspect.LiteralType(), str():
            valid = [str(option) for option in kind.values]
            if value.strip().lower() not in valid:
                raise Mistake(f"`{where}` cannot be {value!r}; the nearest is {nearest(value, valid)!r}")
            return value.strip().lower()
    return value


def _tidy_table(table: dict[str, Any], fields: dict[str, inspect.Type], where: str) -> dict[str, Any]:
    tidied = {}
    for typed, value in table.items():
        key = typed.lower()
        place = f"{where}.{typed}".lstrip(".")
        if key not in fields:
            raise Mistake(f"`{place}` is not a key; the nearest valid one is `{nearest(key, fields)}`")
        if key in tidied:
            raise Mistake(f"`{place}` is given twice, in different letter case")
        tidied[key] = _tidy(value, fields[key], place)
    return tidied
