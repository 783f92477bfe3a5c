"""Measure what reviews catch and what they read, against a plain agent. See docs/figures.md.

Each step can be run again, and goes on from what is there. It exits 1 if a case failed.
"""

import argparse
import shlex
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import arms
import hosting
import judging
import plain
import reach
import scoring
import sets
from binary import Failed, Rdd
from cases import Case, Part, draw, take
from study import Study, load, save, write

HERE = Path(__file__).resolve().parent


def place_of(project: str, options: argparse.Namespace) -> Path:
    owner, name = project.split("/")
    return Path(options.clones.format(owner=owner, name=name))


def clone_of(project: str, options: argparse.Namespace) -> Path:
    clone = place_of(project, options)
    if not clone.exists():
        subprocess.run(["git", "clone", "--bare", f"https://github.com/{project}", clone], check=True)
    return clone


def revisions_in(projects: Path) -> dict[str, str]:
    lines = projects.read_text(encoding="utf-8-sig").splitlines()
    return dict(line.split()[:2] for line in lines if line.strip() and not line.startswith("#"))


def drawn(study: Study, options: argparse.Namespace) -> list[Case]:
    cases = []
    for project, revision in revisions_in(options.projects).items():
        kept = study.key / "drawn" / f"{project.replace('/', '+')}-{revision[:12]}.json"
        if not kept.exists():
            save(kept, draw(project, clone_of(project, options), revision))
        cases += load(kept, list[Case])
    return cases


def stage(study: Study, options: argparse.Namespace) -> bool:
    cases = [case for case in drawn(study, options) if case.part == options.part]
    regressions = take([case for case in cases if case.fix], options.regressions)
    ordinary = take([case for case in cases if not case.fix], options.ordinary)
    for case in sorted([*regressions, *ordinary], key=lambda case: case.name):
        study.stage(case, clone_of(case.project, options))
    print(f"Staged {len(regressions)} regressions and {len(ordinary)} ordinary commits in {study.work}.")
    return True


def require_staged(study: Study, names: list[str]) -> None:
    if not names or not set(names) <= set(study.names()):
        raise Failed(
            f"No such case is staged in {study.work}. `prepare` comes first, or for `reach`, `stage`."
        )


def each_case(study: Study, options: argparse.Namespace, step: Callable[[str], object]) -> tuple[list, bool]:
    """What `step` gave for the cases that are done, and whether none failed."""
    names = options.only or study.names()
    require_staged(study, names)

    def attempt(name: str) -> object:
        try:
            return step(name)
        except Failed as failure:
            print(f"{name}: {failure}", file=sys.stderr)
            return failure

    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(attempt, names))
    done = [outcome for outcome in outcomes if outcome and not isinstance(outcome, Failed)]
    print(f"{len(done)} of {len(names)} cases are done.")
    return done, not any(isinstance(outcome, Failed) for outcome in outcomes)


def measure_reach(study: Study, options: argparse.Namespace) -> bool:
    rdd = Rdd(options.binary, study, study.work / "home")

    def step(name: str) -> reach.Reach:
        return reach.measure(rdd, name, clone_of(study.case(name).project, options))

    reaches, went_well = each_case(study, options, step)
    print_table({options.binary: reach.table(reaches)})
    return went_well


def choose(study: Study, options: argparse.Namespace) -> bool:
    revisions = revisions_in(options.projects)
    regressions = [case for case in drawn(study, options) if case.fix]
    place = partial(place_of, options=options)
    changes = sets.pull_requests(options.samples, place)
    changes += sets.runs(regressions, revisions, place) + sets.branches(revisions, place)
    for change in changes:
        print(" ".join(change).strip())
    return True


def prepare(study: Study, options: argparse.Namespace) -> bool:
    for name, change in sets.read_list(options.list).items():
        clone = clone_of(change.project, options)
        if subprocess.run(["git", "cat-file", "-e", change.head], cwd=clone, capture_output=True).returncode:
            # No branch has the head of a pull request that was squashed.
            subprocess.run(["git", "fetch", "origin", change.head], cwd=clone, check=True)
        study.stage_change(name, change, clone)
    for step in ("bind", "count", "read", "look", "judge", "score"):
        argv = [sys.executable, __file__, step, "--work", str(study.work), "--key", str(study.key)]
        write(study.work / step, f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n')
        (study.work / step).chmod(0o755)
    print(f"The cases: {' '.join(study.names())}\nThe later steps are commands in {study.work}.")
    return True


def bind(study: Study, options: argparse.Namespace) -> bool:
    arms.bind(study, options.arm, Rdd(options.binary, study, study.work / "home").binary)
    return True


def count(study: Study, options: argparse.Namespace) -> bool:
    def step(name: str) -> bool:
        if study.change(name).set != sets.BRANCH:
            counted = hosting.first_prompts(study, options.arm, name)
            save(scoring.first_prompts_file(study, options.arm, name), counted)
        return True

    return each_case(study, options, step)[1]


def read(study: Study, options: argparse.Namespace) -> bool:
    review = hosting.HostedReview(study, options.arm, options.case)
    print(review.hand_in(sys.stdin.read()) if options.reply else review.next_page(options.again))
    return True


def look(study: Study, options: argparse.Namespace) -> bool:
    # All that follows the case is the reader's command, so argparse has left our own flags there too.
    match options.words:
        case []:
            print(plain.task(study, options.case))
        case ["--reply"]:
            print(plain.hand_in(study, options.case, sys.stdin.read()))
        case ["--page", number, *words] if number.isdecimal():
            print(plain.look(study, options.case, words, int(number)))
        case words:
            print(plain.look(study, options.case, words, page=1))
    return True


def judge(study: Study, options: argparse.Namespace) -> bool:
    if options.reply:
        print(judging.hand_in(study, options.case, sys.stdin.read()))
    else:
        print(judging.task(study, options.case, compared_arms(study, options), options.page))
    return True


def score(study: Study, options: argparse.Namespace) -> bool:
    require_staged(study, study.names())
    compared = compared_arms(study, options)
    builds = [arm for arm in compared if arm != arms.PLAIN]
    ordinary, large, pushes = (
        [name for name in study.names() if study.change(name).set == which]
        for which in (sets.ORDINARY, sets.LARGE, sets.BRANCH)
    )
    judged = {name: ruling for name in study.names() if (ruling := judging.ruling_on(study, name, compared))}
    for title, names in {"Both sets": ordinary + large, "Ordinary": ordinary, "Large": large}.items():
        rulings = [judged[name] for name in names if name in judged]
        print(f"\n## {title}: {len(rulings)} of {len(names)} cases are judged")
        print_table({arm: scoring.finds(arm, rulings) for arm in compared})
        print_table({arm: scoring.lenses(arm, rulings) for arm in builds})
        print_table({arm: scoring.reading(study, arm, names) for arm in compared}, "times the diff")
    print("\n## The branches")
    pushes.sort(key=lambda name: int(name.removeprefix("push-")))
    print_table({arm: scoring.pushes(study, arm, pushes) for arm in compared}, "characters given")
    print()
    for arm in compared:
        waiting = [name for name in study.names() if not arms.result_of(study, arm, name)]
        print(f"Still to be read by {arm}: {' '.join(waiting) or 'none'}")
    unjudged = [name for name in ordinary + large if name not in judged]
    ready = [name for name in unjudged if all(arms.result_of(study, arm, name) for arm in compared)]
    print(f"Ready for a judge: {' '.join(ready) or 'none'}")
    return True


def compared_arms(study: Study, options: argparse.Namespace) -> list[str]:
    return options.arms or [*arms.builds(study), arms.PLAIN]


def print_table(columns: dict[str, list[tuple[str, str]]], corner: str = "") -> None:
    print(f"\n| {corner} | {' | '.join(columns)} |\n| --- |{' --- |' * len(columns)}")
    for cells in zip(*columns.values(), strict=True):
        print(f"| {cells[0][0]} | {' | '.join(figure for _, figure in cells)} |")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)

    def step(name: str, function: Callable, summary: str) -> argparse.ArgumentParser:
        one = steps.add_parser(name, help=summary, description=summary)
        one.set_defaults(function=function, part="compared")
        one.add_argument("--work", type=Path, help="what reviewers may see (default: in work/ here)")
        one.add_argument("--key", type=Path, help="what they may not (default: in key/ here)")
        return one

    preparing = step("prepare", prepare, "Make a repository for each change that the arms are compared on.")
    binding = step("bind", bind, "Make a build of rdd an arm.")
    counting = step("count", count, "With no model: the size of a build's first prompts.")
    reading = step("read", read, "For a build's reader: print the next page, or take a reply.")
    looking = step("look", look, "For the plain agent: print the task, run a command, or take the reply.")
    judged = step("judge", judge, "For the judge: print the task, or take the ruling.")
    scored = step("score", score, "Print the figures, and what is still to do.")
    choosing = step("choose", choose, "Print the list of changes that the fixed rules give.")
    staging = step("stage", stage, "Draw single commits for `reach`, and make a repository for each.")
    reaching = step("reach", measure_reach, "With no model: what the first prompts hold of a later fix.")

    preparing.add_argument("--list", type=Path, default=HERE / "compared.txt")
    for one in (binding, counting, reading):
        one.add_argument("arm")
    binding.add_argument("binary")
    for one in (reading, looking, judged):
        one.add_argument("case")
    for one in (reading, judged):
        one.add_argument("--reply", action="store_true", help="take it from stdin")
    reading.add_argument("--again", action="store_true", help="go back to this prompt's first page")
    looking.add_argument("words", nargs=argparse.REMAINDER, help="--reply, or [--page N] and a command")
    judged.add_argument("--page", type=int, default=1)
    for one in (judged, scored):
        one.add_argument("--arms", nargs="+", help="default: every build that is bound, and plain")
    choosing.add_argument("samples", type=Path, help="AACR-Bench's dataset/positive_samples.json")
    choosing.add_argument("--projects", type=Path, default=HERE / "unseen.txt")
    staging.add_argument("--projects", type=Path, default=HERE / "projects.txt")
    staging.add_argument("--regressions", type=int, default=40)
    staging.add_argument("--ordinary", type=int, default=20)
    reaching.add_argument("--binary", default=str(Path(sys.executable).with_name("rdd")))
    for one in (staging, reaching):
        one.add_argument("--part", type=Part, choices=list(Part), default=Part.MEASURING)
    for one in (preparing, choosing, staging, reaching):
        one.add_argument("--clones", default=f"{HERE}/clones/{{owner}}/{{name}}", help="where each clone is")
    for one in (counting, reaching):
        one.add_argument("--only", nargs="+", metavar="CASE")
        one.add_argument("--jobs", type=int, default=1, help="cases at once")
    return parser.parse_args()


def main() -> int:
    options = parse()
    study = Study(options.work or HERE / "work" / options.part, options.key or HERE / "key" / options.part)
    try:
        if "case" in options:
            require_staged(study, [options.case])
        return 0 if options.function(study, options) else 1
    except Failed as failure:
        print(failure, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
