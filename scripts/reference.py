"""Write the commands at the end of docs/reference.md, from the command tree. `--check` only compares."""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from rdd.cli import tree

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MARKER = "<!-- `make reference` writes all below. -->\n"
SECTIONS = {"review": "Review", "memory": "Memory", "task": "Task", "config": "Config"}
OTHER_SECTION = "Set-up"


class Argument(NamedTuple):
    name: str
    spelled: str  # with its value
    meaning: str

    @property
    def line(self) -> str:
        return f"- `{self.spelled}`: {self.meaning}\n"


def described(names: tuple[str, ...], options: dict[str, object]) -> Argument:
    value = str(options.get("metavar") or names[0].lstrip("-").upper())
    listed = options.get("choices")
    if isinstance(listed, tuple | list):
        value = "|".join(listed)
    meaning = str(options["help"])
    if options.get("required"):
        meaning += " (required)"
    if not names[0].startswith("-"):
        return Argument(value, value, meaning)
    spelled = ", ".join(names)
    if not str(options.get("action", "")).startswith("store_"):
        spelled += f" {value}"
    return Argument(names[0], spelled, meaning)


def arguments_of(definition: tree.Definition) -> list[Argument]:
    return [described(*argument) for argument in definition.arguments]


def shared_by(definitions: list[tree.Definition]) -> list[Argument]:
    """Where one name has several meanings, only the commonest is shared."""
    uses = Counter(argument for definition in definitions for argument in arguments_of(definition))
    commonest: dict[str, Argument] = {}
    for argument, count in uses.most_common():
        if count > 1:
            commonest.setdefault(argument.name, argument)
    return [argument for argument in uses if argument in commonest.values()]


def entry(definition: tree.Definition, shared: list[Argument]) -> str:
    arguments = arguments_of(definition)
    text = f"- **`rdd {definition.name}`** {definition.summary}"
    names = [f"`{argument.name}`" for argument in arguments if argument in shared]
    if names:
        text += f" Takes {', '.join(names)}."
    own = [f"  {argument.line}" for argument in arguments if argument not in shared]
    return "".join([text, "\n", *own])


def section(title: str, definitions: list[tree.Definition]) -> str:
    shared = shared_by(definitions)
    text = f"\n### {title} commands\n\n" + "".join(entry(definition, shared) for definition in definitions)
    if shared:
        text += "\nShared by several of these:\n\n" + "".join(argument.line for argument in shared)
    return text


def reference() -> str:
    sections = defaultdict(list)
    for group in tree.GROUPS:
        definitions = sorted(tree.definitions(group), key=lambda definition: definition.name)
        sections[SECTIONS.get(group, OTHER_SECTION)] += definitions
    by_hand = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    return by_hand + MARKER + "".join(section(*titled) for titled in sections.items())


if __name__ == "__main__":
    if sys.argv[1:] == ["--check"]:
        sys.exit(reference() != PAGE.read_text(encoding="utf-8"))
    PAGE.write_bytes(reference().encode())
