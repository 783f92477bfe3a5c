"""Measure what reviews catch on real regressions, against a plain agent. See docs/quality.md.

Each step can be run again, and goes on from what is there. It exits 1 if a case failed.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import arms
import judging
import reach
from binary import Failed, Rdd
from cases import Case, Part, draw, take
from readers import Reader
from study import Study, load, save, write

HERE = Path(__file__).resolve().parent


def clone_of(project: str, options: argparse.Namespace) -> Path:
    owner, name = project.split("/")
    clone = Path(options.clones.format(owner=owner, name=name))
    if not clone.exists():
        subprocess.run(["git", "clone", "--bare", f"https://github.com/{project}", clone], check=True)
    return clone


def drawn(study: Study, options: argparse.Namespace) -> list[Case]:
    cases = []
    for line in options.projects.read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("#"):
            project, revision = line.split()[:2]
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


def each_case(study: Study, options: argparse.Namespace, step: Callable[[str], object]) -> tuple[list, bool]:
    """What `step` gave for the cases that are done, and whether none failed."""
    names = options.only or study.names()
    if not names or not set(names) <= set(study.names()):
        sys.exit(f"No such case is staged in {study.work}. The step `stage` comes first.")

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


def review(study: Study, options: argparse.Namespace) -> bool:
    reader = Reader(study.arm(options.arm) / "prompts", options.command)

    def result_of(name: str) -> arms.Result | None:
        if options.step == "plain":
            return arms.plain_review(study, name, reader)
        if options.reviewer == "host":
            return arms.host_review(
                Rdd(options.binary, study, study.work / "home"), options.arm, name, reader
            )
        flags = ["--reviewer", options.reviewer]
        if options.model:
            flags += ["--model", options.model]
        return arms.review_by(Rdd(options.binary, study, home=None), options.arm, name, flags)

    def step(name: str) -> bool:
        kept = arms.result_file(study, options.arm, name)
        result = None if kept.exists() else result_of(name)
        if result:
            save(kept, result)
        return kept.exists()

    _, went_well = each_case(study, options, step)
    list_waiting(reader)
    return went_well


def judge(study: Study, options: argparse.Namespace) -> bool:
    reader = Reader(study.key / "judge", options.command)
    _, went_well = each_case(study, options, lambda name: judging.judge(study, name, options.arms, reader))
    list_waiting(reader)
    return went_well


def score(study: Study, options: argparse.Namespace) -> bool:
    def step(name: str) -> dict[str, judging.Judged] | None:
        kept = study.key / name / "judged.json"
        judged = load(kept, dict[str, judging.Judged]) if kept.exists() else {}
        if not judged.keys() >= set(options.arms):
            return None
        for arm in options.arms:
            if judged[arm].is_confirmed and not judged[arm].found:
                print(f"{name}: missed by {arm}")
            if judged[arm].blocked_without_cause:
                print(f"{name}: blocked without cause by {arm}")
        return judged

    cases, went_well = each_case(study, options, step)
    print_table({arm: judging.score([case[arm] for case in cases]) for arm in options.arms})
    return went_well


def list_waiting(reader: Reader) -> None:
    listing = reader.folder / "waiting.txt"
    write(listing, "".join(f"{path}\n" for path in sorted(set(reader.waiting))))
    if reader.waiting:
        print(f"{len(set(reader.waiting))} prompts wait for a reader. {listing} lists them.")
        print("Save the reply to each NAME.prompt.md beside it as NAME.reply.json, and run this step again.")


def print_table(columns: dict[str, list[tuple[str, str]]]) -> None:
    print(f"\n| | {' | '.join(columns)} |\n| --- |{' --- |' * len(columns)}")
    for cells in zip(*columns.values(), strict=True):
        print(f"| {cells[0][0]} | {' | '.join(figure for _, figure in cells)} |")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)

    def step(name: str, function: Callable, summary: str) -> argparse.ArgumentParser:
        one = steps.add_parser(name, help=summary, description=summary)
        one.set_defaults(function=function)
        one.add_argument("--part", type=Part, choices=list(Part), default=Part.MEASURING)
        one.add_argument("--work", type=Path, help="what reviewers may see (default: work/PART here)")
        one.add_argument("--key", type=Path, help="what they may not (default: key/PART here)")
        one.add_argument("--only", nargs="+", metavar="CASE")
        one.add_argument("--jobs", type=int, default=1, help="cases at once")
        return one

    staging = step("stage", stage, "Draw the cases, and make a repository for each.")
    reaching = step("reach", measure_reach, "With no model: what the first prompts hold, and their size.")
    reviewing = step("review", review, "Review each case with rdd.")
    plain = step("plain", review, "Review each case with a plain agent.")
    judged = step("judge", judge, "Ask a judge about the arms' findings.")
    scoring = step("score", score, "Print the figures.")

    staging.add_argument("--projects", type=Path, default=HERE / "projects.txt")
    staging.add_argument("--regressions", type=int, default=40)
    staging.add_argument("--ordinary", type=int, default=20)
    reviewing.add_argument("--reviewer", default="host", help="any that rdd takes; host hands out files")
    reviewing.add_argument("--model")
    reviewing.add_argument("--arm", default="rdd", help="a name for this run")
    plain.add_argument("--arm", default="plain", help="a name for this run")
    for one in (staging, reaching):
        one.add_argument("--clones", default=f"{HERE}/clones/{{owner}}/{{name}}", help="where each clone is")
    for one in (reaching, reviewing):
        one.add_argument("--binary", default=str(Path(sys.executable).with_name("rdd")))
    for one in (reviewing, plain, judged):
        one.add_argument("--command", help="a program that reads a prompt on stdin and prints the reply")
    for one in (judged, scoring):
        one.add_argument("--arms", nargs="+", default=["rdd", "plain"])
    return parser.parse_args()


def main() -> int:
    options = parse()
    study = Study(options.work or HERE / "work" / options.part, options.key or HERE / "key" / options.part)
    return 0 if options.function(study, options) else 1


if __name__ == "__main__":
    sys.exit(main())
