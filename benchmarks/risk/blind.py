"""Measure the rules and the first lens together, on a blind sample of the held-out projects.

stage  writes each case as a small repository with its change uncommitted, and the key apart from them
score  reads the reply of `rdd review --json` for each case, from NN.json, and compares it with the key
"""

import argparse
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import projects
from history import Case

from rdd import risk
from rdd.config.policy import Policy

LENSES = {"low": 0, "medium": 1, "high": 4}
GROUPS = ("security", "control", "ordinary")


def stage(options: argparse.Namespace) -> int:
    if options.cases.exists() or options.key.exists():
        sys.exit(f"Remove {options.cases} and {options.key} first, or name others.")
    held_out = projects.having(["held-out"])
    cases = [case for one in held_out for case in projects.cases_of(one, options.folder, options.source)]
    chance = random.Random(options.seed)
    sample = []
    for group in options.groups:
        sample += chance.sample([case for case in cases if case.group == group], options.each)
    chance.shuffle(sample)
    key = {}
    for number, case in enumerate(sample, start=1):
        name = f"{number:02}"
        write_repository(options.cases / name, case)
        level = risk.assess(projects.change_of(case), Policy()).level
        key[name] = {"group": case.group, "project": case.project, "commit": case.commit, "by_rules": level}
    options.key.write_text(json.dumps(key, indent=1) + "\n")
    undecided = [name for name, row in key.items() if row["by_rules"] == "medium"]
    print(f"Staged {len(key)} cases. A lens can raise only the {len(undecided)} medium ones:")
    print(*undecided)
    return 0


def write_repository(folder: Path, case: Case) -> None:
    """Nothing in it names the project, the commit or the group."""
    folder.mkdir(parents=True)
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*words: str) -> None:
        author = ("-c", "user.name=Author", "-c", "user.email=author@example.com")
        subprocess.run(["git", *author, *words], cwd=folder, env=environment, check=True)

    git("init", "--quiet", "--template=", "--initial-branch=main")
    for file in case.files:
        write(folder / file.path, file.before)
    git("add", "--all", "--force")
    git("commit", "--quiet", "--allow-empty", "--message=Start")
    for file in case.files:
        write(folder / file.path, file.after)


def write(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def score(options: argparse.Namespace) -> int:
    levels: dict[str, list[tuple[str, str]]] = defaultdict(list)
    missing = []
    for name, row in json.loads(options.key.read_text()).items():
        level = final_level(row, options.replies / f"{name}.json")
        if level:
            levels[row["group"]].append((row["by_rules"], level))
        else:
            missing.append(name)
    if missing:
        sys.exit(f"No lens has answered for these medium cases: {' '.join(missing)}")
    print("| group | cases | high by the rules | high with the lens | lenses a case |")
    print("| --- | --- | --- | --- | --- |")
    for group, pairs in sorted(levels.items()):
        by_rules = sum(first == "high" for first, _ in pairs) / len(pairs)
        with_lens = sum(final == "high" for _, final in pairs) / len(pairs)
        lenses = sum(LENSES[final] for _, final in pairs) / len(pairs)
        print(f"| {group} | {len(pairs)} | {by_rules:.1%} | {with_lens:.1%} | {lenses:.2f} |")
    return 0


def final_level(row: dict[str, Any], reply_file: Path) -> str | None:
    """None for a medium case that no lens has read. A raised one need not have finished its other lenses."""
    if row["by_rules"] != "medium":
        return row["by_rules"]
    if not reply_file.exists():
        return None
    reply = json.loads(reply_file.read_text())
    if reply.get("risk_level") == "high":
        return "high"
    return "medium" if reply["outcome"] in ("approved", "changes_requested", "escalated") else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    staging = commands.add_parser("stage")
    staging.add_argument("cases", type=Path, help="a new folder for the repositories")
    staging.add_argument("key", type=Path, help="a new file, out of the reviewer's sight")
    staging.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS[:2])
    staging.add_argument("--each", type=int, default=48, help="cases of each group")
    staging.add_argument("--seed", type=int, default=1)
    projects.add_arguments(staging)
    staging.set_defaults(run=stage)
    scoring = commands.add_parser("score")
    scoring.add_argument("replies", type=Path, help="the folder with NN.json")
    scoring.add_argument("key", type=Path)
    scoring.set_defaults(run=score)
    options = parser.parse_args()
    return options.run(options)


if __name__ == "__main__":
    sys.exit(main())
