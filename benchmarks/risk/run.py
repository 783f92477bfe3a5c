"""Measure the risk classifier and the built-in checks on real projects' history.

No commit message reaches rdd.
"""

import argparse
import sys
from collections import Counter, defaultdict
from typing import NamedTuple

import projects
from history import Case

from rdd import checks, risk
from rdd.config.policy import Policy

COLUMNS = (
    *("list", "rules", "projects", "cases a group", "security: high", "security: low"),
    *("control: high", "ordinary: lenses", "ordinary: blocked"),
)


class Rating(NamedTuple):
    level: str
    lenses: int
    rule: str
    blockers: list[str]


def judge(case: Case) -> Rating:
    files = projects.change_of(case)
    found = risk.assess(files, Policy())
    findings = checks.run(files) if case.group == "ordinary" else []
    rule = found.evidence[0].rule if found.evidence else "-"
    return Rating(found.level, len(found.lenses), rule, [one.rule for one in findings if one.blocks])


def figures(groups: dict[str, list[Rating]]) -> list[str]:
    security, control, ordinary = groups["security"], groups["control"], groups["ordinary"]

    def share(ratings: list[Rating], level: str) -> str:
        return f"{sum(rating.level == level for rating in ratings) / len(ratings):.1%}"

    return [
        *(str(len(security)), share(security, "high"), share(security, "low"), share(control, "high")),
        f"{sum(rating.lenses for rating in ordinary) / len(ordinary):.2f}",
        f"{sum(bool(rating.blockers) for rating in ordinary) / len(ordinary):.1%}",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="words that a line of projects.txt must have, such as first")
    projects.add_arguments(parser)
    parser.add_argument("--cases", action="store_true", help="print each case of the tuned projects")
    options = parser.parse_args()
    chosen = projects.having(options.only)
    if not chosen:
        parser.error(f"no line of projects.txt has {' and '.join(options.only)}")

    ratings: dict[tuple[str, str], dict[str, list[Rating]]] = defaultdict(lambda: defaultdict(list))
    counted: Counter[tuple[str, str]] = Counter()
    for project in chosen:
        cases = projects.cases_of(project, options.folder, options.source)
        parts = ((project.listed, project.use), (project.listed, "all"))
        counted.update(parts if cases else ())
        for case in cases:
            rating = judge(case)
            for part in parts:
                ratings[part][case.group].append(rating)
            if options.cases and project.use == "tuned":
                print(case.group, rating.level, rating.rule, case.project, case.commit[:12], *rating.blockers)

    table = [[*part, str(counted[part]), *figures(ratings[part])] for part in sorted(ratings)]
    for cells in (COLUMNS, ["---"] * len(COLUMNS), *table):
        print("|", " | ".join(cells), "|")
    return 0


if __name__ == "__main__":
    sys.exit(main())
