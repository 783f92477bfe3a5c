"""Where rdd is set up (for a user, in a project, in a clone's hooks), and its record of what it wrote."""

import json
import os
import stat
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from rdd.agents.file_regions import SLOT
from rdd.git.hooks import hooks_folder
from rdd.git.repo import Repo
from rdd.model.advice import Choice, Command, Refusal
from rdd.support.database import newer_format
from rdd.support.folders import config_folder, data_folder

FORMAT = 1
MOST_BYTES = 32 * 1024 * 1024
GIT_HOOKS = "git-hooks"


class Choices(Struct, omit_defaults=True):
    agents: dict[str, list[str]] = {}  # each with its components
    moved: dict[str, list[str]] = {}  # the folders of an agent that a variable moved; "" is the usual one
    persona: str = "neutral"  # or a file
    persona_text: str = ""  # of a file that a project cannot name, because it lies outside
    mcp: dict[str, str] = {}  # a name, and its URL or command unless it is known
    git_hooks: bool = False

    def __bool__(self) -> bool:
        return bool(self.agents or self.git_hooks)


class Held(Struct, omit_defaults=True):
    """rdd's share of one file. A slot has two digests only while it is being rewritten."""

    slots: dict[Annotated[str, Meta(pattern=SLOT)], list[str]] = {}
    scaffold: list[Annotated[str, Meta(pattern=r"^\S+( \S+)*\Z")]] = []


class Versioned(Struct):
    format: int = FORMAT


class Record(Versioned):
    choices: Choices = msgspec.field(default_factory=Choices)
    files: dict[str, Held] = {}
    folders: list[str] = []  # that rdd made


class InstallTarget:
    """Files are named as the record names them: relative to `root`, so that it can be moved or copied."""

    def __init__(self, scope: str, repo: Repo | None = None) -> None:
        self.scope, self.repo = scope, repo
        self.own = Path(config_folder())  # the person's own skills and servers
        self.root = Path.home()
        self.record_file = Path(data_folder(), "install.json")
        if repo and scope == "project":
            self.root = Path(repo.root)
            self.own = self.root / ".rdd"
            self.record_file = self.own / "install.json"
        elif repo and scope == GIT_HOOKS:
            self.root = Path(repo.common_dir)
            self.record_file = Path(repo.store_dir, "install.json")

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def shown(self, name: str | Path) -> str:
        path = self.root / name
        if self.repo and self.scope != "user" and path.is_relative_to(self.repo.root):
            return path.relative_to(self.repo.root).as_posix()
        return (
            f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)
        )

    def real(self, name: str | Path) -> Path:
        """The file to read or write. Raises ValueError for one that rdd may not touch."""
        path = self.root / name
        if self.scope == GIT_HOOKS:  # a linked hook is set aside, never followed
            return Path(os.path.realpath(path.parent), path.name)
        real = Path(os.path.realpath(path))
        if self.scope == "project":  # tracked links and the tracked record are anyone's words
            if not real.is_relative_to(self.root) or real == self.root:
                raise ValueError("it leads out of the repository")
            if ".git" in (part.lower() for part in real.relative_to(self.root).parts):
                raise ValueError("it leads into git's own folder")
        if real.parts[-2:] == (".codex", "config.toml"):
            raise ValueError("it leads to Codex's config.toml")
        return real

    def read(self, name: str | Path) -> str | None:
        """Any bytes survive the round trip through this text."""
        try:
            facts = (path := self.real(name)).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(facts.st_mode):
            raise ValueError("it is not a regular file")
        if facts.st_size > MOST_BYTES:
            raise ValueError("it is larger than 32 MiB")
        return path.read_bytes().decode(errors="surrogateescape")

    def source(self, path: Path) -> str | None:
        """A file that the person wrote for rdd to pass on."""
        try:
            if self.scope == "project" and self.real(path) != path:  # it may lead to an untracked secret
                raise ValueError("a project's own files may not be links")
            return self.read(path)
        except ValueError as error:
            raise self.mistake(path, str(error)) from None

    def mistake(self, path: Path, why: str) -> Refusal:
        return Refusal("setup_source_invalid", f"{self.shown(path)} cannot be used: {why}.", needs="edit")

    def load(self, afresh_if_damaged: bool = False) -> Record:
        text = self.source(self.record_file)
        if text is None:
            return Record()
        try:
            plain = json.loads(text.lstrip("\ufeff"))  # unlike msgspec, it keeps names that are not UTF-8
            if msgspec.convert(plain, Versioned).format > FORMAT:
                raise newer_format(str(self.record_file))
            return msgspec.convert(plain, Record)
        except (ValueError, RecursionError) as error:
            if afresh_if_damaged:
                return Record()
            which = ("--component", GIT_HOOKS) if self.scope == GIT_HOOKS else ("--scope", self.scope)
            anew = Choice("Set up again, with a new record", Command("install", *which, "--force", "--yes"))
            message = f"{self.shown(self.record_file)}, the record of what rdd set up, is damaged: {error}."
            raise Refusal("setup_record_damaged", message, choices=[anew]) from None

    @property
    def hooks(self) -> Path:
        assert self.repo
        return Path(hooks_folder(self.repo))


def sites(repo: Repo | None) -> list[InstallTarget]:
    return [
        InstallTarget("user"),
        *([InstallTarget("project", repo), InstallTarget(GIT_HOOKS, repo)] if repo else []),
    ]
