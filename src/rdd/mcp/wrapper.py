"""A command as a tool: its schema, and its command line. Types and help come from the command tree."""

import json
import os
from typing import Any, Literal

from msgspec import Struct

from rdd.cli import tree
from rdd.model.advice import Refusal

Json = dict[str, Any]
_CWD = {"type": "string", "description": "the project's folder, if not the one that the server started in"}
_RESULT = {"type": "string", "description": "the JSON that the prompt asked for"}
_MOST_ARGUMENT_CHARACTERS = 20_000  # Windows takes no longer a command line


class Tool(Struct):
    command: str
    effect: Literal["reads", "adds", "replaces"]
    description: str
    offered: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()

    @property
    def definition(self) -> tree.Definition:
        definition = tree.resolve(self.command.split())[1]
        assert definition, self.command
        return definition

    def arguments(self) -> dict[str, tuple[str, Json]]:
        """By the name that the agent uses: how the command spells it, and its options."""
        known = {
            options.get("dest", names[-1].lstrip("-").replace("-", "_")): (names[-1], options)
            for names, options in self.definition.arguments
        }
        return {name: known[name] for name in known if name in self.offered}

    def schema(self) -> Json:
        arguments = self.arguments()
        properties = {name: _property(options) for name, (_, options) in arguments.items()}
        required = [
            name
            for name, (spelled, options) in arguments.items()
            if options.get("required") or (spelled[0] != "-" and options.get("nargs") not in ("?", "*"))
        ]
        if "--input=-" in self.fixed:
            properties["result"], required = _RESULT, [*required, "result"]
        return {"type": "object", "properties": properties | {"cwd": _CWD}, "required": required}

    def command_line(self, given: Json, folder: str) -> tuple[list[str], bytes]:
        """The words and the stdin of a call. Values stand after `=` or `--`, where none can be a flag."""
        given = {name: value for name, value in given.items() if value is not None}
        if isinstance(given.get("result"), dict):
            given["result"] = json.dumps(given["result"])
        self._check(given)
        flags, positional = [], []
        if (place := os.path.join(folder, given.get("cwd", ""))) != os.path.join(os.getcwd(), ""):
            flags.append(f"--cwd={os.path.normpath(place)}")
        for name, (spelled, _) in self.arguments().items():
            value = given.get(name, False)
            if spelled[0] != "-":
                positional += [] if value is False else [str(value)]
            elif isinstance(value, bool):
                flags += [spelled] * value
            else:
                flags += [f"{spelled}={item}" for item in (value if isinstance(value, list) else [value])]
        words = [
            *self.command.split(),
            *self.fixed,
            *flags,
            "--json",
            *(["--"] if positional else []),
            *positional,
        ]
        return words, given.get("result", "").encode(errors="replace")

    def _check(self, given: Json) -> None:
        schema = self.schema()
        for name in schema["required"]:
            if name not in given:
                raise _wrong(f"`{name}` is required.")
        for name, value in given.items():
            if name not in schema["properties"]:
                raise _wrong(f"`{name}` is not an argument. It takes {', '.join(schema['properties'])}.")
            kind = schema["properties"][name]["type"]
            items = value if kind == "array" and isinstance(value, list) else [value]
            allowed = {"boolean": (bool,), "integer": (int, str)}.get(kind, (str,))
            if any(type(item) not in allowed for item in items):
                raise _wrong(f"`{name}` must be of type {kind}.")
            # argparse drops a value of two dashes, even after `=`.
            if name != "result" and any("\0" in str(item) or item == "--" for item in items):
                raise _wrong(f"`{name}` can neither hold a NUL character nor be two dashes.")
            if name != "result" and len(str(value)) > _MOST_ARGUMENT_CHARACTERS:
                raise _wrong(f"`{name}` is too long.")


def _property(options: Json) -> Json:
    described = {"description": options.get("help", "").replace("; - reads it from stdin", "")}
    if options.get("action") == "store_true":
        return {"type": "boolean", **described}
    if options.get("action") == "append":
        return {"type": "array", "items": {"type": "string"}, **described}
    is_number = options.get("type") is int or isinstance(options.get("default"), int)
    choices = {"enum": list(options["choices"])} if "choices" in options and not is_number else {}
    return {"type": "integer" if is_number else "string", **choices, **described}


def _wrong(message: str) -> Refusal:
    return Refusal("usage", message, needs="edit")
