"""A command as a tool: its schema, and its command line. Types and help come from the command tree."""

import json
import os
from collections.abc import Iterable
from typing import Any

from rdd.mcp.offers import Offer
from rdd.model.advice import Refusal

Json = dict[str, Any]
Definition = tuple[tuple[str, ...], Json]  # of one argument, as for argparse's add_argument

_CWD = {"type": "string", "description": "the project's folder, if not the one that the server started in"}
_RESULT = {"type": "string", "description": "the JSON that the prompt asked for"}
_MOST_ARGUMENT_CHARACTERS = 20_000  # Windows takes no longer a command line
_PYTHON_TYPES = {"boolean": (bool,), "integer": (int, str), "string": (str,), "array": (str,)}


class Argument:
    def __init__(self, names: tuple[str, ...], options: Json) -> None:
        self.spelling = names[-1]
        self.is_flag = self.spelling.startswith("-")
        self.name_in_advice = self.spelling.lstrip("-").replace("-", "_")
        self.name: str = options.get("dest", self.name_in_advice)
        self.options = options

    @property
    def is_required(self) -> bool:
        if self.is_flag:
            return bool(self.options.get("required"))
        return self.options.get("nargs") not in ("?", "*")

    @property
    def type(self) -> str:
        if self.options.get("action") == "store_true":
            return "boolean"
        if self.options.get("action") == "append":
            return "array"
        if self.options.get("type") is int or isinstance(self.options.get("default"), int):
            return "integer"
        return "string"

    def schema(self) -> Json:
        description = self.options.get("help", "").replace("; - reads it from stdin", "")
        schema: Json = {"type": self.type, "description": description}
        if self.type == "array":
            schema["items"] = {"type": "string"}
        if self.type == "string" and "choices" in self.options:
            schema["enum"] = list(self.options["choices"])
        return schema

    def flag_words(self, value: object) -> list[str]:
        if isinstance(value, bool):
            return [self.spelling] if value else []
        items = value if isinstance(value, list) else [value]
        return [f"{self.spelling}={item}" for item in items]


class Tool:
    def __init__(self, offer: Offer, definitions: Iterable[Definition]) -> None:
        self.offer = offer
        every = [Argument(names, options) for names, options in definitions]
        self.arguments = [argument for argument in every if argument.name in offer.arguments]
        assert len(self.arguments) == len(offer.arguments), f"{offer.command} lacks an offered argument"

    def schema(self) -> Json:
        properties = {argument.name: argument.schema() for argument in self.arguments}
        required = [argument.name for argument in self.arguments if argument.is_required]
        if self.offer.takes_result:
            properties["result"] = _RESULT
            required.append("result")
        return {"type": "object", "properties": properties | {"cwd": _CWD}, "required": required}

    def checked(self, given: Json) -> Json:
        """A call's arguments without nulls. A refusal names the first that is wrong."""
        given = {name: value for name, value in given.items() if value is not None}
        if isinstance(given.get("result"), dict | list):
            given["result"] = json.dumps(given["result"])
        schema = self.schema()
        for name in schema["required"]:
            if name not in given:
                raise _wrong(f"`{name}` is required.")
        for name, value in given.items():
            if name not in schema["properties"]:
                raise _wrong(f"`{name}` is not an argument. It takes {', '.join(schema['properties'])}.")
            _check_value(name, value, schema["properties"][name]["type"])
        return given

    def words(self, given: Json, folder: str) -> list[str]:
        """The command line of a call. Values stand after `=` or `--`, where none can be a flag."""
        flags = ["--input=-"] if self.offer.takes_result else []
        place = os.path.normpath(os.path.join(folder, given.get("cwd", "")))
        if place != os.getcwd():
            flags.append(f"--cwd={place}")
        positional = []
        for argument in self.arguments:
            if argument.name not in given:
                continue
            if argument.is_flag:
                flags += argument.flag_words(given[argument.name])
            else:
                positional.append(str(given[argument.name]))
        words = [*self.offer.command.split(), *flags, "--json"]
        return [*words, "--", *positional] if positional else words

    def from_advice(self, advised: Json) -> Json | None:
        """The arguments of an `Action` as this tool takes them. None if it does not take them all."""
        known = {argument.name_in_advice: argument for argument in self.arguments}
        arguments = {}
        for name, value in advised.items():
            if name == "input" and self.offer.takes_result:
                continue  # the agent adds it, as `result`
            if name == "cwd":
                arguments[name] = value
            elif name in known:
                arguments[known[name].name] = _as_type(known[name].type, value)
            elif value != []:
                return None
        return {name: value for name, value in arguments.items() if value != []}

    def without(self, given: Json, flags: list[str]) -> Json:
        dropped = {argument.name for argument in self.arguments if argument.spelling in flags}
        if "--cwd" in flags:
            dropped.add("cwd")
        return {name: value for name, value in given.items() if name not in {*dropped, "result"}}


def _as_type(kind: str, value: Any) -> Any:
    if kind == "integer":
        return int(value)
    if kind == "array" and not isinstance(value, list):
        return [value]
    return value


def _check_value(name: str, value: object, kind: str) -> None:
    items = value if kind == "array" and isinstance(value, list) else [value]
    if any(type(item) not in _PYTHON_TYPES[kind] for item in items):
        raise _wrong(f"`{name}` must be of type {kind}.")
    if name == "result":  # it goes by stdin, which takes anything
        return
    # argparse drops a value of two dashes, even after `=`.
    if any("\0" in str(item) or item == "--" for item in items):
        raise _wrong(f"`{name}` can neither hold a NUL character nor be two dashes.")
    if len(str(value)) > _MOST_ARGUMENT_CHARACTERS:
        raise _wrong(f"`{name}` is too long.")


def _wrong(message: str) -> Refusal:
    return Refusal("usage", message, needs="edit")
