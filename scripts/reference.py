"""Print docs/reference.md from the command tree. `make reference` writes it, and a test keeps it current."""

import sys

from rdd.cli import tree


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
    text = (
        "# Commands\n\nGenerated from the command tree by `make reference`. Every command also takes\n"
        "`--json`, `--cwd DIR` and `--help` after its last word.\n"
        "[Scripting](scripting.md) has the exit codes and the JSON reply.\n"
    )
    for group in tree.GROUPS:
        for definition in sorted(tree.definitions(group), key=lambda definition: definition.name):
            text += f"\n## `rdd {definition.name}`\n\n{definition.summary}\n"
            if definition.arguments:
                text += "\n| argument | meaning |\n| --- | --- |\n"
                text += "".join(row(*argument) for argument in definition.arguments)
    return text


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
