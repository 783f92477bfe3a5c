"""Copies of the files that a run changed: a folder for each run, with each file under its full path."""

import os
import re
import stat
import time
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec import Struct

from rdd.support.folders import data_folder, write_atomically

_NAME = re.compile(r"(\d{6})-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-[0-9a-f]+")
_DRAFT = re.compile(r".*\.rdd-[0-9a-f]{8}")  # left by a run that was killed
_OTHER_DRIVE = "drive="  # starts the folder for a Windows drive that is not the home folder's


class Backup(Struct):
    number: int
    created: str  # in local time
    folder: Path

    def copies(self) -> dict[Path, Path]:
        """Each copy, by the path of the file that it was made of."""
        paths = (
            path for path in self.folder.rglob("*") if path.is_file() and not _DRAFT.fullmatch(path.name)
        )
        return {_original(path.relative_to(self.folder)): path for path in sorted(paths)}


def newest_first() -> list[Backup]:
    found = []
    for folder in Path(data_folder(), "backups").glob("*"):
        match = _NAME.fullmatch(folder.name)
        if match:
            number, *moment = match.groups()
            found.append(Backup(int(number), "{}-{}-{} {}:{}:{}".format(*moment), folder))
    return sorted(found, key=lambda backup: backup.folder.name, reverse=True)


def new_folder() -> Path:
    """Numbered, so that the oldest sorts first whatever the clock said. It is made with its first copy."""
    last = max((backup.number for backup in newest_first()), default=0)
    name = f"{last + 1:06}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    return Path(data_folder(), "backups", name)


def keep(folder: Path, original: Path, content: bytes) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # settings can hold keys
    drive = [] if original.anchor == Path.home().anchor else [_OTHER_DRIVE + quote(original.anchor, safe="")]
    copy = folder.joinpath(*drive, *original.parts[1:])
    write_atomically(copy, content)
    copy.chmod(stat.S_IMODE(original.stat().st_mode) | stat.S_IRUSR | stat.S_IWUSR)


def _original(below: Path) -> Path:
    first, *rest = below.parts
    if first.startswith(_OTHER_DRIVE):
        return Path(unquote(first.removeprefix(_OTHER_DRIVE)), *rest)
    return Path(Path.home().anchor, below)
