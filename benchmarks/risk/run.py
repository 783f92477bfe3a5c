"""Measure the risk classifier and the built-in checks on real projects' history.

Each project is cloned once, and its cases are kept beside the clone. No commit message reaches rdd.
"""

import argparse
import hashlib
import pickle
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from history import Case, draw

from rdd import checks, risk
from rdd.config.policy import Policy
from rdd.model.change import MOST_FILE_BYTES, Content, Edit, FileChange, Version

HERE = Path(__file__).parent
CASES_PER_GROUP = 15
COLUMNS = (
    *("list", "rules", "projects", "cases a group", "security: high", "security: low"),
    *("control: high", "ordinary: lenses", "ordinary: blocked"),
)


class Verdict(NamedTuple):
    level: str
    lenses: int
    rule: str
    blockers: list[str]


def cases_of(project: str, revision: str, folder: Path, source: str) -> list[Case]:
    owner, name = project.split("/")
    clone, kept = folder / f"{owner}+{name}.git", folder / f"{owner}+{name}+{revision[:12]}.cases"
    if not kept.exists():
        if not clone.exists():
            print(f"Cloning {project}", file=sys.stderr)
            url = source.format(owner=owner, name=name)
            subprocess.run(["git", "clone", "--quiet", "--bare", "--", url, clone], check=True)
        drawn = kept.with_suffix(".part")
        drawn.write_bytes(pickle.dumps(draw(project, clone, revision, CASES_PER_GROUP)))
        drawn.replace(kept)
    return pickle.loads(kept.read_bytes())


def change_of(case: Case) -> list[FileChange]:
    contents: dict[str, Content] = {}

    def version(path: str, data: bytes | None) -> Version | None:
        if data is None:
            return None
        oid = hashlib.sha256(data).hexdigest()
        contents[oid] = "too_large" if len(data) > MOST_FILE_BYTES else "binary" if b"\0" in data else data
        return Version(path, "100644", oid)

    edits = [Edit(version(path, before), version(path, after)) for path, before, after in case.files]
    return [FileChange(edit, contents) for edit in edits if edit.before != edit.after]


def judge(case: Case) -> Verdict:
    files = change_of(case)
    found = risk.assess(files, Policy())
    findings = checks.run(files) if case.group == "ordinary" else []
    rule = found.evidence[0].rule if found.evidence else "-"
    return Verdict(found.level, len(found.lenses), rule, [one.rule for one in findings if one.blocks])


def figures(groups: dict[str, list[Verdict]]) -> list[str]:
    security, control, ordinary = groups["security"], groups["control"], groups["ordinary"]

    def share(verdicts: list[Verdict], level: str) -> str:
        return f"{sum(verdict.level == level for verdict in verdicts) / len(verdicts):.1%}"

    return [
        *(str(len(security)), share(security, "high"), share(security, "low"), share(control, "high")),
        f"{sum(verdict.lenses for verdict in ordinary) / len(ordinary):.2f}",
        f"{sum(bool(verdict.blockers) for verdict in ordinary) / len(ordinary):.1%}",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="words that a line of projects.txt must have, such as first")
    parser.add_argument("--folder", type=Path, default=HERE / "clones", help="for the clones and their cases")
    parser.add_argument("--source", default="https://github.com/{owner}/{name}.git", help="where to clone")
    parser.add_argument("--cases", action="store_true", help="print each case of the tuned projects")
    options = parser.parse_args()
    rows = [line.split() for line in (HERE / "projects.txt").read_text().splitlines() if line[0] != "#"]
    if not (rows := [row for row in rows if set(options.only) <= set(row)]):
        parser.error(f"no line of projects.txt has {' and '.join(options.only)}")
    options.folder.mkdir(parents=True, exist_ok=True)

    verdicts: dict[tuple[str, str], dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    projects: Counter[tuple[str, str]] = Counter()
    for project, revision, listed, use in rows:
        try:
            cases = cases_of(project, revision, options.folder, options.source)
        except subprocess.CalledProcessError:
            sys.exit(f"{project} could not be read at {revision}. Run this again to resume.")
        parts = ((listed, use), (listed, "all"))
        projects.update(parts if cases else ())
        for case in cases:
            verdict = judge(case)
            for part in parts:
                verdicts[part][case.group].append(verdict)
            if options.cases and use == "tuned":
                print(case.group, verdict.level, verdict.rule, project, case.commit[:12], *verdict.blockers)

    table = [[*part, str(projects[part]), *figures(verdicts[part])] for part in sorted(verdicts)]
    for cells in (COLUMNS, ["---"] * len(COLUMNS), *table):
        print("|", " | ".join(cells), "|")
    return 0


if __name__ == "__main__":
    sys.exit(main())
