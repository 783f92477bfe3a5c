"""What review would have cost on a repository's past commits."""

import sys
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from rdd import checks, risk
from rdd.app.reviewing.rules import load_policy
from rdd.cli.tree import Call, TypedPath, arg, command, wrong_usage
from rdd.config.policy import Policy
from rdd.git import history
from rdd.git.freeze import freeze
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Command, Refusal
from rdd.model.change import Scope
from rdd.model.reply import Line, Reply
from rdd.model.risk import LEVELS, Level
from rdd.report import output
from rdd.support import secrets
from rdd.support.text import count

_USUAL_COMMITS, _MOST_COMMITS = 100, 10_000
_BAR_WIDTH, _RULES_SHOWN, _BLOCKED_SHOWN = 30, 8, 5
_COLOURS = {"low": "green", "medium": "yellow", "high": "red"}


class _Judged(Struct):
    commit: str
    subject: str
    risk_level: Level
    lenses: list[str]
    rule: str  # of the strongest evidence
    blockers: list[str]  # the built-in checks that would have blocked it


@command(
    "review backtest",
    arg("range", nargs="?", metavar="RANGE", help="commits as git names them, such as v1.0..main"),
    arg("--last", type=int, metavar="N", help="at most N commits (100, unless RANGE has two ends)"),
    arg("--policy", type=TypedPath, metavar="FILE", help="try this policy instead of the repository's"),
)
def backtest(call: Call) -> Reply:
    """Show what review would have cost on past commits.

    No model runs and nothing is written. A merged branch counts as one commit.
    """
    commits = _commits(call)
    with Snapshot(call.repo) as snapshot:
        policy = load_policy(snapshot, freeze(snapshot, Scope(committed_only=True)), call.policy)
    judged, skipped = [], []
    for commit in _with_progress(commits):
        try:
            judged.append(_judge(call.repo, commit, policy))
        except Refusal as refusal:  # too large, or a partial clone lacks its files
            skipped.append({"commit": commit.oid, "reason": refusal.message})
    levels = {level: sum(row.risk_level == level for row in judged) for level in LEVELS}
    rules = Counter((row.rule, row.risk_level) for row in judged if row.rule)
    lenses = sum(len(row.lenses) for row in judged)
    lines: list[Line] = (
        _chart(judged, levels, rules, lenses) if judged else ["There are no commits to judge."]
    )
    lines += [f"Left out {row['commit'][:10]}: {row['reason']}" for row in skipped]
    fields = {
        "commits": judged,
        "skipped": skipped,
        "levels": levels,
        "rules": [{"rule": rule, "level": level, "commits": n} for (rule, level), n in rules.most_common()],
        "lens_runs": lenses,
        "lenses_per_commit": round(lenses / max(len(judged), 1), 2),
        "model_runs": 0,
    }
    return Reply("backtested", lines, fields)


def _commits(call: Call) -> list[history.Commit]:
    usual = Command("review", "backtest", *(["--policy", call.policy] if call.policy else []))
    if call.last is not None and not 0 < call.last <= _MOST_COMMITS:
        raise wrong_usage(f"--last takes a number from 1 to {_MOST_COMMITS:,}.", usual)
    most = call.last or (_MOST_COMMITS + 1 if ".." in (call.range or "") else _USUAL_COMMITS)
    found = history.commits(call.repo, call.range or "HEAD", most)
    if found is None and call.range:
        raise wrong_usage(f"{call.range} names no commits here. With no range, the latest are judged.", usual)
    if len(found or ()) > _MOST_COMMITS:
        raise wrong_usage(f"{call.range} has more than {_MOST_COMMITS:,} commits.", usual)
    return found or []


def _judge(repo: Repo, commit: history.Commit, policy: Policy) -> _Judged:
    with Snapshot(repo) as snapshot:  # a new one each time, or every commit's files would stay in memory
        files = snapshot.load(snapshot.edits(commit.parent, commit.oid))
    assessment = risk.assess(files, policy)
    rule = assessment.evidence[0].rule if assessment.evidence else ""
    blockers = sorted({finding.rule for finding in checks.run(files) if finding.blocks})
    return _Judged(
        commit.oid, secrets.redact(commit.subject), assessment.level, assessment.lenses, rule, blockers
    )


def _with_progress(commits: list[history.Commit]) -> Iterable[history.Commit]:
    if not output.in_colour(sys.stderr):
        return commits
    from rich.console import Console
    from rich.progress import track

    return track(commits, "Judging commits", console=Console(stderr=True), transient=True)


def _chart(
    judged: list[_Judged], levels: dict[Level, int], rules: Counter[tuple[str, Level]], lenses: int
) -> list[Line]:
    shown = rules.most_common(_RULES_SHOWN)
    width = max(len(name) for name in [*LEVELS, *(rule for (rule, _), _ in shown)])

    def bar(name: str, number: int, level: Level, note: str = "") -> Line:
        filled = "█" * max(round(_BAR_WIDTH * number / len(judged)), number > 0)
        share = f" {number:>5,} {number / len(judged):>4.0%}  {note}".rstrip()
        return [f"  {name:{width}}  ", (filled.ljust(_BAR_WIDTH), _COLOURS[level]), share]

    blocked = [row for row in judged if row.blockers]
    cost = f"{count(lenses, 'lens run')}, {lenses / len(judged):.2f} a commit"
    return [
        [(f"Reviewing {count(len(judged), 'commit')} would have taken {cost}.", "bold")],
        "",
        "By level",
        *(bar(level, number, level) for level, number in levels.items()),
        "",
        "By the rule that weighed most",
        *(bar(rule, number, level, level) for (rule, level), number in shown),
        "",
        f"The built-in checks would have blocked {count(len(blocked), 'commit')}.",
        *(
            f"  {row.commit[:10]}  {', '.join(row.blockers)}  {row.subject[:60]}"
            for row in blocked[:_BLOCKED_SHOWN]
        ),
    ]
