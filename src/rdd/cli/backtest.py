"""The command that shows what review would have cost on past commits."""

import sys
from collections import Counter
from collections.abc import Iterable

from rdd.app import backtest as app
from rdd.app.backtest import Backtest, BacktestOptions, JudgedCommit, Saving
from rdd.cli.tree import Call, TypedPath, arg, command
from rdd.config import policy
from rdd.git.history import Commit
from rdd.model.reply import Line, Reply
from rdd.model.risk import LEVELS, Level
from rdd.report import output
from rdd.support.text import count, some

_BAR_WIDTH, _LONGEST_SUBJECT = 30, 66
_RULES_SHOWN, _HIGH_SHOWN, _BLOCKED_SHOWN = 8, 15, 5
_COLOURS = {"low": "green", "medium": "yellow", "high": "red"}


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
    tested = app.backtest(call.repo, BacktestOptions(call.range, call.last, call.policy), _with_progress)
    lens_runs = _lens_runs(tested.commits)
    rules = _by_rule(tested.commits).most_common()
    fields = {
        "commits": tested.commits,
        "skipped": tested.skipped,
        "levels": _by_level(tested.commits),
        "rules": [{"rule": rule, "level": level, "commits": number} for (rule, level), number in rules],
        "savings": tested.savings,
        "lens_runs": lens_runs,
        "lenses_per_commit": round(lens_runs / max(len(tested.commits), 1), 2),
        "model_runs": 0,
    }
    return Reply("backtested", _lines(tested), fields)


def _with_progress(commits: list[Commit]) -> Iterable[Commit]:
    if not output.in_colour(sys.stderr):
        return commits
    from rich.console import Console
    from rich.progress import track

    return track(commits, "Judging commits", console=Console(stderr=True), transient=True)


def _lens_runs(commits: list[JudgedCommit]) -> int:
    return sum(len(commit.lenses) for commit in commits)


def _by_level(commits: list[JudgedCommit]) -> dict[Level, int]:
    return {level: sum(commit.risk_level == level for commit in commits) for level in LEVELS}


def _by_rule(commits: list[JudgedCommit]) -> Counter[tuple[str, Level]]:
    return Counter((commit.rule, commit.risk_level) for commit in commits if commit.rule)


def _lines(tested: Backtest) -> list[Line]:
    left_out: list[Line] = [f"Left out {one.commit[:10]}: {one.reason}" for one in tested.skipped]
    if not tested.commits:
        return ["There are no commits to judge.", *left_out]
    return [
        *_chart(tested.commits),
        *_high(tested.commits),
        *_blocked(tested.commits),
        *left_out,
        *_savings(tested.savings),
    ]


def _chart(commits: list[JudgedCommit]) -> list[Line]:
    rules = _by_rule(commits).most_common(_RULES_SHOWN)
    width = max(len(name) for name in [*LEVELS, *(rule for (rule, _), _ in rules)])

    def bar(name: str, number: int, level: Level, note: str = "") -> Line:
        share = number / len(commits)
        filled = "█" * max(round(_BAR_WIDTH * share), 1) if number else ""
        figures = f" {number:>5,} {share:>4.0%}  {note}".rstrip()
        return [f"  {name:{width}}  ", (filled.ljust(_BAR_WIDTH), _COLOURS[level]), figures]

    lens_runs = _lens_runs(commits)
    cost = f"{count(lens_runs, 'lens run')}, {lens_runs / len(commits):.2f} a commit"
    return [
        [(f"Reviewing {count(len(commits), 'commit')} would have taken {cost}.", "bold")],
        "That is by the rules alone: a lens can raise a medium commit.",
        "",
        "By level",
        *(bar(level, number, level) for level, number in _by_level(commits).items()),
        "",
        "By the rule that weighed most",
        *(bar(rule, number, level, level) for (rule, level), number in rules),
    ]


def _high(commits: list[JudgedCommit]) -> list[Line]:
    high = [(one, one.evidence) for one in commits if one.risk_level == "high" and one.evidence]
    lines: list[Line] = ["", "High risk, newest first"] if high else []
    for commit, evidence in high[:_HIGH_SHOWN]:
        lines.append(["  ", (commit.commit[:10], "bold"), f"  {commit.subject[:_LONGEST_SUBJECT]}"])
        lines.append([" " * 14, (f"{evidence.path}: {evidence.reason}", "dim")])
    if len(high) > _HIGH_SHOWN:
        lines.append(f"  And {len(high) - _HIGH_SHOWN:,} more, which --json lists.")
    return lines


def _blocked(commits: list[JudgedCommit]) -> list[Line]:
    blocked = [commit for commit in commits if commit.blockers]
    lines: list[Line] = ["", f"The built-in checks would have blocked {count(len(blocked), 'commit')}."]
    for commit in blocked[:_BLOCKED_SHOWN]:
        lines.append(
            f"  {commit.commit[:10]}  {', '.join(commit.blockers)}  {commit.subject[:_LONGEST_SUBJECT]}"
        )
    return lines


def _savings(savings: list[Saving]) -> list[Line]:
    if not savings:
        return ["No line of a policy would save enough to be worth proposing."]
    lines: list[Line] = [
        "",
        [(f"These lines of {policy.PATH} would save the most.", "bold")],
        "Add one only if a single lens is enough for whatever changes there.",
    ]
    for saving in savings:
        saved = f"{count(saving.lens_runs, 'lens run')} on {count(saving.commits, 'commit')}"
        lines += ["", [(f"# Saves {saved}, high for: {some(saving.rules, 3)}", "dim")], *saving.lines]
    return lines
