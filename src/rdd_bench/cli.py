"""`rdd-bench`. Exit codes: 0 measured, 1 a journey failed or none completed, 2 bad usage or input."""

import argparse
import io
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, NoReturn

import msgspec

from rdd_bench import driver, journeys, recording, results
from rdd_bench.problem import Failed, Problem
from rdd_bench.sandbox import program_name


class Report(NamedTuple):
    fields: object
    lines: list[str]
    warnings: list[str]
    exit_code: int = 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if "--json" in sys.argv:
            _print_error("usage", f"{self.prog}: {message}.")
        super().error(message)


def count(text: str) -> int:
    if not 0 < int(text) <= 10_000:
        raise argparse.ArgumentTypeError("must be from 1 to 10000")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser("rdd-bench", description="Measure the friction of a review tool, from outside.")
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(handler: Callable[[argparse.Namespace], Report]) -> Callable[..., argparse.Action]:
        """Returns the function that adds an argument to it."""
        summary = handler.__doc__
        command = commands.add_parser(handler.__name__, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(handler=handler)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        command.add_argument("--cwd", metavar="DIR", help="work as if started in DIR")
        return command.add_argument

    runs, records, analyzes, compares = map(add_command, (run, record, analyze, compare))
    for add in (runs, records):
        add(
            "--binary",
            required=True,
            metavar="PATH",
            help="the tool to measure: a path, or a name on the PATH",
        )
    for add in (runs, analyzes):
        add("--out", type=Path, metavar="FILE", help="also write the result there, as JSON")
    runs("--only", nargs="+", action="extend", default=[], metavar="NAME", help="journeys or groups; * works")
    runs("--axis", nargs="+", action="extend", default=[], choices=journeys.AXES, help="add these groups")
    runs(
        "--repo", type=Path, metavar="DIR", help="the repository that real-world replays (default: this one)"
    )
    runs("--commits", type=count, default=20, metavar="N", help="how many real-world replays (default: 20)")
    runs("--corpus", type=Path, metavar="FILE", help="your own journeys, in place of the core corpus")
    runs(
        "--jobs",
        type=count,
        default=(os.cpu_count() or 1) + 1,  # some journeys only wait
        metavar="N",
        help="journeys at once (default: one more than the cores)",
    )
    records("--out", type=Path, required=True, metavar="FILE", help="the log; the shim goes beside it")
    records("agent", nargs="*", metavar="COMMAND", help="after --: run this, with the prompt on its stdin")
    analyzes("log", type=Path, metavar="LOG", help="from record")
    compares("before", type=Path, metavar="BEFORE", help="a result, from --out")
    compares("after", type=Path, metavar="AFTER", help="another")
    return parser


def run(args: argparse.Namespace) -> Report:
    """Drive a binary through the corpus, and run the advice that it gives on the way."""
    binary = _binary(args.binary)
    if args.repo and "real-world" not in args.axis:
        raise Problem("usage", "--repo is only used with --axis real-world.")
    if args.out and (args.out.is_dir() or not os.access(args.out.parent, os.W_OK)):
        raise Problem("usage", f"--out {args.out} is not a file in a folder that you may write to.")
    files = [args.corpus] if args.corpus else [journeys.FOLDER / f"{name}.toml" for name in journeys.CORE]
    if "damaged-store" in args.axis:
        files.append(journeys.FOLDER / "damaged-store.toml")
    corpus = journeys.load(files)
    if "real-world" in args.axis:
        corpus.journeys |= journeys.replays(args.repo or Path(), args.commits)
    chosen, build = journeys.select(corpus.journeys, args.only), results.build_of(binary)
    done = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for journey in pool.map(lambda name: driver.travel(name, chosen[name], corpus, binary), chosen):
            done.append(journey)
            _say(f"[{len(done)}/{len(chosen)}] {journey.status}: {journey.name}")
    result = results.result_of("driven", build, done)
    if results.build_of(binary) != build:
        result.warnings.append("The binary changed during the run, so these figures are of no one build.")
    return _reported(result, args.out)


def record(args: argparse.Namespace) -> Report:
    """Put a shim in front of a tool, to log what a real agent meets."""
    binary, log = _binary(args.binary), args.out.resolve()
    folder = recording.prepare(binary, log)
    prompt = folder / "prompt.md"
    prompt.write_text(recording.PROMPT.read_text("utf-8").replace("{tool}", program_name(binary)), "utf-8")
    scoring = ["rdd-bench", "analyze", str(log)]
    fields = {"schema": results.SCHEMA, "log": str(log), "shim": str(folder), "prompt": str(prompt)}
    lines = [f"Then: {shlex.join(scoring)}"]
    exit_code = 0
    if args.agent:
        env = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ.get('PATH', '')}", "CI": "1"}
        agent = [shutil.which(args.agent[0], path=env["PATH"]) or args.agent[0], *args.agent[1:]]
        with prompt.open("rb") as given:
            exit_code = int(bool(subprocess.run(agent, env=env, stdin=given, stdout=sys.stderr).returncode))
    else:
        setting = f'export PATH={shlex.quote(str(folder))}:"$PATH" CI=1'
        if os.name == "nt":
            setting = f'$env:PATH = "{folder};$env:PATH"; $env:CI = "1"'
        lines[:0] = [
            "In the shell that will start the agent:",
            f"  {setting}",
            f"Give it the prompt in {prompt}",
        ]
    return Report(fields | {"next_argv": scoring}, lines, [], exit_code)


def analyze(args: argparse.Namespace) -> Report:
    """Score a recorded log as a run is scored."""
    return _reported(recording.analyze(args.log), args.out)


def compare(args: argparse.Namespace) -> Report:
    """Print two results side by side."""
    before, after = (
        results.decode(path.read_text("utf-8-sig", "replace"), results.Result, f"The result {path}")
        for path in (args.before, args.after)
    )
    fields, lines, warnings = results.compare(before, after)
    return Report({"schema": results.SCHEMA, **fields, "warnings": warnings}, lines, warnings)


def _binary(named: str) -> Path:
    found = shutil.which(named)
    if not found:
        raise Problem(
            "not_a_binary", f"{named} is not a program that can be run, at that path or on the PATH."
        )
    return Path(os.path.abspath(found))


def _reported(result: results.Result, out: Path | None) -> Report:
    if not result.counts["completed"]:
        result.warnings.append("No journey was completed.")
    if out:
        out.write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    failed = result.counts["failed"] or not result.counts["completed"]
    return Report(result, results.describe(result), result.warnings, int(bool(failed)))


def _visible(line: str) -> str:
    """The measured tool's words must not steer the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in line)


def _say(line: str) -> None:
    print(_visible(line), file=sys.stderr, flush=True)


def _print_error(code: str, message: str) -> None:
    error = {"code": code, "message": _visible(message)}
    print(msgspec.json.encode({"schema": results.SCHEMA, "error": error}).decode())


def _complain(args: argparse.Namespace, code: str, message: str) -> None:
    if args.json:
        _print_error(code, message)
    _say(f"rdd-bench: {message}")


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = build_parser().parse_args()
    try:
        os.chdir(args.cwd or ".")
        report: Report = args.handler(args)
    except KeyboardInterrupt:
        _complain(args, "interrupted", "Interrupted.")
        return 130
    except OSError as error:
        message = f"Cannot use {error.filename}: {error.strerror}." if error.filename else str(error)
        _complain(args, "io_failed", message)
        return 2
    except (Problem, Failed) as error:
        _complain(args, getattr(error, "code", "io_failed"), str(error))
        return 2
    print(
        msgspec.json.encode(report.fields).decode() if args.json else "\n".join(map(_visible, report.lines))
    )
    for warning in report.warnings:
        _say(f"Warning: {warning}")
    return report.exit_code
