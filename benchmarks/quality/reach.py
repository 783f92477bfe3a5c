"""With no model: how much of what a later fix touched is in the first prompts, and how large they are."""

import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from binary import Rdd
from study import Study, load, save
from targets import Line, Targets, targets_of

HEADING = re.compile(r'(?:FILE|UNCHANGED|CHANGED) ("(?:[^"\\]|\\.)*")')
NEW_OR_KEPT_ROW = re.compile(r" *(\d+) [ +]\|")


class Reach(NamedTuple):
    prompts: int
    characters: int
    shown: set[Line]
    targets: Targets | None


def lines_in(prompt: str) -> set[Line]:
    shown, path = set(), ""
    for line in prompt.split("\n"):
        heading, row = HEADING.match(line), NEW_OR_KEPT_ROW.match(line)
        if heading:
            path = json.loads(heading[1])
        elif row:
            shown.add((path, int(row[1])))
    return shown


def targets_for(study: Study, name: str, clone: Path) -> Targets | None:
    case, kept = study.case(name), study.key / name / "targets.json"
    if case.fix and not kept.exists():
        save(kept, targets_of(case, clone, study.repository(name)))
    return load(kept, Targets) if case.fix else None


def measure(rdd: Rdd, name: str, clone: Path) -> Reach:
    with tempfile.TemporaryDirectory() as scratch, rdd.store_kept_in(name, Path(scratch, "store")):
        prompts = [rdd.prompt(name, request) for request in rdd.review(name, "start").get("requests", [])]
    shown = set().union(*map(lines_in, prompts))
    return Reach(len(prompts), sum(map(len, prompts)), shown, targets_for(rdd.study, name, clone))


def table(reaches: list[Reach]) -> list[tuple[str, str]]:
    regressions = [reach for reach in reaches if reach.targets]
    rows = [
        ("cases, and regressions among them", f"{len(reaches)}, {len(regressions)}"),
        ("first prompts", f"{sum(reach.prompts for reach in reaches):,}"),
        ("their characters", f"{sum(reach.characters for reach in reaches):,}"),
    ]
    titles = {
        "fixed": "lines that the fix changed",
        "definitions": "definitions that it names",
        "callers": "callers that it names",
    }
    for field, title in titles.items():
        held = [[line in reach.shown for line in getattr(reach.targets, field)] for reach in regressions]
        held = [case for case in held if case]
        rows.append((title, f"{sum(map(sum, held))} of {sum(map(len, held))}"))
        rows.append(("  cases with all of them", f"{sum(map(all, held))} of {len(held)}"))
    return rows
