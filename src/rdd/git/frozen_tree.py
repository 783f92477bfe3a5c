"""Read the frozen tree: a base commit with the frozen change applied.

Everything comes from git's objects and from the change's own content. The disk is never read, so
an ignored file, a path outside the repository or the target of a link cannot be reached.
"""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence

from rdd.git.objects import Objects
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import FileChange
from rdd.model.readable import Readable, readable
from rdd.secrets import shown
from rdd.secrets.known import File, KnownSecrets

_REGULAR_FILE = "100"  # how its mode starts; a link's and a submodule's do not
_FILE_IN_A_LISTING = rf"\x00{_REGULAR_FILE}\d{{3}} blob ([^\t]++)\t([^\0]++)"
_MOST_FILES_SEARCHED, _MOST_SEARCHED_FOR_SECRETS = 200, 500_000  # characters, of the unchanged files
_FILES_PER_REQUEST = 64  # a caller that stops early has not paid for the rest


def unlike_head(snapshot: Snapshot, base: str, head: str) -> list[str]:
    """The paths that differ between `base` and `head`. Keep them, for a base that may not last."""
    if not head or base == head:
        return []
    listed = snapshot.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head, "--")
    return [path.decode(errors="backslashreplace") for path in listed.split(b"\0")[:-1]]


class FrozenTree:
    """Several threads may use it, and it holds no process between calls.

    `files` is the whole change. A base that merged several commits existed only in a scratch folder.
    The head commit then stands in for it, less the paths of `unlike_head`. Where those are not
    known either, the tree has only the change's own files.
    """

    def __init__(
        self,
        repo: Repo,
        base: str,
        head: str,
        files: Iterable[FileChange],
        unlike_head: Sequence[str] | None = None,
    ) -> None:
        self._repo, self._base, self._head, self._unlike_head = repo, base, head, unlike_head
        self._changed: dict[str, bytes] = {}
        self._replaced: set[str] = set()
        self._files = {file.path: file for file in files}
        self.secrets = KnownSecrets(self.likely_to_hold_secrets)
        for file in self._files.values():
            before, after = file.edit.before, file.edit.after
            self._replaced.update(version.path for version in (before, after) if version)
            if after and after.mode.startswith(_REGULAR_FILE) and not file.unread:
                self._changed[after.path] = file.new_bytes
        self._lock = threading.Lock()
        self._blobs: dict[str, str] | None = None
        self._lacks_files = False

    def paths(self) -> list[str]:
        return sorted({*self._unchanged(), *self._changed})

    def is_whole(self) -> bool:
        """False if this clone lacks some of the tree's files."""
        self._unchanged()
        return not self._lacks_files

    def read_each(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The text files among `paths`, in that order and in their readable form, through one process."""
        blobs = self._unchanged()
        known = [path for path in paths if path in blobs or path in self._changed]
        if not any(path in blobs for path in known):
            yield from ((path, self._changed[path]) for path in known)
            return
        with Objects(self._repo) as objects:
            for start in range(0, len(known), _FILES_PER_REQUEST):
                batch = known[start : start + _FILES_PER_REQUEST]
                infos = objects.info(blobs[path] for path in batch if path in blobs)
                contents = dict(objects.contents(infos.values()))
                for path in batch:
                    content = contents.get(blobs[path]) if path in blobs else self._changed[path]
                    if isinstance(content, bytes):
                        yield path, readable(content, path).data if path in blobs else content

    def shown(self, path: str, content: bytes) -> str:
        """What may leave the machine of a file that `read_each` gave."""
        if path in self._changed:
            return self.secrets.hide(self._files[path].shown("new"))
        return self.secrets.hide(shown(Readable(content).text, path))

    def change_of(self, path: str) -> FileChange | None:
        return self._files.get(path)

    def texts(self, paths: Iterable[str]) -> Iterator[File]:
        """Not yet redacted."""
        return ((path, Readable(content).text) for path, content in self.read_each(paths))

    def likely_to_hold_secrets(self) -> Iterator[File]:
        """The same in every process, so that each builds the same prompt."""
        from rdd.secrets.files import likeliest_first

        for file in self._files.values():
            for path in dict.fromkeys(file.paths):
                yield from ((path, file.old_text), (path, file.new_text))
        room = _MOST_SEARCHED_FOR_SECRETS
        for path, text in self.texts(likeliest_first(self._unchanged())[:_MOST_FILES_SEARCHED]):
            if len(text) <= room:
                room -= len(text)
                yield path, text

    def _unchanged(self) -> dict[str, str]:
        """The hash of each file that the change leaves alone."""
        with self._lock:
            if self._blobs is None:
                self._blobs = self._list_base()
                for path in self._replaced:
                    self._blobs.pop(path, None)
            return self._blobs

    def _list_base(self) -> dict[str, str]:
        if self._base == self._repo.empty_tree:
            return {}
        in_base = self._list(self._base)
        if in_base is not None:
            return in_base
        in_head = self._list(self._head) if self._head and self._unlike_head is not None else None
        unsure = set(self._unlike_head or ())
        if in_head is None or not unsure <= self._replaced:
            self._lacks_files = True
        return {path: oid for path, oid in (in_head or {}).items() if path not in unsure}

    def _list(self, commit: str) -> dict[str, str] | None:
        """None if the commit is gone."""
        # A partial clone fetches each absent blob that is asked for. This names them and fetches none.
        words = ("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", commit, "--")
        with self._repo.start(*words) as search:
            listed = self._repo.attempt("ls-tree", "-r", "-z", "--full-tree", commit)
            rows = re.findall(_FILE_IN_A_LISTING, "\0" + listed.stdout.decode(errors="backslashreplace"))
            absent = {word.removeprefix("?") for word in search.communicate()[0].decode().split()}
        if search.returncode or listed.returncode:
            return None
        if absent:
            self._lacks_files |= any(oid in absent and path not in self._replaced for oid, path in rows)
        return {path: oid for oid, path in rows if oid not in absent}
