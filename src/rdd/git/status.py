"""Where the working tree stands, from one `git status`."""

from __future__ import annotations

from rdd.git.names import as_text
from rdd.git.repo import Repo

_OPTIONS = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")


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
    options = [*_OPTIONS]
    options.append(f"--ignore-submodules={'none' if in_submodules else 'dirty'}")
    options.append(f"--untracked-files={'all' if untracked else 'no'}")
    return Status(repo.git("status", *options))


def read_head(repo: Repo) -> Status:
    """Only the commit and the branch. No file is in `.git`, so git need look at none."""
    return Status(repo.git("status", *_OPTIONS, "--untracked-files=no", "--", ".git"))
