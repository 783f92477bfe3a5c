"""How rdd was called, so that a command that it prints runs from where the user stands."""

import os
import shutil
import sys
from functools import cached_property

from rdd.model.advice import Again, Command


class Invocation:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.flags = _before_dashes(words)

    @cached_property
    def program(self) -> list[str]:
        launcher = sys.argv[0]
        if os.path.basename(launcher) == "__main__.py":
            return [sys.executable, *["-P"] * sys.flags.safe_path, "-m", "rdd"]
        name = os.path.basename(launcher).removesuffix(".exe")
        on_path = shutil.which(name)
        same = on_path and os.path.realpath(on_path).lower().removesuffix(".exe") == os.path.realpath(
            launcher
        ).lower().removesuffix(".exe")
        return [name if same else launcher]

    def argv(self, command: Command) -> list[str]:
        _, cwd = _take(self.flags, "--cwd")
        if command.program:
            elsewhere = ["-C", cwd] if cwd and command.program == "git" else []
            return [command.program, *elsewhere, *command.words]
        words, literal = _before_dashes(list(command.words)), list(command.words)
        if isinstance(command, Again):
            kept = [word for word in self.flags if word != "--json"]
            for name in ("--cwd", *command.without):
                kept, _ = _take(kept, name)
            cwd = None if "--cwd" in command.without else cwd
            words, literal = kept + words, self.words[len(self.flags) :]
        else:
            literal = literal[len(words) :]
        if cwd and not {"--cwd", "--help"} & {*words}:
            words += [f"--cwd={cwd}"] if cwd.startswith("-") else ["--cwd", cwd]
        return [*self.program, *words, *literal]


def _before_dashes(words: list[str]) -> list[str]:
    return words[: words.index("--")] if "--" in words else words[:]


def _take(words: list[str], name: str) -> tuple[list[str], str | None]:
    """`words` without the flag `name`, and its value: the word after it, unless that is a flag too."""
    kept, value = [], None
    for index, word in enumerate(words):
        if word.startswith(f"{name}="):
            value = word.partition("=")[2]
        elif index and words[index - 1] == name and not word.startswith("--"):
            value = word
        elif word != name:
            kept.append(word)
    return kept, value
