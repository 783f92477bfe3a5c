"""A reply's form as a JSON schema, for servers that can hold a model to one.

It settles the syntax and nothing else. A model that is forced to give `inspected` and `findings` would
approve what it never understood, so only the marks are required. It has no `$ref`, which some servers refuse,
and is the same for all prompts of a role, because providers cache it with the prompt's start.
"""

from typing import Any

from msgspec import inspect

from rdd.model.job import Role
from rdd.reviewers.replies import SHAPES, VERDICTS

Schema = dict[str, Any]
_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_MARK = {"type": "string", "pattern": "^[0-9a-f]{4}$"}
_LOOK = {"symbol": _TEXT, "word": _TEXT, "text": _TEXT, "path": _TEXT, "from": _NUMBER, "to": _NUMBER}


def json_schema(role: Role) -> Schema:
    answer = _schema(inspect.type_info(SHAPES[role]), role)["properties"]
    properties = {"marks": _list_of(_MARK), "look": _list_of(_object(_LOOK, [])), **answer}
    return _object(properties, ["marks"])


def _schema(kind: inspect.Type, role: Role) -> Schema:
    match kind:
        case inspect.StructType():
            # Of the lenses, only a host remembers its earlier findings, and can judge them.
            fields = [field for field in kind.fields if (role, field.name) != ("lens", "verdicts")]
            properties = {field.name: _schema(field.type, role) for field in fields}
            if "verdict" in properties:
                properties["verdict"] = _one_of(VERDICTS[role])
            return _object(properties, [field.name for field in kind.fields if field.required])
        case inspect.ListType():
            return _list_of(_schema(kind.item_type, role))
        case inspect.Metadata():
            return _schema(kind.type, role)
        case inspect.UnionType():  # a value or None, and the key can be left out instead
            return _schema(next(one for one in kind.types if not isinstance(one, inspect.NoneType)), role)
        case inspect.LiteralType():
            return _one_of(kind.values)
        case inspect.BoolType():
            return {"type": "boolean"}
        case inspect.IntType():
            return _NUMBER
    return _TEXT


def _object(properties: Schema, required: list[str]) -> Schema:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _one_of(words: tuple[object, ...]) -> Schema:
    return {"type": "string", "enum": list(words)}
