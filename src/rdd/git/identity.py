"""The names of a project: the same in its worktrees and clones, and different in any other project."""

import os
from urllib.parse import unquote

from rdd.git.repo import Repo

_MOST_LOCAL_HOPS = 3  # clones on one disk can name each other as origin


def origin(repo: Repo) -> tuple[str | None, list[str]]:
    """Where the project is hosted, and the git folders on this disk on the way there, our own first."""
    folders = [repo.common_dir]
    for _ in range(_MOST_LOCAL_HOPS):
        url = _remote_url(repo, folders[-1])
        if not url:
            break
        address = _address(url)
        if address:
            return address, folders
        folders.append(_git_folder_at(url, folders[-1]))
    return None, folders


def _remote_url(repo: Repo, git_folder: str) -> str | None:
    """That of `origin`, or else of the first remote."""
    config = os.path.join(git_folder, "config")
    said = repo.ask("config", "--file", config, "--get-regexp", r"^remote\..*\.url$")
    urls = {key: url for key, _, url in (line.partition(" ") for line in said.splitlines())}
    return urls.get("remote.origin.url") or next(iter(urls.values()), None)


def _git_folder_at(url: str, named_in: str) -> str:
    path = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
    path = os.path.realpath(os.path.join(named_in.removesuffix(".git"), path))
    inner = os.path.join(path, ".git")
    return inner if os.path.isdir(inner) else path


def first_commit(repo: Repo, git_folders: list[str]) -> str | None:
    """A shallow clone does not know it, but the clone that it was made from may."""
    for folder in git_folders:
        if not os.path.exists(os.path.join(folder, "shallow")):
            own = repo.git_dir if folder == repo.common_dir else folder
            return repo.ask("--git-dir", own, "rev-list", "--first-parent", "--max-parents=0", "HEAD") or None
    return None


def _address(url: str) -> str | None:
    """host/path, without what differs from clone to clone: protocol, port, user and password."""
    scheme, is_url, rest = url.partition("://")
    host, separator, path = rest.partition("/") if is_url else url.partition(":")
    if scheme == "file" or not separator or "/" in host or len(host) < 2:  # a path, or C:\path
        return None
    host = host.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()
