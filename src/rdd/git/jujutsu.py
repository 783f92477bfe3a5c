"""A Jujutsu workspace that git cannot see: it has `.jj` and no `.git`."""

import os

from rdd.model.advice import Again, Choice, Command, Refusal


def require_no_hidden_workspace(where: str) -> None:
    """git would find no repository there or, worse, the one that the workspace lies in."""
    folder = os.path.realpath(where)
    while folder != os.path.dirname(folder) and not os.path.exists(os.path.join(folder, ".git")):
        if os.path.exists(os.path.join(folder, ".jj", "repo")):
            raise _refusal(folder)
        folder = os.path.dirname(folder)


def _refusal(workspace: str) -> Refusal:
    message = f"{workspace} is a Jujutsu workspace with no .git, and rdd reads a change through git."
    main = _main_workspace(workspace)
    choices = []
    if not os.path.exists(os.path.join(main, ".git")):
        colocate = Command("--repository", main, "git", "colocation", "enable", program="jj")
        choices.append(Choice("Let git see the main workspace", colocate))
    if main != workspace:
        message += f" Check the change out in the main workspace, {main}, with `jj edit`."
        choices.append(Choice("Then work there", Again("--cwd", main)))
    return Refusal("not_a_repository", message, choices=choices)


def _main_workspace(workspace: str) -> str:
    """In any other, `.jj/repo` is a file that names the main one's."""
    pointer = os.path.join(workspace, ".jj", "repo")
    if not os.path.isfile(pointer):
        return workspace
    with open(pointer, "rb") as file:
        named = os.fsdecode(file.read(4096)).strip()
    return os.path.normpath(os.path.join(workspace, ".jj", named, "..", ".."))
