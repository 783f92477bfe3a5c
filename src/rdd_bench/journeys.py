"""Read and validate the corpus. corpus/README.md describes its format."""

import shlex
import subprocess
import tomllib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from rdd_bench.actions import CHANGE_THE_REPOSITORY, mistake_in
from rdd_bench.calls import ByDesign
from rdd_bench.problem import Problem

FOLDER = Path(__file__).with_name("corpus")
AXES = ("damaged-store", "real-world")
CORE = sorted({file.stem for file in FOLDER.glob("*.toml")} - {"fixtures", *AXES})


class Step(Struct, forbid_unknown_fields=True):
    """One thing that the user wants. The driver follows the tool's advice until it `ends`."""

    run: str
    ends: str  # an outcome, or several with | between them
    meets: list[str] = []  # outcomes and refusal codes that must come on the way, in this order
    edit: list[str] = []  # fixtures, one for each reply that needs an edit
    world: list[str] = []
    choose: list[str] = []  # for each decision, a word of the command that the person picks
    answers: list[str] | None = None  # it runs at a terminal, and these are typed
    relays: list[str] = []  # --json never asks, so the agent gives the same answers by these flags
    has: dict[str, Any] = {}  # fields of the last reply
    files: list[str] | None = None
    says: str = ""  # in the text that the person sees
    by_design: ByDesign | None = None
    dead_end: str = ""


class Journey(Struct, forbid_unknown_fields=True):
    mode: Literal["on", "off"]
    steps: list[Step | str]
    given: list[str] = []


class Corpus(Struct, forbid_unknown_fields=True):
    texts: dict[str, str] = {}
    fixtures: dict[str, list[str]] = {}
    journeys: dict[str, Journey] = {}

    def actions(self, line: str, within: tuple[str, ...] = ()) -> Iterator[list[str]]:
        """`use` is replaced by its fixtures' actions, and `@name` by that text."""
        words = shlex.split(line)
        if words[:1] != ["use"]:
            mistake = mistake_in(words)
            spelled_out = [self._text_for(word) for word in words]
            if mistake:
                raise ValueError(f"{line!r} {mistake}")
            yield spelled_out
            return
        for name in words[1:]:
            if name not in self.fixtures or name in within:
                raise ValueError(f"the fixture {name!r} is missing, or uses itself")
            _require_proof(self.fixtures[name], f"the fixture {name!r}")
            for inner in self.fixtures[name]:
                yield from self.actions(inner, (*within, name))

    def _text_for(self, word: str) -> str:
        if not word.startswith("@"):
            return word
        if word[1:] not in self.texts:
            raise ValueError(f"there is no text {word}")
        return self.texts[word[1:]]


def load(files: Sequence[Path]) -> Corpus:
    """Each file's journeys are named after it. All may use the shared fixtures."""
    corpus = Corpus()
    for file in (FOLDER / "fixtures.toml", *files):
        try:
            tables = tomllib.loads(file.read_text("utf-8-sig"))
            corpus.texts |= msgspec.convert(tables.pop("texts", {}), dict[str, str])
            corpus.fixtures |= msgspec.convert(tables.pop("fixtures", {}), dict[str, list[str]])
        except (ValueError, RecursionError) as error:
            raise Problem("corpus_invalid", f"{file}: {error}") from None
        for name, table in tables.items():
            try:
                corpus.journeys[f"{file.stem}/{name}"] = _validated(corpus, msgspec.convert(table, Journey))
            except ValueError as error:
                raise Problem("corpus_invalid", f"{file}, journey {name}: {error}") from None
    return corpus


def _validated(corpus: Corpus, journey: Journey) -> Journey:
    lines = [*journey.given, *(step for step in journey.steps if isinstance(step, str))]
    steps = [step for step in journey.steps if isinstance(step, Step)]
    if not steps:
        raise ValueError("no step runs a command")
    for step in steps:
        if not shlex.split(step.run):
            raise ValueError("a step's `run` is empty")
        if step.dead_end and step.by_design:
            raise ValueError("a step cannot be both `dead_end` and `by_design`")
        lines += [f"use {name}" for name in (*step.edit, *step.world)]
    _require_proof(journey.given, "`given`")
    for line in lines:
        list(corpus.actions(line))
    return journey


def _require_proof(lines: list[str], what: str) -> None:
    verbs = [line.partition(" ")[0] for line in lines if " ~/" not in line]
    changes_and_proofs = [verb for verb in verbs if verb in ("prove", *CHANGE_THE_REPOSITORY)]
    if changes_and_proofs and changes_and_proofs[-1] != "prove":
        raise ValueError(f"{what} changes the repository and does not `prove` it afterwards")


def select(journeys: dict[str, Journey], patterns: Sequence[str]) -> dict[str, Journey]:
    """A pattern is matched with a journey's group, its own name, and both."""
    names = set()
    for pattern in patterns:
        found = {
            name
            for name in journeys
            if any(fnmatchcase(part.lower(), pattern.lower()) for part in (name, *name.split("/")))
        }
        if not found:
            groups = ", ".join(dict.fromkeys(name.partition("/")[0] for name in journeys))
            raise Problem("unknown_journey", f"No journey matches {pattern!r}. The groups are {groups}.")
        names |= found
    return {name: journey for name, journey in journeys.items() if name in names or not patterns}


def replays(repository: Path, count: int) -> dict[str, Journey]:
    """Each of its newest commits, made again in a scratch clone: review it, then ask the gate."""
    asked = ["log", "--first-parent", "--no-merges", "--min-parents=1", f"-{count}", "--format=%H %T"]
    logged, found = (
        subprocess.run(["git", "-C", repository, *words], capture_output=True, text=True, errors="replace")
        for words in (asked, ["rev-parse", "--path-format=absolute", "--git-common-dir"])
    )
    if logged.returncode or not logged.stdout:
        raise Problem("no_commits", f"{repository} has no commit to replay. {logged.stderr.strip()}".strip())
    steps: list[Step | str] = [
        Step("rdd review", "passed|approved|nothing_to_review", choose=["granted|dismiss"] * 30),
        Step("rdd review validate --gate pre-commit --strict", "covered"),
    ]
    return {
        f"real-world/{commit[:12]}": Journey(
            "on",
            steps,
            [
                f"git clone --quiet --shared --no-checkout {shlex.quote(found.stdout.strip())} .",
                "git remote remove origin",
                f"git checkout --quiet -B main {commit}",
                "git reset --soft HEAD~",
                f"prove write-tree => {tree}",
            ],
        )
        for commit, tree in map(str.split, logged.stdout.splitlines())
    }
