"""A throwaway copy of the worktree that reaches the installed dependencies.

Only installed packages are linked. All else is copied, so what a build or a test writes stays in the copy.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from rdd.git import worktree
from rdd.git.repo import Repo, outside_git
from rdd.support.scratch import scratch_folder
from rdd.tasks.work import CACHE

_MOST_IGNORED_BYTES = 512 * 1024 * 1024
_MOST_IGNORED_FILES = 30_000
_REBUILT = {".git", ".cache", ".tox", ".nox", ".vite", ".vite-temp", ".tmp", ".gradle", ".next", ".turbo"}
# An installer that ran in the copy would point the user's environment at it.
_NO_WRITES = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "UV_NO_SYNC": "1",
    "PIP_DRY_RUN": "1",
    "npm_config_dry_run": "true",
}


class WorktreeCopy:
    def __init__(self, repo: Repo, root: str) -> None:
        self.source, self.root = os.path.realpath(repo.root), root
        self._links: dict[str, str] = {}  # made last, so that no file is ever written through one

    def relocated(self, text: str) -> str:
        """`text` with the copy's path wherever it has the worktree's."""
        return re.sub(re.escape(self.source) + r"(?![\w.-])", lambda _: self.root, text)

    @property
    def environment(self) -> dict[str, str]:
        environment = {name: self.relocated(value) for name, value in outside_git().items()}
        # Ahead of an editable install, which would lead to the new tests' helpers in the worktree.
        source = os.path.join(self.root, "src")
        src_layout = os.path.isdir(source) and not os.path.exists(os.path.join(source, "__init__.py"))
        search = [environment.get("PYTHONPATH"), source if src_layout else None, self.root]
        return environment | _NO_WRITES | {"PYTHONPATH": os.pathsep.join(filter(None, search))}

    def write(self, path: str, mode: str, data: bytes) -> None:
        if mode == "120000":
            self._links[path] = os.fsdecode(data)
            return
        place = self._make_way(path)
        with open(place, "wb") as file:
            file.write(data)
        os.chmod(place, int(mode[-3:], 8))

    def bring(self, path: str) -> None:
        origin = os.path.join(self.source, path)
        if os.path.islink(origin):
            self._links[path] = os.readlink(origin)
        elif os.path.isfile(origin):
            shutil.copy2(origin, self._make_way(path))
        elif os.path.isdir(origin):  # a submodule
            self.bring_ignored(path)

    def bring_ignored(self, top: str) -> None:
        """Bring what git does not list: packages, build output, local settings. Too much is left out."""
        files, size = [], 0
        for path in self._files_below(top):
            files.append(path)
            size += os.lstat(os.path.join(self.source, path)).st_size
            if size > _MOST_IGNORED_BYTES or len(files) > _MOST_IGNORED_FILES:
                return
        for path in files:
            if not os.path.lexists(os.path.join(self.root, path)):
                self.bring(path)

    def _files_below(self, top: str) -> Iterator[str]:
        """Those to copy. Installed packages that are met on the way are linked instead."""
        waiting = [top]
        for path in waiting:
            origin, name = os.path.join(self.source, path), os.path.basename(path)
            if name in _REBUILT or CACHE.search(name):
                continue
            if os.path.islink(origin) or not os.path.isdir(origin):
                yield path
                continue
            names = os.listdir(origin)
            is_cargo_output = ".rustc_info.json" in names
            is_other_repository = ".git" in names and path != top
            if name == "node_modules":
                self._link_packages(path)
            elif "pyvenv.cfg" in names or "conda-meta" in names:
                self._links[path] = origin
            elif not is_cargo_output and not is_other_repository:
                waiting += [f"{path}/{name}" for name in names]

    def _link_packages(self, folder: str) -> None:
        """One by one, so that caches land in the copy and a workspace's packages lead to the copy."""
        for name in set(os.listdir(os.path.join(self.source, folder))) - _REBUILT:
            path = f"{folder}/{name}"
            origin = os.path.join(self.source, path)
            if os.path.islink(origin) or os.path.isfile(origin):
                self.bring(path)
            elif name.startswith("@"):
                self._link_packages(path)
            else:
                self._links[path] = origin

    def link(self) -> None:
        for path, target in sorted(self._links.items()):
            place, origin = os.path.join(self.root, path), os.path.join(self.source, path)
            behind_link = os.path.realpath(os.path.dirname(place)) != os.path.normpath(os.path.dirname(place))
            if not os.path.lexists(place) and not behind_link:
                if target != origin:  # a link of the user's own: inside the worktree, it leads to the copy
                    target = self.relocated(os.path.normpath(os.path.join(os.path.dirname(origin), target)))
                os.symlink(target, self._make_way(path), target_is_directory=os.path.isdir(origin))

    def _make_way(self, path: str) -> str:
        place = os.path.join(self.root, path)
        os.makedirs(os.path.dirname(place), exist_ok=True)
        return place


@contextmanager
def copy_of_worktree(
    repo: Repo, paths: Iterable[str], instead: Mapping[str, tuple[str, bytes] | None]
) -> Iterator[WorktreeCopy]:
    """A copy of `paths`, with a mode and content for some from `instead`; None leaves one out."""
    with scratch_folder() as folder:
        copy = WorktreeCopy(repo, os.path.join(os.path.realpath(folder), os.path.basename(repo.root)))
        os.makedirs(copy.root)
        for path in paths:
            if path not in instead:
                copy.bring(path)
        for path, version in instead.items():
            if version:
                copy.write(path, *version)
        for path in worktree.ignored(repo):
            if path not in instead and not os.path.lexists(os.path.join(copy.root, path)):
                copy.bring_ignored(path)
        copy.link()
        yield copy
