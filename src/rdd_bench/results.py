"""The result of a run or of an analysis: made, stored, shown and compared."""

import hashlib
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from rdd_bench.calls import Call
from rdd_bench.problem import Problem
from rdd_bench.sandbox import ask_once
from rdd_bench.score import Metrics, classify, measure, total

SCHEMA = "rdd-bench/1"
Status = Literal["completed", "failed", "unsupported"]
Shape = TypeVar("Shape")


class Build(Struct):
    binary: str
    version: str
    hash: str


class Seen(Struct):
    command: str
    exit_code: int
    state: str
    block: str | None


class Travelled(Struct):
    name: str
    status: Status
    reason: str = ""
    metrics: Metrics | None = None  # an unsupported journey has none, rather than zeros
    calls: list[Seen] = []


class Result(Struct):
    schema: str
    kind: Literal["driven", "observed"]
    build: Build
    counts: dict[str, int]
    totals: Metrics
    journeys: list[Travelled]
    warnings: list[str] = []


def build_of(binary: Path) -> Build:
    """A launcher is the same in every build, so the tool's own hash comes before its file's."""
    said = ask_once(binary, "--version")
    version = said.reply.get("version") or ("" if said.exit_code else said.stdout.strip().partition("\n")[0])
    digest = said.reply.get("hash") or hashlib.sha256(binary.read_bytes()).hexdigest()
    return Build(str(binary), str(version or "unknown"), str(digest))


def travelled(name: str, calls: Sequence[Call], status: Status, reason: str = "") -> Travelled:
    seen = [Seen(shlex.join(call.argv), call.exit_code, call.state, classify(call)) for call in calls]
    return Travelled(name, status, reason, measure(calls), seen)


def result_of(kind: Literal["driven", "observed"], build: Build, journeys: list[Travelled]) -> Result:
    statuses = Counter(journey.status for journey in journeys)
    order: tuple[Status, ...] = ("completed", "failed", "unsupported")
    totals = total([journey.metrics for journey in journeys if journey.metrics])
    return Result(SCHEMA, kind, build, {status: statuses[status] for status in order}, totals, journeys)


def decode(text: str, shape: type[Shape], what: str) -> Shape:
    """A stored object of ours. The schema is read first, since another one may have other fields."""
    try:
        stored = msgspec.json.decode(text, type=dict[str, object])
        if stored.get("schema") != SCHEMA:
            raise ValueError(f"its schema is {stored.get('schema')!r}, and this version reads {SCHEMA!r}")
        return msgspec.convert(stored, shape)
    except (ValueError, RecursionError) as error:
        raise Problem("unreadable", f"{what} cannot be read: {error}.") from None


def describe(result: Result) -> list[str]:
    rows = [["journey", "commands", "prompts", "tokens", "blocks", "recovery", "models", "bytes"]]
    rows += [_row(journey.name, journey.metrics) for journey in result.journeys if journey.metrics]
    lines = [*_table(rows), ""]
    notes = [f"{one.status}: {one.name}: {one.reason}" for one in result.journeys if one.reason]
    if notes:
        lines += [*notes, ""]
    summary = [[name, f"{value:,}"] for name, value in _figures(result).items()]
    return [*lines, _heading(result), *_table(summary)]


def _row(name: str, metrics: Metrics) -> list[str]:
    figures = (
        metrics.commands_to_completion,
        metrics.human_prompts,
        metrics.manual_tokens,
        sum(metrics.blocks.values()),
        metrics.recovery_round_trips,
        metrics.model_runs,
        metrics.human_surface_bytes,
    )
    return [name, *map(str, figures)]


def compare(before: Result, after: Result) -> tuple[dict[str, object], list[str], list[str]]:
    """The comparison as fields and as lines, and the warnings about it."""
    if before.kind != after.kind:
        raise Problem(
            "not_comparable",
            "One result is driven and the other observed. A fixed corpus and an agent's session do "
            "different work, so their figures cannot be compared.",
        )
    warnings = []
    if before.build.hash == after.build.hash:
        warnings.append("Both results came from the same build. If you meant two, one binary was stale.")
    old, new = ({one.name: one for one in result.journeys if one.metrics} for result in (before, after))
    unshared = sorted(old.keys() ^ new.keys())
    if unshared:
        warnings.append(f"The totals cover different journeys: only one result measured {unshared[0]}.")
    if before.counts.get("failed") or after.counts.get("failed"):
        warnings.append("A failed journey stops early, which makes its figures look smaller.")
    changed = [
        name
        for name in old
        if name in new and (old[name].status, old[name].metrics) != (new[name].status, new[name].metrics)
    ]
    was, now = _figures(before), _figures(after)
    rows = [[name, f"{was[name]:,}", f"{now[name]:,}", f"{now[name] - was[name]:+,}"] for name in was]
    lines = [f"before: {_heading(before)}", f"after:  {_heading(after)}"]
    lines += _table([["", "before", "after", "change"], *rows]) + [f"changed: {name}" for name in changed]
    sides = {
        side: {"build": result.build, "counts": result.counts, "totals": result.totals}
        for side, result in (("before", before), ("after", after))
    }
    return {"kind": before.kind, **sides, "changed": changed, "unshared": unshared}, lines, warnings


def _figures(result: Result) -> dict[str, int]:
    statuses = ("completed", "failed", "unsupported")
    return {f"journeys {status}": result.counts.get(status, 0) for status in statuses} | result.totals.rows()


def _heading(result: Result) -> str:
    return f"{result.kind}, version {result.build.version}, build {result.build.hash[:12]}"


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
