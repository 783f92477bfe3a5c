"""The names of a project: the same in its worktrees and clones, and different in any other project."""

import os
from urllib.parse import unquote

from rdd.git.repo import Repo

_MOST_LOCAL_HOPS = 3  # clones on one disk can name each other as origin


def origin(repo: Repo) -> tuple[str | None, list[str]]:
    """Where the project is hosted, and the git folders on this disk on the way there, our own first."""
    folders = [repo.common_dir]
    for _ in range(_MOST_LOCAL_HOPS):
        config = os.path.join(folders[-1], "config")
        said = repo.ask("config", "--file", config, "--get-regexp", r"^remote\..*\.url$")
        urls = dict(line.partition(" ")[::2] for line in said.splitlines())
        if not (url := urls.get("remote.origin.url") or next(iter(urls.values()), None)):
            break
        if address := _address(url):
            return address, folders
        path = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
        path = os.path.realpath(os.path.join(folders[-1].removesuffix(".git"), path))
        folders.append(inner if os.path.isdir(inner := os.path.join(path, ".git")) else path)
    return None, folders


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
