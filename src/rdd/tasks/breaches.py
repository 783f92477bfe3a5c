"""Which of a worktree's writes break the contract."""

import os
import posixpath
from collections.abc import Callable, Iterator
from functools import cache

from msgspec import Struct

from rdd.git.worktree import Tree, mode_of
from rdd.model.change import SYMLINK
from rdd.secrets import redact
from rdd.support.text import printable
from rdd.tasks import dependencies, includes, testfiles
from rdd.tasks.contract import Phase
from rdd.tasks.dependencies import INDIRECT
from rdd.tasks.work import Work, writable


class Breach(Struct):
    kind: str  # outside_paths, new_dependency or unreadable_manifest
    path: str
    reason: str
    dependency: str | None = None


def find(work: Work, phases: list[Phase]) -> list[Breach]:
    """Judged by `phases`, and by the others that were begun in this worktree."""
    phases = work.task.phases([*(phase.name for phase in phases), *work.baseline.begun])
    allowed = writable(phases)
    found = [
        Breach("outside_paths", printable(path), f"was {_verb(work, path)} outside the phase's paths")
        for path in work.written
        if not allowed(path)
    ]
    if work.written and not any(phase.new_dependencies is True for phase in phases):
        found += _new_dependencies(work, phases)
    return found


def _verb(work: Work, path: str) -> str:
    if path not in work.start:
        return "added"
    return "changed" if path in work.files.tree else "deleted"


def _new_dependencies(work: Work, phases: list[Phase]) -> Iterator[Breach]:
    def is_allowed(name: str) -> bool:
        return any(dependencies.allows(phase.new_dependencies, name) for phase in phases)

    read_old = cache(lambda path: work.old(path) if path in work.start else None)
    read_new = cache(lambda path: _through_link(work, path))
    changed = _changed_manifests(work, read_new)
    before = includes.reached_from(filter(work.start.__contains__, changed), read_old)
    now = includes.reached_from(filter(work.files.tree.__contains__, changed), read_new)
    # All of them together, so that moving a package from one to another adds nothing.
    known = {
        (ecosystem, name.removesuffix(INDIRECT))
        for path, form in before.items()
        for ecosystem, name in dependencies.declared(form, _old_content(work, path, read_old)) or ()
    }
    for path, form in now.items():
        is_as_it_was = path in before and path not in work.written and not _link_target(work, path)
        if is_as_it_was or testfiles.is_fixture(path):
            continue
        data = read_new(path)
        declared = None if data is None else dependencies.declared(form, data)
        if declared is None:
            yield _unreadable(path, work.files.tree)
            continue
        added = sorted(name for kind, name in declared if (kind, name.removesuffix(INDIRECT)) not in known)
        for name in _to_answer_for(added, is_allowed):
            shown = printable(redact(name.removesuffix(INDIRECT)))
            reason = f"adds the dependency {shown}, which the phase does not allow"
            yield Breach("new_dependency", printable(path), reason, shown)


def _changed_manifests(work: Work, read_new: Callable[[str], bytes | None]) -> list[str]:
    """Those that were written, and those that include or link to a file that was."""
    written = set(work.written)
    manifests = filter(dependencies.is_manifest, sorted(written | work.files.tree.keys()))
    return [
        path
        for path in manifests
        if not testfiles.is_fixture(path)
        and not written.isdisjoint([*includes.reached_from([path], read_new), _link_target(work, path)])
    ]


def _link_target(work: Work, path: str) -> str | None:
    if mode_of(work.files.tree.get(path, "")) != SYMLINK:
        return None
    root = os.path.realpath(work.board.repo.root)
    return os.path.relpath(os.path.realpath(os.path.join(root, path)), root).replace(os.sep, "/")


def _through_link(work: Work, path: str) -> bytes | None:
    return work.new(_link_target(work, path) or path)


def _old_content(work: Work, path: str, read_old: Callable[[str], bytes | None]) -> bytes:
    data = read_old(path) or b""
    if mode_of(work.start.get(path, "")) != SYMLINK:
        return data
    return read_old(posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(data)))) or b""


def _to_answer_for(added: list[str], is_allowed: Callable[[str], bool]) -> list[str]:
    """Go marks as indirect what a new module needs in turn, and until `go mod tidy` that module too.

    So indirect ones are excused if anything else explains them: a direct one, or one that is allowed.
    """
    direct = [name for name in added if not name.endswith(INDIRECT)]
    is_explained = direct or any(map(is_allowed, added))
    return [name for name in (direct if is_explained else added) if not is_allowed(name)]


def _unreadable(path: str, tree: Tree) -> Breach:
    why = "does not parse or is over 1 MiB"
    if path not in tree or mode_of(tree[path]) == SYMLINK:
        why = "lists packages from a file that is missing, ignored or outside the repository"
    return Breach("unreadable_manifest", printable(path), f"{why}, so its dependencies cannot be checked")
