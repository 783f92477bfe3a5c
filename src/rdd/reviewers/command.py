"""`command:PROGRAM ARGS`: any program that reads the prompt on stdin and prints its reply."""

import os
import shlex
from pathlib import Path

from rdd.config.settings import Settings
from rdd.reviewers import failures
from rdd.reviewers.interface import Answer, Request
from rdd.reviewers.program import Launch, NoAnswer, Program
from rdd.support.folders import config_folder
from rdd.support.process import Finished


class Provider(Program):
    def starts_in(self, own: Path) -> Path:
        """Each run gets an empty folder, whatever the others write."""
        return own

    def launch(self, request: Request, own: Path) -> Launch:
        setup = self.setup
        env = {
            "RDD_ROLE": request.role,
            "RDD_LENS": request.lens,
            "RDD_FINDINGS": ",".join(request.finding_ids),
        }
        if setup.model:
            env["RDD_MODEL"] = setup.model
        return Launch(argv_of(setup.name, setup.settings, setup.cwd), env)

    def read(self, done: Finished, own: Path) -> Answer:
        if done.exit_code:
            raise NoAnswer(self._in_the_users_terms(NoAnswer().account(done), own))
        return Answer(done.stdout)

    def _in_the_users_terms(self, said: str, folder: Path) -> str:
        """A path that was not found stays relative, so the program looks for it in its scratch folder."""
        setup = self.setup
        place = os.path.abspath(_place(setup.name, setup.settings, setup.cwd))
        for word in argv_of(setup.name, setup.settings, setup.cwd)[1:]:
            path = word.rpartition("=")[2]
            if not path or os.path.isabs(path) or os.path.exists(os.path.join(place, path)):
                continue
            for scratch in (os.path.realpath(folder), str(folder)):
                for looked_at in (os.path.join(scratch, path), os.path.abspath(os.path.join(scratch, path))):
                    said = said.replace(looked_at, os.path.abspath(os.path.join(place, path)))
        return said


def argv_of(name: str, settings: Settings, cwd: str | None) -> list[str]:
    return _argv(name, _place(name, settings, cwd))


def _place(name: str, settings: Settings, cwd: str | None) -> str:
    """Where its relative paths start."""
    # A default holds in every repository, and must not run whatever one of them keeps at that path.
    is_default = _words(name) in map(_words, settings.named_reviewers)
    return config_folder() if is_default else cwd or "."


def anchored(name: str, place: str) -> str:
    """The same reviewer, spelled so that it runs from any folder."""
    return f"command:{shlex.join(_argv(name, place))}"


def _words(name: str) -> str:
    return name.partition(":")[2].strip()


def _argv(name: str, place: str) -> list[str]:
    lexer = shlex.shlex(_words(name), posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if os.name == "nt" else "\\"
    try:
        program, *arguments = map(os.path.expanduser, lexer)
    except ValueError as error:
        raise failures.missing(_words(name), str(error).lower(), []) from None
    if os.path.dirname(program):  # as in a shell, a bare name is looked for on the PATH only
        program = os.path.abspath(os.path.join(place, program))
    return [program, *(_argument(word, place) for word in arguments)]


def _argument(word: str, place: str) -> str:
    """A path is made absolute. A plain word such as `run` stays, even if a file has that name."""
    flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    has_folder = bool(os.path.dirname(value))
    if not has_folder and "." not in value:
        return word
    path = _found(value, place)
    if path and (has_folder or os.path.isfile(path)):
        return flag + equals + path
    return word


def _found(path: str, place: str) -> str | None:
    if os.path.isabs(path):
        return path
    found = os.path.abspath(os.path.join(place, path))
    return found if os.path.exists(found) else None
