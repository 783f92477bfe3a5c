"""Where the working tree stands, from one `git status`."""

from __future__ import annotations

from rdd.git.names import as_text
from rdd.git.repo import Repo

TYPE_CHECKING = False  # hooks import this, and `typing` is too slow for them
if TYPE_CHECKING:
    from rdd.model.change import Scope


class Status:
    def __init__(self, porcelain: bytes) -> None:
        self.porcelain = porcelain
        self.unstaged: list[bytes] = []  # paths where the working tree differs from the index
        self.untracked: list[bytes] = []  # those of `unstaged` that the index lacks
        self.edited_submodules: list[bytes] = []  # with work in them that is not committed there
        self.left_out: dict[bytes, str] = {}  # why a review does not take these of `untracked`
        self.staged: list[bytes] = []
        self.conflicted: list[bytes] = []
        headers = {}
        for entry in porcelain.split(b"\0"):
            kind = entry[:2]
            if kind == b"# ":
                name, _, value = as_text(entry[2:]).partition(" ")
                headers[name] = value
            elif kind == b"1 ":
                path = entry.split(b" ", 8)[-1]
                if entry[2:3] != b".":
                    self.staged.append(path)
                submodule = entry[5:9]  # S, then a letter each for a new commit, edits and new files
                if submodule.startswith(b"S") and submodule[2:] != b"..":
                    self.edited_submodules.append(path)
                if entry[3:4] != b"." and submodule not in (b"S.M.", b"S..U", b"S.MU"):
                    self.unstaged.append(path)
            elif kind == b"u ":
                self.conflicted.append(entry.split(b" ", 10)[-1])
            elif kind == b"? " and not entry.endswith(b"/"):  # a folder here is another repository
                self.unstaged.append(entry[2:])
                self.untracked.append(entry[2:])
        self.head = headers.get("branch.oid", "").replace("(initial)", "")
        self.branch = headers.get("branch.head", "").replace("(detached)", "")


def read_status(repo: Repo, untracked: bool = True, in_submodules: bool = False) -> Status:
    return Status(repo.git(*_words(untracked, in_submodules)))


def status_for(repo: Repo, scope: Scope) -> Status:
    """As much as `scope` needs. Of commits, that is only the head and the branch."""
    return Status(repo.git(*_words_for(scope)))


def start_status_for(repo: Repo, scope: Scope) -> None:
    """git then goes through the files while the caller imports what it needs."""
    repo.start_ahead(*_words_for(scope))


def _words_for(scope: Scope) -> list[str]:
    words = _words(untracked=scope.of_working_tree, in_submodules=scope.of_working_tree)
    # No tracked file is in `.git`, so git need look at none.
    return [*words, "--", ".git"] if scope.of_commits else words


def _words(untracked: bool, in_submodules: bool) -> list[str]:
    words = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
    words.append(f"--ignore-submodules={'none' if in_submodules else 'dirty'}")
    words.append(f"--untracked-files={'all' if untracked else 'no'}")
    return words
