"""Where the working tree stands, from one `git status`."""

from __future__ import annotations

from rdd.git.names import as_text
from rdd.git.repo import Repo


class Status:
    def __init__(self, porcelain: bytes) -> None:
        self.porcelain = porcelain
        self.unstaged: list[bytes] = []  # paths where the working tree differs from the index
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
                if entry[3:4] != b".":
                    self.unstaged.append(path)
            elif kind == b"u ":
                self.conflicted.append(entry.split(b" ", 10)[-1])
            elif kind == b"? " and not entry.endswith(b"/"):  # a folder here is another repository
                self.unstaged.append(entry[2:])
        self.head = headers.get("branch.oid", "").replace("(initial)", "")
        self.branch = headers.get("branch.head", "").replace("(detached)", "")


def read_status(repo: Repo, untracked: bool = True) -> Status:
    options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"]
    options += ["--ignore-submodules=dirty", f"--untracked-files={'all' if untracked else 'no'}"]
    return Status(repo.git("status", *options))
