"""How rdd was called, so that a command that it prints runs from where the user stands."""

import os
import shutil
import sys
from functools import cached_property

from rdd.model.advice import Again, Command


class Invocation:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.flags, self._literal = _split_at_dashes(words)

    @property
    def wants_json(self) -> bool:
        return "--json" in self.flags

    @cached_property
    def program(self) -> list[str]:
        """The shortest words that start this same copy of rdd."""
        launcher = sys.argv[0]
        if os.path.basename(launcher) == "__main__.py":
            safe_path = ["-P"] if sys.flags.safe_path else []
            return [sys.executable, *safe_path, "-m", "rdd"]
        name = os.path.basename(launcher).removesuffix(".exe")
        on_path = shutil.which(name)
        if on_path and _identity(on_path) == _identity(launcher):
            return [name]
        return [launcher]

    def argv(self, command: Command) -> list[str]:
        _, cwd = _take(self.flags, "--cwd")
        if command.program == "git" and cwd:
            return [command.program, "-C", cwd, *command.words]
        if command.program:
            return [command.program, *command.words]
        words, literal = _split_at_dashes(list(command.words))
        if isinstance(command, Again):
            words, literal = self._flags_without("--cwd", *command.without) + words, self._literal
            if "--cwd" in command.without:
                cwd = None
        if cwd and "--cwd" not in words and "--help" not in words:
            words += [f"--cwd={cwd}"] if cwd.startswith("-") else ["--cwd", cwd]
        return [*self.program, *words, *literal]

    def _flags_without(self, *names: str) -> list[str]:
        kept = [word for word in self.flags if word != "--json"]
        for name in names:
            kept, _ = _take(kept, name)
        return kept


def _identity(program: str) -> str:
    return os.path.realpath(program).lower().removesuffix(".exe")


def _split_at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    """What may hold flags, and the rest from `--` on, in which no word is a flag."""
    at = words.index("--") if "--" in words else len(words)
    return words[:at], words[at:]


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
