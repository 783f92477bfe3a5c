"""The file `.rdd/tasks/NAME.toml`: reading it, checking it, and drafting a new one."""

import json
import os
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from msgspec import Meta, Struct

from rdd.config import typed_toml
from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.support.database import newer_format
from rdd.support.folders import write_atomically
from rdd.support.text import nearest, some

FOLDER = ".rdd/tasks"
FORMAT = 1
NAME = r"\w[\w.-]{0,63}"
Texts = Annotated[list[Annotated[str, Meta(max_length=4000)]], Meta(max_length=200)]
_TEST_COMMANDS = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "pyproject.toml": "pytest",
    "pytest.ini": "pytest",
    "setup.py": "pytest",
    "package.json": "npm test",
    "requirements.txt": "pytest",
    "pom.xml": "mvn test",
    "gradlew": "./gradlew test",
    ".rspec": "bundle exec rspec",
}


class Phase(Struct):
    name: str
    paths: Texts
    verify: Texts
    after: Texts | str = []
    new_dependencies: Texts | bool = False
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 1800  # seconds for each command


class Contract(Struct, rename={"phases": "phase"}):
    goal: str
    phases: Annotated[list[Phase], Meta(min_length=1, max_length=100)]
    non_goals: Texts = []
    format: int = FORMAT

    @property
    def goal_lines(self) -> list[str]:
        return [f"Goal: {self.goal.strip()}", *(f"Not a goal: {text}" for text in self.non_goals)]

    @property
    def commands(self) -> list[str]:
        return [command for phase in self.phases for command in phase.verify]


def is_contract(path: str) -> bool:
    """Anyone may write these: an edit binds nobody until a person accepts it."""
    return path.startswith(f"{FOLDER}/") and path.lower().endswith(".toml")


def drafts(repo: Repo) -> dict[str, str]:
    """The path of each task's file, by the task's name in lower case."""
    folder = os.path.join(repo.root, FOLDER)
    files = sorted(os.listdir(folder)) if os.path.isdir(folder) and _inside(repo, FOLDER) else []
    named = {file.lower().removesuffix(".toml"): f"{FOLDER}/{file}" for file in files}
    return {name: path for name, path in named.items() if is_contract(path) and re.fullmatch(NAME, name)}


def read(repo: Repo, name: str) -> Contract:
    known = drafts(repo)
    if name not in known:
        _require_inside(repo, FOLDER)
        message = f"There is no {FOLDER}/{name}.toml here."
        others = f" There are tasks called {some(known)}." if known else ""
        raise Refusal("task_unknown", message + others, next=Action("task new", {"name": name}))
    _require_inside(repo, known[name])
    try:
        with open(os.path.join(repo.root, known[name]), "rb") as file:
            contract = typed_toml.load(file.read(typed_toml.MOST_BYTES + 1), Contract)
        if contract.format > FORMAT:
            raise newer_format(known[name])
        _tidy(contract)
    except typed_toml.Mistake as mistake:
        raise Refusal("task_invalid", f"{known[name]} has a mistake: {mistake}.", needs="edit") from None
    return contract


def _inside(repo: Repo, path: str) -> bool:
    root = os.path.realpath(repo.root)
    return os.path.realpath(os.path.join(root, path)) == os.path.normpath(os.path.join(root, path))


def _require_inside(repo: Repo, path: str) -> None:
    if not _inside(repo, path):
        message = f"{path} is behind a symlink, which rdd does not follow. Put a real one in its place."
        raise Refusal("task_invalid", message, needs="edit")


def _tidy(contract: Contract) -> None:
    names = [phase.name.strip().lower() for phase in contract.phases]
    if not contract.goal.strip():
        raise typed_toml.Mistake("`goal` is empty")
    for name, phase in zip(names, contract.phases, strict=True):
        after = [phase.after] if isinstance(phase.after, str) else phase.after
        phase.name, phase.after = name, [earlier.strip().lower() for earlier in after]
        problem = next(_problems(phase, names), None)
        if problem:
            raise typed_toml.Mistake(f"phase {name!r} {problem}")
    try:
        TopologicalSorter({phase.name: phase.after for phase in contract.phases}).prepare()
    except CycleError as cycle:
        raise typed_toml.Mistake(f"`after` goes round in a circle: {', '.join(cycle.args[1])}") from None


def _problems(phase: Phase, names: list[str]) -> Iterator[str]:
    if not re.fullmatch(r"\w[^\x00-\x1f]{0,99}", phase.name):
        yield "needs a name of up to 100 characters that starts with a letter or a digit"
    if names.count(phase.name) > 1:
        yield "is there twice"
    if all(glob.startswith("!") for glob in phase.paths):
        yield "has no `paths` to write"
    for glob in map(str.strip, phase.paths):
        if not glob or ".." in re.split(r"[/\\]", glob) or re.match(r"~/|[A-Za-z]:[/\\]", glob):
            yield f"has the path {glob!r}; paths start at the top of the repository and stay inside it"
        if "{" in glob and "," in glob:
            yield f"has the path {glob!r}; globs have no braces, so list each path on its own"
    if any(not command.strip() or "\0" in command for command in phase.verify):
        yield "has a `verify` command that is empty or holds a NUL"
    for earlier in phase.after:
        if earlier not in names:
            yield f"comes after {earlier!r}, which is no phase; the nearest is {nearest(earlier, names)!r}"


def draft(repo: Repo, name: str, goal: str | None) -> str:
    """Write a commented contract that starts as it stands, and return its path."""
    path = f"{FOLDER}/{name}.toml"
    _require_inside(repo, path)
    present = os.listdir(repo.root)
    command = next((run for file, run in _TEST_COMMANDS.items() if file in present), "git diff --check")
    sources = [f"{folder}/**" for folder in ("src", "lib", "app") if folder in present]
    tests = [f"{folder}/**" for folder in ("tests", "test", "spec") if folder in present] or ["tests/**"]
    text = f"""\
# Starting the task freezes this file. A later edit binds only once a person accepts it.

# What was asked for, and what was not. Reviewers get both.
goal = {json.dumps(goal or name.replace("-", " "), ensure_ascii=False)}
non_goals = []

[[phase]]
name = "build"
# All that this phase may write, as globs from the top of the repository. Narrow them.
paths = {json.dumps([*sources, *tests] if sources else ["**"])}
# Shell commands that must succeed to close the phase. One of them should run the tests.
verify = {json.dumps([command])}
# Packages that it may add. Their manifest must be in `paths` too.
new_dependencies = []

# [[phase]]
# name = "docs"
# after = ["build"]
# paths = ["docs/**", "README.md"]
# verify = ["git diff --check"]
"""
    write_atomically(os.path.join(repo.root, path), text.encode(errors="replace"))
    return path
