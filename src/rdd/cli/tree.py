"""The command tree. It feeds the parser, the help, the reference and the message audit.

argparse builds one parser, for the command that runs; importing click alone costs half of Python's start.
"""

import argparse
import os
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from rdd.git.repo import Repo, find, find_if_any
from rdd.model.advice import Again, Command, Refusal
from rdd.model.reply import Reply
from rdd.support.text import nearest

# First word: the module under rdd.cli that defines its commands, and a summary.
GROUPS = {
    "review": ("review", "Review a change in proportion to its risk"),
    "init": ("init", "Write a review policy that fits this repository"),
    "install": ("agents", "Set up your coding agents"),
    "sync": ("agents", "Bring what was installed up to date"),
    "uninstall": ("agents", "Take back what was installed"),
    "restore": ("agents", "List the set-up's backups, or put one back"),
    "doctor": ("doctor", "Try each part, and name a fix"),
    "upgrade": ("upgrade", "Update rdd itself, then sync"),
    "memory": ("memory", "Notes that all your agents share"),
    "task": ("task", "Make a plan binding on an agent"),
    "config": ("config", "Your own defaults"),
    "mcp": ("mcp", "Serve memory, review and tasks to an agent over stdio"),
    "hook": ("hook", "What the agents' hooks call"),
}
# Commands whose module is not their group's, so that the everyday ones need not import it.
ELSEWHERE: dict[str, str] = {
    "review backtest": "backtest",
    "review validate": "gates",
    "review share": "share",
    "review publish": "publish",
    "review mode": "mode",
    "review prove": "prove",
    **dict.fromkeys(("review log", "review show"), "history"),
    **dict.fromkeys(("review context", "review submit", "review finalize"), "host"),
    **dict.fromkeys(("review dismiss", "review authorize", "review abandon", "review repair"), "ways_out"),
}


class Call(argparse.Namespace):
    """The parsed flags of one command, and where it runs."""

    json: bool
    cwd: str | None

    @cached_property
    def repo(self) -> Repo:
        return self.repo_if_any or find(self.cwd)

    @cached_property
    def repo_if_any(self) -> Repo | None:
        return find_if_any(self.cwd)


Handler = Callable[[Call], Reply]
Argument = tuple[tuple[str, ...], dict[str, Any]]


class Definition(NamedTuple):
    name: str
    handler: Handler
    arguments: tuple[Argument, ...]

    @property
    def summary(self) -> str:
        return (self.handler.__doc__ or "").partition("\n")[0]

    @property
    def takes_bare_words(self) -> bool:
        return any(not names[0].startswith("-") for names, _ in self.arguments)

    @property
    def takes_a_scope(self) -> bool:
        return any("--range" in names for names, _ in self.arguments)


_defined: dict[str, Definition] = {}


def arg(*names: str, **options: Any) -> Argument:
    """As for argparse's add_argument. A value from a fixed list matches in any letter case."""
    if "choices" in options:
        options.setdefault("type", str.lower)
    return names, options


def flag(name: str, help: str) -> Argument:
    return arg(name, action="store_true", help=help)


class TypedPath(str):
    """The argument type of a file or folder. `parse` makes it absolute; `-` stays, for stdin or stdout.

    A relative path starts at --cwd if that is given, as with `git -C`, and at the shell's folder if not.
    """

    def resolved(self, cwd: str | None) -> str:
        if self in ("", "-"):
            return str(self)
        # Joined, not tidied: `link/..` must lead where it does in the shell.
        return os.path.join(os.getcwd(), cwd or "", os.path.expanduser(str(self)))


def command(name: str, *arguments: Argument) -> Callable[[Handler], Handler]:
    """Define `rdd NAME`. The handler's docstring is its help."""

    def define(handler: Handler) -> Handler:
        _defined[name] = Definition(name, handler, arguments)
        return handler

    return define


def definitions(group: str) -> list[Definition]:
    """All commands that start with the words `group`."""
    first = group.partition(" ")[0]
    elsewhere = [module for name, module in ELSEWHERE.items() if name.split()[0] == first]
    for module in (GROUPS[first][0], *elsewhere):
        import_module(f"rdd.cli.{module}")
    return [found for name, found in _defined.items() if f"{name} ".startswith(f"{group} ")]


def resolve(words: list[str]) -> tuple[str, Definition | None]:
    """The command or group that `words` start with. A group that is no command has no definition."""
    if words[0] not in GROUPS:
        raise _unknown([], words, list(GROUPS))
    import_module(f"rdd.cli.{ELSEWHERE.get(' '.join(words[:2]), GROUPS[words[0]][0])}")
    name = words[0]
    for word in words[1:]:
        if not any(f"{known} ".startswith(f"{name} {word} ") for known in _defined):
            break
        name += f" {word}"
    taken = len(name.split())
    found = _defined.get(name)
    is_bare_word_next = len(words) > taken and not words[taken].startswith("-")
    if is_bare_word_next and not (found and found.takes_bare_words):
        if found:
            _refuse_bare_scope(found, words[taken:])
        below = [known.name.split()[taken] for known in definitions(name) if known.name != name]
        raise _unknown(words[:taken], words[taken:], below)
    return name, found


def _refuse_bare_scope(definition: Definition, words: list[str]) -> None:
    """A revision, a range or a path that lacks its flag gets the command that has it."""
    if not definition.takes_a_scope:
        return
    from rdd.cli.bare_words import with_their_flags

    try:
        call, bare = parser_for(definition).parse_known_args(words, Call())
    except Refusal:
        return  # more is wrong with these words
    if call.cwd is None or os.path.isdir(call.cwd):
        refusal = with_their_flags(call, definition.name, words, bare)
        if refusal:
            raise refusal


def _unknown(known: list[str], rest: list[str], valid: list[str]) -> Refusal:
    of_group = f" of rdd {' '.join(known)}" if known else ""
    message = f"{rest[0]!r} is not a command{of_group}."
    close = nearest(rest[0], valid, cutoff=0.7)
    if close:
        message += f" The nearest is {close!r}."
    elif rest[0].startswith("-"):
        message += " Flags go after the command's last word."
    return wrong_usage(message, Command(*known, "--help"))


def wrong_usage(message: str, way_out: Command) -> Refusal:
    return Refusal("usage", message, next=way_out, exit_code=2)


def conflicting_flags(kept: str, dropped: str, why: str) -> Refusal:
    message = f"{kept} and {dropped} cannot go together: {why}."
    return Refusal("conflicting_flags", message, next=Again(without=(dropped.split()[0],)), exit_code=2)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise wrong_usage(f"{self.prog}: {message}.", Command(*self.prog.split()[1:], "--help"))


def parser_for(definition: Definition) -> argparse.ArgumentParser:
    parser = _Parser(
        f"rdd {definition.name}", description=definition.handler.__doc__, add_help=False, allow_abbrev=False
    )
    for names, options in definition.arguments:
        parser.add_argument(*names, **options)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--cwd", metavar="DIR", help="work as if started in DIR")
    return parser


def parse(definition: Definition, words: list[str]) -> Call:
    parser, after_name = parser_for(definition), words[len(definition.name.split()) :]
    call, left_over = parser.parse_known_args(after_name, Call())
    if left_over:
        _refuse_bare_scope(definition, after_name)
        parser.error(f"unrecognized arguments: {' '.join(left_over)}")
    if call.cwd is not None and not os.path.isdir(call.cwd):
        raise wrong_usage(f"--cwd {call.cwd} is not a folder.", Again(without=("--cwd",)))
    for name, value in vars(call).items():
        setattr(call, name, _with_paths_resolved(value, call.cwd))
    return call


def _with_paths_resolved(value: object, cwd: str | None) -> object:
    if isinstance(value, list):
        return [_with_paths_resolved(item, cwd) for item in value]
    return value.resolved(cwd) if isinstance(value, TypedPath) else value
