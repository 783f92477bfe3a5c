"""Questions that the configurator has for git."""

import os
import tempfile

from rdd.git.repo import Repo, failure, outside_git
from rdd.support import process


def hooks_folder(repo: Repo) -> str:
    """Where git looks for hooks, which `core.hooksPath` can move."""
    # As the config files have it. Gemini CLI empties core.hooksPath through its shell's environment.
    without_overrides = {"GIT_CONFIG_COUNT": "0"}
    answer = repo.git("rev-parse", "--path-format=absolute", "--git-path", "hooks", env=without_overrides)
    return os.path.realpath(os.fsdecode(answer).removesuffix("\n"))


def remote_commit(url: str, revision: str) -> str | None:
    """The commit that a branch, a tag or HEAD names at `url`. None if `revision` is none of these."""
    names = [f"refs/tags/{revision}^{{}}", f"refs/tags/{revision}", f"refs/heads/{revision}", revision]
    with tempfile.TemporaryDirectory() as nowhere:  # so that no repository's settings apply
        environment = outside_git() | {"GIT_TERMINAL_PROMPT": "0"}
        done = process.run(["git", "ls-remote", "--", url, *names], cwd=nowhere, env=environment, timeout=60)
    if done.exit_code:
        raise failure(done.stderr.encode())
    commits = {name: commit for commit, name in map(str.split, done.stdout.splitlines())}
    return next((commits[name] for name in names if name in commits), None)


def links_checked_out_as_files(repo: Repo) -> list[str]:
    """Where it cannot make a link, as often on Windows, git writes a file that holds the link's target."""
    if repo.ask("config", "--type=bool", "core.symlinks") != "false":
        return []
    rows = os.fsdecode(repo.git("ls-files", "--stage", "-z")).split("\0")
    paths = [row.partition("\t")[2] for row in rows if row.startswith("120000 ")]
    places = {path: os.path.join(repo.root, path) for path in paths}
    return [path for path, place in places.items() if os.path.isfile(place) and not os.path.islink(place)]
