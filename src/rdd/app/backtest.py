"""What review would have cost on a repository's past commits, and which policy would have cost less."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rdd import checks, risk, secrets
from rdd.app.reviewing.rules import load_policy
from rdd.config import policy_lines
from rdd.config.policy import PathSetting, Policy
from rdd.git import history
from rdd.git.freeze import freeze
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Action, Refusal
from rdd.model.change import FileChange, Scope
from rdd.model.risk import LENSES, Assessment, Evidence, Level, worth_showing
from rdd.risk import kinds
from rdd.risk.files import paths_of

_USUAL_COMMITS, _MOST_COMMITS = 100, 10_000
_MOST_SAVINGS = 3
_RUNS_SAVED_BY_MEDIUM = len(LENSES) - 1
_LOWER_EVERYTHING = PathSetting(["*"], at_most="medium")

Progress = Callable[[list[history.Commit]], Iterable[history.Commit]]


class BacktestOptions(NamedTuple):
    revisions: str | None = None
    last: int | None = None
    policy_file: str | None = None


class JudgedCommit(Struct):
    commit: str
    subject: str
    risk_level: Level
    lenses: list[str]
    rule: str  # of `evidence`
    evidence: Evidence | None  # the strongest that is worth showing
    blockers: list[str]  # the built-in checks that would have blocked it


class SkippedCommit(Struct):
    commit: str
    reason: str


class Saving(Struct):
    """What lowering one path to medium saves, once the savings before it are made."""

    match: str
    commits: int
    lens_runs: int
    rules: list[str]  # that made those commits high
    lines: list[str]  # to add to the policy


class Backtest(NamedTuple):
    commits: list[JudgedCommit]
    skipped: list[SkippedCommit]
    savings: list[Saving]


class _Lowerable(NamedTuple):
    """A high commit that would be medium if a policy lowered all of these patterns."""

    patterns: frozenset[str]
    rule: str


def backtest(repo: Repo, options: BacktestOptions, with_progress: Progress = iter) -> Backtest:
    commits = _commits(repo, options)
    with Snapshot(repo) as snapshot:
        policy = load_policy(snapshot, freeze(snapshot, Scope(committed_only=True)), options.policy_file)
    judged, skipped, lowerable = [], [], []
    for commit in with_progress(commits):
        try:
            # A new snapshot each time, or every commit's files would stay in memory.
            with Snapshot(repo) as snapshot:
                files = snapshot.load(snapshot.edits(commit.parent, commit.oid))
        except Refusal as refusal:  # too large, or a partial clone lacks its files
            skipped.append(SkippedCommit(commit.oid, refusal.message))
            continue
        assessment = risk.assess(files, policy)
        judged.append(_judged(commit, files, assessment))
        patterns = _patterns_to_lower(files, assessment, policy)
        if patterns:
            lowerable.append(_Lowerable(patterns, judged[-1].rule))
    return Backtest(judged, skipped, _savings(lowerable))


def _commits(repo: Repo, options: BacktestOptions) -> list[history.Commit]:
    def wrong_usage(message: str) -> Refusal:
        usual = Action("review backtest", policy=options.policy_file)
        return Refusal("usage", message, next=usual, exit_code=2)

    if options.last is not None and not 0 < options.last <= _MOST_COMMITS:
        raise wrong_usage(f"--last takes a number from 1 to {_MOST_COMMITS:,}.")
    has_two_ends = ".." in (options.revisions or "")
    most = options.last or (_MOST_COMMITS + 1 if has_two_ends else _USUAL_COMMITS)
    found = history.commits(repo, options.revisions or "HEAD", most)
    if found is None and options.revisions:
        raise wrong_usage(f"{options.revisions} names no commits here. With no range, the latest are judged.")
    if found and len(found) > _MOST_COMMITS:
        raise wrong_usage(f"{options.revisions} has more than {_MOST_COMMITS:,} commits.")
    return found or []


def _judged(commit: history.Commit, files: list[FileChange], assessment: Assessment) -> JudgedCommit:
    evidence = next(iter(worth_showing(assessment.evidence)), None)
    return JudgedCommit(
        commit=commit.oid,
        subject=secrets.redact(commit.subject),
        risk_level=assessment.level,
        lenses=assessment.lenses,
        rule=evidence.rule if evidence else "",
        evidence=evidence,
        blockers=sorted({finding.rule for finding in checks.run(files) if finding.blocks}),
    )


def _patterns_to_lower(files: list[FileChange], assessment: Assessment, policy: Policy) -> frozenset[str]:
    """Empty unless the commit is high, and neither the policy itself nor a leaked secret makes it so."""
    high = [file for file in files if assessment.levels[file.path] == "high"]
    paths = [path for file in high for path in paths_of(file)]
    is_a_leak = any(evidence.rule == "secret-added" for evidence in assessment.evidence)
    if not high or is_a_leak or not all(path.isprintable() for path in paths):
        return frozenset()
    if risk.assess(high, replace(policy, path=[*policy.path, _LOWER_EVERYTHING])).level == "high":
        return frozenset()
    return frozenset(policy_lines.exactly(_place_to_lower(path)) for path in paths)


def _place_to_lower(path: str) -> str:
    """A source folder is never proposed whole: that would lower code which no commit here has touched."""
    if kinds.kind_of(path) is kinds.CI and "/" in path:
        return posixpath.dirname(path) + "/"
    return kinds.side_folder(path) or path


def _savings(commits: list[_Lowerable]) -> list[Saving]:
    """Each time, the one pattern that makes the most of the remaining commits medium."""
    savings: list[Saving] = []
    while len(savings) < _MOST_SAVINGS:
        one_away = Counter(min(commit.patterns) for commit in commits if len(commit.patterns) == 1)
        # One commit is too little to say of a single file that it is harmless.
        worthwhile = [(one, saved) for one, saved in one_away.most_common() if saved > 1 or one.endswith("/")]
        if not worthwhile:
            break
        pattern, saved = worthwhile[0]
        rules = Counter(commit.rule for commit in commits if commit.patterns == {pattern})
        lines = policy_lines.path_table([pattern], "at_most", "medium")
        savings.append(
            Saving(
                pattern,
                saved,
                saved * _RUNS_SAVED_BY_MEDIUM,
                [rule for rule, _ in rules.most_common()],
                lines,
            )
        )
        commits = [commit._replace(patterns=commit.patterns - {pattern}) for commit in commits]
    return savings
