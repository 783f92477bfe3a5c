"""Where rdd is set up (for a user, in a project, in a clone's hooks), and which files it may touch there."""

import json
import os
import stat
from functools import cached_property
from pathlib import Path

import msgspec

from rdd.agents.interface import InstallScope
from rdd.agents.record import FORMAT, InstallRecord, Versioned
from rdd.git.hooks import hooks_folder, links_checked_out_as_files
from rdd.git.repo import Repo
from rdd.model.advice import Choice, Command, Refusal
from rdd.support.database import newer_format
from rdd.support.folders import config_folder, data_folder

MOST_BYTES = 32 * 1024 * 1024
_MOST_LINKS = 40  # in a row, as in Linux


class InstallTarget:
    """Files are named as the record names them: relative to `root`, so that it can be moved or copied."""

    def __init__(self, scope: InstallScope, root: Path, record_file: Path, repo: Repo | None = None) -> None:
        self.scope = scope
        self.root = root
        self.record_file = record_file
        self.repo = repo

    @classmethod
    def for_user(cls) -> "InstallTarget":
        return cls(InstallScope.USER, Path.home(), Path(data_folder(), "install.json"))

    @classmethod
    def for_project(cls, repo: Repo) -> "InstallTarget":
        return cls(InstallScope.PROJECT, Path(repo.root), Path(repo.root, ".rdd", "install.json"), repo)

    @classmethod
    def for_git_hooks(cls, repo: Repo) -> "InstallTarget":
        return cls(InstallScope.GIT_HOOKS, Path(repo.common_dir), Path(repo.store_dir, "install.json"), repo)

    @property
    def is_project(self) -> bool:
        return self.scope is InstallScope.PROJECT

    @property
    def is_git_hooks(self) -> bool:
        return self.scope is InstallScope.GIT_HOOKS

    @property
    def own_folder(self) -> Path:
        """Where the person keeps their own skills and servers."""
        return self.root / ".rdd" if self.is_project else Path(config_folder())

    @property
    def hooks_folder(self) -> Path:
        assert self.repo
        return Path(hooks_folder(self.repo))

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def shown(self, name: str | Path) -> str:
        path = self.root / name
        if self.repo and path.is_relative_to(self.repo.root):
            return path.relative_to(self.repo.root).as_posix()
        if path.is_relative_to(Path.home()):
            return f"~/{path.relative_to(Path.home()).as_posix()}"
        return str(path)

    def real(self, name: str | Path) -> Path:
        """The file to read or write. Raises ValueError for one that rdd may not touch."""
        path = self.root / name
        if self.is_git_hooks:  # a linked hook is set aside, never followed
            return Path(os.path.realpath(path.parent), path.name)
        real = self._resolved(path)
        if self.is_project:  # anyone who can commit chooses where its links and its record point
            if not real.is_relative_to(self.root) or real == self.root:
                raise ValueError("it leads out of the repository")
            if ".git" in (part.lower() for part in real.relative_to(self.root).parts):
                raise ValueError("it leads into git's own folder")
        if real.parts[-2:] == (".codex", "config.toml"):
            raise ValueError("it leads to Codex's config.toml")
        return real

    def is_link(self, name: str | Path) -> bool:
        path = self.root / name
        return path.is_symlink() or path in self._stand_ins_for_links

    def _resolved(self, path: Path) -> Path:
        """As `realpath`, but it also follows the files that stand for links."""
        for _ in range(_MOST_LINKS):
            path = Path(os.path.realpath(path))
            link = next((part for part in (path, *path.parents) if part in self._stand_ins_for_links), None)
            if not link:
                return path
            path = link.parent / os.fsdecode(link.read_bytes()) / path.relative_to(link)
        raise ValueError("its links lead in a circle")

    @cached_property
    def _stand_ins_for_links(self) -> set[Path]:
        if not self.repo:
            return set()
        return {Path(self.repo.root, path) for path in links_checked_out_as_files(self.repo)}

    def read(self, name: str | Path) -> str | None:
        """Any bytes survive the round trip through this text."""
        path = self.real(name)
        try:
            facts = path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(facts.st_mode):
            raise ValueError("it is not a regular file")
        if facts.st_size > MOST_BYTES:
            raise ValueError("it is larger than 32 MiB")
        return path.read_bytes().decode(errors="surrogateescape")

    def read_source(self, path: Path) -> str | None:
        """A file that the person wrote for rdd to pass on."""
        try:
            if self.is_project and self.real(path) != path:  # it may lead to an untracked secret
                raise ValueError("a project's own files may not be links")
            return self.read(path)
        except ValueError as error:
            raise self.invalid_source(path, str(error)) from None

    def invalid_source(self, path: Path, why: str) -> Refusal:
        return Refusal("setup_source_invalid", f"{self.shown(path)} cannot be used: {why}.", needs="edit")

    def load_record(self, afresh_if_damaged: bool = False) -> InstallRecord:
        text = self.read_source(self.record_file)
        if text is None:
            return InstallRecord()
        try:
            plain = json.loads(text.lstrip("\ufeff"))  # unlike msgspec, it keeps names that are not UTF-8
            if msgspec.convert(plain, Versioned).format > FORMAT:
                raise newer_format(str(self.record_file))
            return msgspec.convert(plain, InstallRecord)
        except (ValueError, RecursionError) as error:
            if afresh_if_damaged:
                return InstallRecord()
            flag = "--component" if self.is_git_hooks else "--scope"
            anew = Command("install", flag, self.scope, "--force", "--yes")
            message = f"{self.shown(self.record_file)}, the record of what rdd set up, is damaged: {error}."
            choices = [Choice("Set up again, with a new record", anew)]
            raise Refusal("setup_record_damaged", message, choices=choices) from None


def every_target(repo: Repo | None) -> list[InstallTarget]:
    if not repo:
        return [InstallTarget.for_user()]
    return [InstallTarget.for_user(), InstallTarget.for_project(repo), InstallTarget.for_git_hooks(repo)]
