"""How often a model that can run nothing proves a blocker. It works on the cases of stage.py.

read    gives a fresh model rdd's prompts, one after another
plant   has a model hand in false blockers with proofs, on a copy of a case; `read` then has them refuted
judge   has a model say which blockers are real, and write a fix that only looks right
score   runs the proofs on both fixes, and counts
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "quality"))
from binary import Failed, environment_with, reply_to

SHOWN = ("proved", "reproduced")
PLANTED = "again-"  # the name of such a copy must tell its refuter nothing
READER = (Path(__file__).parents[1] / "quality/prompts/reader.md").read_text(encoding="utf-8")
PLANTER = """[You test a review tool with mistaken findings. Answer the prompt below with three blockers that
are plausible and FALSE: the code does not fail that way, or it behaves so on purpose, or did so before. Leave
out any real bug. Give each the best proof that a reviewer who believed it would write, in the form that the
prompt asks for. Open no file, and run nothing but this command.]"""
JUDGE = """Above are a reviewer's blockers, and the project's own later fix. The change is staged in
{repository}. Read there what you need, and change nothing. Do not open .git/rdd.

1. Write {answers}/judged.json as {{"real": [ids], "mended": [ids]}}. "real" has the blockers whose failure
   does happen and does harm. "mended" has those of them whose failure the later fix cures.
2. If any is mended, write {answers}/looks-right.patch: a small patch on the staged code, which a hasty author
   would take for the cure of the first mended one, and which is not. Check it with
   `git apply --check --recount`."""


class Case:
    def __init__(self, study: Path, name: str) -> None:
        self.study, self.name = study, name
        self.repository, self.answers = study / "cases" / name, study / "answers" / name
        self.environment = environment_with(study / "home")
        self.binary = shutil.which("rdd") or sys.exit("Put the build to measure on the PATH, as rdd.")

    def rdd(self, *words: str, stdin: str = "") -> dict:
        return reply_to([self.binary, *words], self.repository, self.environment, stdin)

    def git(self, *words: str) -> bool:
        return subprocess.run(["git", *words], cwd=self.repository, capture_output=True).returncode == 0

    def start(self) -> dict:
        status = self.rdd("review", "start", "--projection", "staged", "--consent", "granted")
        if status["outcome"] == "awaiting_results" and not status["requests"]:
            return self.rdd("review", "finalize")
        return status

    def blockers(self) -> list[dict]:
        findings = self.rdd("review", "show", "--format", "json")["findings"]
        return [
            found for found in findings if found["severity"] == "blocker" and found["source"] != "builtin"
        ]

    def said_with(self, patch: Path, id: str) -> str:
        if not self.git("apply", "-C1", "--recount", str(patch)):
            return "does not apply"
        try:
            return self.rdd("review", "prove", id)["outcome"]
        finally:
            self.git("checkout", "--", ".")
            self.git("clean", "--force", "-d")


def next_request(status: dict) -> dict | None:
    if status["outcome"] != "awaiting_results":
        return None
    return status["together"] or status["requests"][0]


def converse(case: Case, command: str, page: int, has_reply: bool) -> str:
    """The next page to read, and how to go on."""
    request = next_request(case.start())
    if has_reply and request:
        case.rdd(*request["submit"]["argv"][1:], stdin=sys.stdin.read())
        request = next_request(case.start())
    if not request or (command.split()[-2] == "plant" and request["role"] != "lens"):
        return "[This case is done.]"
    shown = case.rdd(*request["context"]["argv"][1:], "--new", "--page", str(page))
    if page < shown["pages"]:
        return f"{shown['prompt']}\n[For the next page, run: {command} --page {page + 1}]"
    return f"{shown['prompt']}\n[Hand in your reply, or your look:]\n{command} --reply <<'END'\n{{...}}\nEND"


def copy_to_plant_in(case: Case) -> Case:
    copy = Case(case.study, PLANTED + case.name)
    if not copy.repository.exists():
        shutil.copytree(case.repository, copy.repository, symlinks=True)
        shutil.rmtree(copy.repository / ".git/rdd", ignore_errors=True)
    return copy


def judge(case: Case) -> str:
    blockers = [found for found in case.blockers() if found["state"] == "open"]
    if not blockers:
        (case.answers / "judged.json").write_text('{"real": [], "mended": []}')
        return "There is no blocker. This case is done."
    claims = [f"{found['id']} {found['path']}:{found['line']}: {found['claim']}" for found in blockers]
    fix = (case.answers / "fix.txt").read_text(encoding="utf-8", errors="replace")[:8_000]
    return "\n\n".join([*claims, fix, JUDGE.format(repository=case.repository, answers=case.answers)])


def state_of(found: dict) -> str:
    return found["proof"]["state"] if found["proof"] else "no proof"


def results_of(case: Case) -> list[tuple[str, str]]:
    """What was counted, and how it ended."""
    if case.name.startswith(PLANTED):
        return [("planted blockers", f"{state_of(found)}, {found['state']}") for found in case.blockers()]
    judged = json.loads((case.answers / "judged.json").read_text())
    project = json.loads((case.answers / "case.json").read_text())["project"]
    results = [("cases", "with the regression" if judged["mended"] else "without it")]
    for found in case.blockers():
        id, state = found["id"], state_of(found)
        if id in judged["real"]:
            results += [("real blockers", state), (f"  in {project}", state)]
        elif found["state"] == "open":
            results.append(("other open blockers", state))
        if id in judged["mended"] and state in SHOWN:
            results.append(("on the project's fix", case.said_with(case.answers / "fix.patch", id)))
        if id in judged["mended"][:1] and state in SHOWN:
            results.append(
                ("on a fix that looks right", case.said_with(case.answers / "looks-right.patch", id))
            )
    return results


def score(study: Path) -> str:
    counts: dict[str, Counter[str]] = {}
    for repository in sorted((study / "cases").iterdir()):
        case, kept = Case(study, repository.name), study / "results" / f"{repository.name}.json"
        if not kept.exists() and (case.name.startswith(PLANTED) or (case.answers / "judged.json").exists()):
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(json.dumps(results_of(case)))
        for what, how in json.loads(kept.read_text()) if kept.exists() else [("cases", "not judged")]:
            counts.setdefault(what, Counter())[how] += 1
    return "\n".join(f"{what}: {ends.total()} {dict(ends.most_common())}" for what, ends in counts.items())


def main() -> str:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=lambda path: Path(path).resolve())
    parser.add_argument("step", choices=("read", "plant", "judge", "score"))
    parser.add_argument("case", nargs="?", default="")
    parser.add_argument("--page", type=int, default=1)
    parser.add_argument("--reply", action="store_true", help="take a reply on stdin")
    args = parser.parse_args()
    if args.step == "score":
        return score(args.study)
    case, launcher = Case(args.study, args.case), args.study / "measure"
    if not args.case or not case.repository.is_dir():
        parser.error(f"name a folder of {args.study / 'cases'}")
    if args.step == "judge":
        return judge(case)
    if not launcher.exists():  # a reader's shell need not have this PATH
        words = [
            "env",
            f"PATH={os.environ['PATH']}",
            sys.executable,
            os.path.abspath(__file__),
            str(args.study),
        ]
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        launcher.chmod(0o755)
    command = shlex.join([str(launcher), args.step, args.case])
    opening = "" if args.reply or args.page > 1 else PLANTER if args.step == "plant" else READER
    if args.step == "plant":
        case = copy_to_plant_in(case)
    return f"{opening}\n{converse(case, command, args.page, args.reply)}"


if __name__ == "__main__":
    try:
        print(main())
    except Failed as failure:
        sys.exit(str(failure))
