"""The secrets of a review, for the places where no prompt is built: reports, and the output of checks."""

import os
from collections.abc import Iterable, Iterator

from rdd.git.repo import Repo
from rdd.model.change import FileChange
from rdd.model.readable import MOST_FILE_BYTES, readable
from rdd.secrets import OUTPUT, shown
from rdd.secrets.known import File, KnownSecrets


def known_secrets(repo: Repo, base: str, head: str, files: list[FileChange]) -> KnownSecrets:
    """Those that a prompt on this change hides. Nothing is read until they are needed."""

    def likely_files() -> Iterator[File]:
        from rdd.git.frozen_tree import FrozenTree

        return FrozenTree(repo, base, head, files).likely_to_hold_secrets()

    return KnownSecrets(likely_files)


def with_local_secrets(known: KnownSecrets, repo: Repo) -> KnownSecrets:
    """A check or a host can read what no prompt holds: the environment, and a `.env` that git ignores."""
    return known.including(lambda: _local_files(repo))


def secrets_of_worktree(repo: Repo, head: str, uncommitted: Iterable[str]) -> KnownSecrets:
    """For a command that runs on the files as they are, with no frozen change."""
    committed = known_secrets(repo, head or repo.empty_tree, head, [])
    return with_local_secrets(committed.including(lambda: _on_disk(repo, uncommitted)), repo)


def redact_output(output: str, known: KnownSecrets) -> str:
    """What a program printed, or a person wrote. Give it whole, and cut it afterwards."""
    return known.redact(shown(output, OUTPUT))


def _local_files(repo: Repo) -> Iterator[File]:
    from rdd.secrets.files import holds_secrets
    from rdd.secrets.names import is_telling

    for name, value in os.environ.items():
        if (is_telling(name) or "://" in value) and name not in ("PWD", "OLDPWD"):
            yield "environment.properties", f"{name}={value}"
    listed = repo.attempt("ls-files", "-z", "--others", "--directory").stdout
    yield from _on_disk(repo, filter(holds_secrets, _files_among(repo, os.fsdecode(listed).split("\0")[:-1])))


def _on_disk(repo: Repo, paths: Iterable[str]) -> Iterator[File]:
    for path in paths:
        place = os.path.join(repo.root, path)
        if os.path.isfile(place) and os.access(place, os.R_OK):
            with open(place, "rb") as file:
                yield path, readable(file.read(MOST_FILE_BYTES)).text


def _files_among(repo: Repo, paths: list[str]) -> Iterator[str]:
    """Of a folder that git does not track, only those at its top: it may be all of `node_modules`."""
    for path in paths:
        folder = os.path.join(repo.root, path)
        if not path.endswith("/"):
            yield path
        elif os.access(folder, os.R_OK):
            yield from (path + name for name in os.listdir(folder))
