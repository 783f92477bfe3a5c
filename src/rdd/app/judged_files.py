"""What the risk rules and the built-in checks made of each file, kept from the last large review.

To parse the files is most of the time of each step, status and report that follows. No gate uses this.
"""

import os

from rdd.checks import of_file
from rdd.checks.hit import FileHits
from rdd.git.repo import Repo
from rdd.model.change import Edit, FileChange
from rdd.risk.files import signals
from rdd.risk.signal import FileSignals
from rdd.support.cache_file import CacheFile

_LEAST_BYTES = 50_000  # less is judged about as fast as it is recalled
_Judged = tuple[Edit, FileSignals | None, FileHits | None]


def recall(repo: Repo, files: list[FileChange]) -> None:
    by_edit = _worth_keeping(files)
    judged = _cache(repo).load() if by_edit else None
    for edit, its_signals, its_hits in judged or []:
        if edit in by_edit:
            by_edit[edit].adopt(signals, its_signals)
            by_edit[edit].adopt(of_file, its_hits)


def keep(repo: Repo, files: list[FileChange]) -> None:
    by_edit = _worth_keeping(files)
    if by_edit and os.path.isdir(repo.store_dir):
        _cache(repo).save(
            [(edit, file.known(signals), file.known(of_file)) for edit, file in by_edit.items()]
        )


def _worth_keeping(files: list[FileChange]) -> dict[Edit, FileChange]:
    if sum(len(file.old_bytes) + len(file.new_bytes) for file in files) < _LEAST_BYTES:
        return {}
    # The same edit may be unread in one process only, such as when the store has dropped its content.
    return {file.edit: file for file in files if not (file.unread or file.old_unread)}


def _cache(repo: Repo) -> CacheFile[list[_Judged]]:
    return CacheFile(os.path.join(repo.store_dir, "judged.cache"), list[_Judged])
