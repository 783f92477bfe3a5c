"""The two folders of a measurement. Reviewers get `work`; only the judge and the score read `key`."""

import shutil
from pathlib import Path

import msgspec
from cases import Case, git, git_text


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

    def stage(self, case: Case, clone: Path) -> None:
        """A repository whose only commit is the case's parent, with the case as staged work."""
        if self.message(case.name).exists():
            return
        folder = self.repository(case.name)
        shutil.rmtree(folder, ignore_errors=True)  # an earlier run was interrupted
        folder.mkdir(parents=True)
        git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
        before, after = _entries(clone, f"{case.commit}^"), _entries(clone, case.commit)
        blobs = b"".join({entry.split()[2] + b"\n" for entry in (*before, *after)})
        git(
            folder,
            "index-pack",
            "--stdin",
            stdin=git(clone, "pack-objects", "--stdout", "--window=0", stdin=blobs),
        )
        _fill_index(folder, before)
        author = ("-c", "user.name=quality", "-c", "user.email=quality@example.com")
        git(folder, *author, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=base")
        _fill_index(folder, after)
        git(folder, "checkout-index", "--all", "--index")

        save(self.key / case.name / "case.json", case)
        if case.fix:
            shown = git_text(clone, "show", "--format=%B", "--unified=12", "--no-ext-diff", case.fix)
            write(self.key / case.name / "fix.txt", shown)
        write(self.message(case.name), git_text(clone, "log", "-1", "--format=%B", case.commit))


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
