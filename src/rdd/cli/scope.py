"""The flags that say what to compare, and the `Scope` that they give."""

import os

from rdd.cli.tree import Call, TypedPath, arg, conflicting_flags, flag, wrong_usage
from rdd.git.names import as_text, for_git
from rdd.git.repo import Repo
from rdd.model.advice import Again
from rdd.model.change import FROM_THE_TOP, Scope

BASE_REF = arg("--base-ref", type=as_text, metavar="REF", help="compare with the merge base of REF and HEAD")
SCOPE = (
    arg(
        "--projection",
        choices=("workspace", "staged"),
        default="workspace",
        help="staged: the index against HEAD",
    ),
    BASE_REF,
    flag("--committed-only", "leave out uncommitted work"),
    arg(
        "--tip",
        type=as_text,
        metavar="REF",
        help="take this commit in place of HEAD, and no uncommitted work",
    ),
    arg("--commit", type=as_text, metavar="REV", help="one commit, against its first parent"),
    arg("--range", type=as_text, metavar="A..B", help="what B has done since it left A"),
    arg("--path", action="append", metavar="PATH", help="only this file or folder; repeat it for more"),
)


def scope_of(call: Call) -> Scope:
    _refuse_conflicts(call)
    paths = _paths(call)
    if call.commit is not None:
        commit = _one_commit(call.commit)
        return Scope(base_ref=f"{commit}^", tip=commit, paths=paths, typed_as="commit")
    if call.range is not None:
        base, tip = _ends_of_range(call.range)
        return Scope(base_ref=base, tip=tip, paths=paths, typed_as="range")
    return Scope(call.projection, call.base_ref, call.committed_only, call.tip, paths)


def split_range(text: str) -> tuple[str, str] | None:
    """As in git, an end that is left out is HEAD. Two dots and three mean the same here."""
    base, dots, tip = text.partition("..." if "..." in text else "..")
    return (base or "HEAD", tip or "HEAD") if dots else None


def path_from_the_top(repo: Repo, typed: str, cwd: str | None) -> str | None:
    """Empty for the top itself, and None for a path outside the repository."""
    if typed.startswith(FROM_THE_TOP):
        place = os.path.join(repo.root, typed.removeprefix(FROM_THE_TOP))
    else:
        place = TypedPath(typed).resolved(cwd)
    folder, name = os.path.split(os.path.abspath(place))
    root = os.path.join(os.path.realpath(repo.root), "")
    # To git a link is a file, so the last name is followed only if it leads to the repository itself.
    if os.path.join(os.path.realpath(place), "") == root:
        return ""
    place = os.path.join(os.path.realpath(folder), name)
    return place.removeprefix(root).replace(os.sep, "/") if place.startswith(root) else None


def is_known_path(repo: Repo, path: str) -> bool:
    """Whether it is on disk, or was in any commit: a deleted file can be reviewed too."""
    if os.path.lexists(os.path.join(repo.root, path)):
        return True
    literal = f":(literal){path}"
    return bool(repo.ask("ls-files", "--", literal) or repo.ask("rev-list", "-1", "--all", "--", literal))


def _refuse_conflicts(call: Call) -> None:
    given = {
        "--commit": call.commit,
        "--range": call.range,
        "--base-ref": call.base_ref,
        "--tip": call.tip,
    }
    revisions = [name for name, value in given.items() if value is not None]
    if call.projection == "staged" and (revisions or call.committed_only):
        other = revisions[0] if revisions else "--committed-only"
        raise conflicting_flags("--projection staged", other, "the index is compared with HEAD alone")
    if len(revisions) > 1 and revisions[0] in ("--commit", "--range"):
        raise conflicting_flags(revisions[0], revisions[1], f"{revisions[0]} names both sides")


def _one_commit(text: str) -> str:
    if not text:  # a script's variable that was not set
        raise wrong_usage("--commit is empty.", Again(without=("--commit",)))
    if split_range(text) and not text.startswith(FROM_THE_TOP):  # `:/words` finds a commit by its message
        raise wrong_usage(
            f"{text} is a range, not one commit.", Again("--range", text, without=("--commit",))
        )
    return text


def _ends_of_range(text: str) -> tuple[str, str]:
    ends = split_range(text)
    if not ends:
        message = f"--range takes two revisions with two dots between them, not {text!r}."
        raise wrong_usage(message, Again("--range", f"{text}..HEAD", without=("--range",)))
    return ends


def _paths(call: Call) -> tuple[str, ...]:
    paths, problems = [], []
    for typed in call.path or []:
        path = path_from_the_top(call.repo, typed, call.cwd) if typed else None
        if path is None:
            problems.append(f"--path {typed!r} is not in this repository.")
        elif not is_known_path(call.repo, for_git(path)):
            problems.append(f"--path {typed!r} names no file or folder here. It takes no wildcards.")
        else:
            paths.append(as_text(path))
    if problems:
        sound = [word for path in paths for word in ("--path", FROM_THE_TOP + path)]
        raise wrong_usage(problems[0], Again(*sound, without=("--path",)))
    return () if "" in paths else tuple(sorted(set(paths)))
