"""The two folders of a measurement. Reviewers get `work`; only the judge and the score read `key`."""

import os
import shutil
from pathlib import Path

import msgspec
from cases import Case, git, git_text
from sets import Change


class Study:
    def __init__(self, work: Path, key: Path) -> None:
        self.work, self.key = work.resolve(), key.resolve()

    def names(self) -> list[str]:
        return sorted(path.stem for path in (self.work / "cases").glob("*.message"))

    def repository(self, name: str) -> Path:
        return self.work / "cases" / name

    def message(self, name: str) -> Path:
        return self.work / "cases" / f"{name}.message"

    def arm(self, arm: str) -> Path:
        return self.work / "arms" / arm

    def case(self, name: str) -> Case:
        return load(self.key / name / "case.json", Case)

    def change(self, name: str) -> Change:
        return load(self.key / name / "change.json", Change)

    def push_before(self, name: str) -> str | None:
        """On the same branch."""
        kind, _, number = name.partition("-")
        if kind != "push" or number == "1":
            return None
        before = f"push-{int(number) - 1}"
        return before if self.change(before).base == self.change(name).base else None

    def diff_size(self, name: str) -> int:
        return load(self.key / name / "diff-size.json", int)

    def stage(self, case: Case, clone: Path) -> None:
        if self.message(case.name).exists():
            return
        _stage(self.repository(case.name), clone, f"{case.commit}^", case.commit)
        save(self.key / case.name / "case.json", case)
        write(self.message(case.name), git_text(clone, "log", "-1", "--format=%B", case.commit))

    def stage_change(self, name: str, change: Change, clone: Path) -> None:
        if self.message(name).exists():
            return
        _stage(self.repository(name), clone, change.base, change.head)
        save(self.key / name / "change.json", change)
        diff = git_text(self.repository(name), "diff", "--cached", "--no-ext-diff", "--no-color")
        save(self.key / name / "diff-size.json", len(diff))
        if change.fix:
            shown = git_text(clone, "show", "--format=%B", "--unified=12", "--no-ext-diff", change.fix)
            write(self.key / name / "fix.txt", shown)
        commits = f"{change.base}..{change.head}"
        write(self.message(name), git_text(clone, "log", "--reverse", "--no-merges", "--format=%s", commits))

    def copy_repository(self, name: str, copy: Path) -> None:
        """So that arms can work at once, and none sees another's store. Links save the disk."""
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.repository(name), copy, symlinks=True, copy_function=_link)


def _link(source: str, target: str) -> None:
    """Git writes these in place, so that a link would carry one arm's commits to the others."""
    if Path(source).name == "COMMIT_EDITMSG" or "/.git/logs/" in Path(source).as_posix():
        shutil.copy(source, target)
    else:
        os.link(source, target)


def commit(folder: Path, message: str) -> None:
    author = ("-c", "user.name=quality", "-c", "user.email=quality@example.com")
    git(folder, *author, "commit", "--quiet", "--no-gpg-sign", "--no-verify", f"--message={message}")


def _stage(folder: Path, clone: Path, base: str, head: str) -> None:
    """A repository whose only commit is the base, with the head as staged work."""
    shutil.rmtree(folder, ignore_errors=True)  # an earlier run was interrupted
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    git(folder, "config", "core.trustctime", "false")  # a new link to a file is no edit
    before, after = _entries(clone, base), _entries(clone, head)
    blobs = b"".join({entry.split()[2] + b"\n" for entry in (*before, *after)})
    pack = git(clone, "pack-objects", "--stdout", "--window=0", stdin=blobs)
    git(folder, "index-pack", "--stdin", stdin=pack)
    _fill_index(folder, before)
    commit(folder, "base")
    _fill_index(folder, after)
    git(folder, "checkout-index", "--all", "--index")


def _entries(clone: Path, commit: str) -> list[bytes]:
    """Less submodules, and the large files that a filtered clone lacks."""
    absent = git(clone, "rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", commit).split()
    entries = git(clone, "ls-tree", "-r", "-z", commit).split(b"\0")[:-1]
    return [
        entry for entry in entries if entry.split()[1] == b"blob" and b"?" + entry.split()[2] not in absent
    ]


def _fill_index(folder: Path, entries: list[bytes]) -> None:
    git(folder, "read-tree", "--empty")
    git(folder, "update-index", "-z", "--index-info", stdin=b"".join(entry + b"\0" for entry in entries))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def save(path: Path, value: object) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(value)).decode() + "\n")


def load(path: Path, shape: type):
    return msgspec.json.decode(path.read_bytes(), type=shape)
