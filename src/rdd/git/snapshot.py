"""Compare trees, the index and the working tree without writing to the repository.

Whatever git has to write goes to a scratch index and a scratch object folder.
"""

import os
import shutil
import stat
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property, reduce
from typing import Self

from rdd.git.names import as_text, for_git
from rdd.git.objects import Info, Objects
from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.model.change import SUBMODULE, Content, Edit, FileChange, Version
from rdd.model.readable import MOST_FILE_BYTES, SAMPLE_BYTES, is_binary, is_notebook
from rdd.support.scratch import scratch_folder

MOST_FILES = 50_000
MOST_TEXT_BYTES = 256 * 1024 * 1024
_SCRATCH_SETTINGS = (
    f"core.hooksPath={os.devnull}",  # writing any index fires a hook, which may be a tracked file
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.looseCompression=0",
    "core.fsync=none",
    "user.name=rdd",
    "user.email=rdd@localhost",
)
_INTO_ONE_PACK = ("-c", "core.bigFileThreshold=0", "-c", "pack.compression=0")  # a file for each is slow
_MOST_LOOSE = 20
_RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--find-renames", "-l1000", "--ignore-submodules=none")


class Snapshot:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.contents: dict[str, Content] = {}
        self._cleanup = ExitStack()
        self._folder = self._cleanup.enter_context(scratch_folder())
        objects = os.path.join(self._folder, "objects")
        os.makedirs(os.path.join(objects, "info"))
        with open(os.path.join(objects, "info", "alternates"), "wb") as alternates:
            alternates.write(os.fsencode(os.path.join(repo.common_dir, "objects")))
        self.env = {"GIT_OBJECT_DIRECTORY": objects}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def objects(self) -> Objects:
        return self._cleanup.enter_context(Objects(self.repo, self._reading_env()))

    def start_reading(self) -> Objects:
        """Its process then gets ready while others run."""
        return self.objects

    def _reading_env(self) -> dict[str, str]:
        """A partial clone must keep what git fetches for us, or each run would fetch it again."""
        if not self.repo.is_partial:
            return self.env
        env = dict(self.env)
        scratch = [env.pop("GIT_OBJECT_DIRECTORY"), env.get("GIT_ALTERNATE_OBJECT_DIRECTORIES", "")]
        return env | {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(filter(None, scratch))}

    def borrow(self, other: "Snapshot") -> None:
        """See the objects that exist only in `other`."""
        self.env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = other.env["GIT_OBJECT_DIRECTORY"]

    def git(self, *words: str, stdin: bytes = b"") -> bytes:
        settings = [word for setting in _SCRATCH_SETTINGS for word in ("-c", setting)]
        return self.repo.git(*settings, *words, stdin=stdin, env=self.env)

    def stage(self, paths: list[bytes]) -> None:
        """Add `paths` as they are in the working tree to a copy of the index, as `git add` would."""
        paths = [path for path in paths if not _is_device_or_pipe(self._on_disk(path))]
        if not paths:
            return
        self._refuse_if_oversized(paths)
        index = os.path.join(self._folder, "index")
        if os.path.exists(self.repo.index):
            shutil.copy2(self.repo.index, index)  # git trusts file times only if older than the index's
        self.env["GIT_INDEX_FILE"] = index
        # git will not look behind a link that took a folder's place; --replace drops what was there.
        links = tuple(path + b"/" for path in paths if os.path.islink(self._on_disk(path)))
        listed = b"".join(path + b"\0" for path in paths if not path.startswith(links))
        packed = _INTO_ONE_PACK if len(paths) > _MOST_LOOSE else ()
        self.git(*packed, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)

    def edits(self, base: str, tip: str | None = None) -> list[Edit]:
        """From the tree `base` to the tree `tip`; with no tip, to the index and what `stage` added."""
        if tip:
            compare = ("diff-tree", "-r", base, tip)
        else:
            compare = ("diff-index", "--cached", "--ita-invisible-in-index", base)
        if self.repo.is_partial:
            # To count lines git needs every file, and it asks the remote for all of them at once.
            self.repo.attempt(*compare, "--shortstat", "--", env=self._reading_env())
        return parse_raw_diff(self.git(*compare, *_RAW_DIFF, "--"))

    def tree(self, tip: str | None) -> str:
        """The hash of all the files of the commit `tip`; with none, of the index and what `stage` added."""
        if tip:
            return self.objects.info([f"{tip}^{{tree}}"])[f"{tip}^{{tree}}"].oid
        self._use_own_index()  # git notes the trees in it
        return self.git("write-tree", "--missing-ok").decode().strip()

    def tree_after(self, base: str, edits: list[Edit]) -> str:
        """The hash of the tree that `edits` make of the commit `base`. Empty if that is gone."""
        gone = [
            f"0 {'0' * len(edit.before.oid)}\t{for_git(edit.before.path)}\0" for edit in edits if edit.before
        ]
        new = [f"{edit.after.mode} {edit.after.oid}\t{for_git(edit.path)}\0" for edit in edits if edit.after]
        self._use_own_index()
        try:
            self.git("read-tree", base)
            self.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join([*gone, *new])))
            return self.tree(None)
        except Refusal:
            return ""

    def _use_own_index(self) -> None:
        index = os.path.join(self._folder, "index")
        if self.env.get("GIT_INDEX_FILE") != index and os.path.exists(self.repo.index):
            shutil.copy2(self.repo.index, index)
        self.env["GIT_INDEX_FILE"] = index

    def load(self, edits: list[Edit]) -> list[FileChange]:
        if len(edits) > MOST_FILES:
            raise _too_many(edit.path for edit in edits)
        versions = [version for edit in edits for version in (edit.before, edit.after) if version]
        self.contents |= {version.oid: "submodule" for version in versions if version.mode == SUBMODULE}
        wanted = {version.oid for version in versions if version.oid not in self.contents}
        if wanted:
            notebooks = {version.oid for version in versions if is_notebook(version.path)}
            self._keep(self.objects.contents(self._find(wanted), notebooks), edits)
        return [FileChange(edit, self.contents) for edit in edits]

    def _find(self, oids: set[str]) -> Iterable[Info]:
        found = self.objects.info(oids)
        missing = oids - found.keys()
        if missing:
            message = f"git lacks object {min(missing)}, which this change needs. Fetch or restore it."
            raise Refusal("git_failed", message, needs="world")
        return found.values()

    def _keep(self, contents: Iterable[tuple[str, Content]], edits: list[Edit]) -> None:
        """Stop at the limit, before all of an oversized change is in memory."""
        paths = {edit.version.oid: edit.path for edit in edits}
        sizes: Counter[str] = Counter()
        total = 0
        for oid, content in contents:
            self.contents[oid] = content
            if isinstance(content, bytes) and oid in paths:
                sizes[paths[oid]] = len(content)
                total += len(content)
                if total > MOST_TEXT_BYTES:
                    raise _too_large("256 MiB of text", sizes)

    def merged(self, commits: list[str]) -> str:
        """One commit that holds all of `commits`. Conflicts stay in, so resolving them is a change."""
        return reduce(self._merge, commits)

    def _merge(self, ours: str, theirs: str) -> str:
        words = ("merge-tree", "--write-tree", "--allow-unrelated-histories", ours, theirs)
        # On a conflict git exits with 1, and still names the tree on its first line.
        tree = as_text(self.repo.attempt(*words, env=self.env).stdout).partition("\n")[0]
        parents = ("-p", ours, "-p", theirs)
        return self.git("commit-tree", "--no-gpg-sign", *parents, "-m", "base", tree).decode().strip()

    def _on_disk(self, path: bytes) -> str:
        return os.path.join(self.repo.root, os.fsdecode(path))

    def _refuse_if_oversized(self, paths: list[bytes]) -> None:
        """Before git hashes anything, which is the slow part."""
        if len(paths) > MOST_FILES:
            raise _too_many(map(as_text, paths))
        sizes = {}
        for path in paths:
            place = self._on_disk(path)
            if os.path.isfile(place) and not os.path.islink(place):
                sizes[path] = os.path.getsize(place)
        sizes = {path: size for path, size in sizes.items() if size <= MOST_FILE_BYTES}
        if sum(sizes.values()) > MOST_TEXT_BYTES:
            text = Counter({as_text(path): size for path, size in sizes.items() if self._is_text(path)})
            if text.total() > MOST_TEXT_BYTES:
                raise _too_large("256 MiB of text", text)

    def _is_text(self, path: bytes) -> bool:
        with open(self._on_disk(path), "rb") as file:
            return not is_binary(file.read(SAMPLE_BYTES))


def _is_device_or_pipe(place: str) -> bool:
    """An agent's sandbox mounts /dev/null over the files that it protects, and git cannot add that."""
    try:
        mode = os.lstat(place).st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISLNK(mode) or stat.S_ISDIR(mode))


def parse_raw_diff(output: bytes) -> list[Edit]:
    edits = []
    fields = iter(output.split(b"\0")[:-1])
    for header in fields:
        old_mode, new_mode, old_oid, new_oid, letter = header[1:].decode().split()
        old_path = as_text(next(fields))
        new_path = as_text(next(fields)) if letter[0] == "R" else old_path
        before = Version(old_path, old_mode, old_oid) if int(old_mode) else None
        after = Version(new_path, new_mode, new_oid) if int(new_mode) else None
        if before != after:
            edits.append(Edit(before, after))
    return sorted(edits, key=lambda edit: edit.path)


def _too_many(paths: Iterable[str]) -> Refusal:
    return _too_large(f"{MOST_FILES:,} files", Counter(paths))


def _too_large(limit: str, weights: Counter[str]) -> Refusal:
    folders: Counter[str] = Counter()
    for path, weight in weights.items():
        folders[path.partition("/")[0] + "/" if "/" in path else "the top folder"] += weight
    message = (
        f"The change is over the limit of {limit}. The largest part is in {folders.most_common(1)[0][0]}: "
        "list it in .gitignore if it is generated, or take it out of the change."
    )
    return Refusal("change_too_large", message, needs="edit")
