"""Write the commands at the end of docs/reference.md, from the command tree. `--check` only compares."""

import sys
from pathlib import Path

from rdd.cli import tree

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MARKER = "<!-- `make reference` writes all below. -->\n"


def row(names: tuple[str, ...], options: dict[str, object]) -> str:
    listed = options.get("choices")
    takes_value = not str(options.get("action", "")).startswith("store_")
    value = (
        "\\|".join(listed)
        if isinstance(listed, tuple | list)
        else options.get("metavar") or names[0].lstrip("-").upper()
    )
    spelled = f"{', '.join(names)} {value if takes_value else ''}" if names[0].startswith("-") else value
    required = " (required)" if options.get("required") else ""
    return f"| `{str(spelled).strip()}` | {options['help']}{required} |\n"


def reference() -> str:
    text = PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER
    for group in tree.GROUPS:
        for definition in sorted(tree.definitions(group), key=lambda definition: definition.name):
            text += f"\n### `rdd {definition.name}`\n\n{definition.summary}\n"
            if definition.arguments:
                text += "\n| argument | meaning |\n| --- | --- |\n"
                text += "".join(row(*argument) for argument in definition.arguments)
    return text


if __name__ == "__main__":
    if sys.argv[1:] == ["--check"]:
        sys.exit(reference() != PAGE.read_text(encoding="utf-8"))
    PAGE.write_bytes(reference().encode())
