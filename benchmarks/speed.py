"""Time whole commands against a yardstick from the same run: interleaved, medians. `make bench` runs it.

Exits 1 if a target is missed. Name parts to run only those: everyday, interfaces, lenses, many-files,
full-store, context, history, proofs.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

RDD = str(Path(sys.executable).with_name("rdd"))
ROUNDS = 25
MOST_GIT_PROCESSES, MOST_MEGABYTES = 8, 500
FUNCTION = (
    "def total_{0}(prices, rate):\n    net = sum(prices) + {1}\n    return round(net * rate, {1} % 3)\n\n\n"
)
BLOCKER = {"path": "shop/part_0/prices_1.py", "line": 2, "quote": "net = sum(prices)", "severity": "blocker"}
STANDS = '"verdicts": [{"id": "\'$RDD_FINDINGS\'", "verdict": "stands", "reason": "It does."}]'
REPLY = f'{{"inspected": true, "findings": [{json.dumps(BLOCKER | {"claim": "It fails."})}], {STANDS}}}'
BLOCKING_REVIEWER = ["sh", "-c", f"cat > /dev/null; echo '{REPLY}'"]
serial = count(1)  # every timed change is new, so that no verdict comes from the store


class Row(NamedTuple):
    name: str
    figure: float
    target: float
    unit: str = "x"
    detail: str = ""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str


class Project:
    """A clone on a branch of its own, with a scratch home."""

    def __init__(self, scratch: Path, files: int, functions: int = 10) -> None:
        self.home = Path(tempfile.mkdtemp(dir=scratch))
        self.root, self.functions = self.home / "work", functions
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        (self.home / ".gitconfig").write_text("[user]\nname=b\nemail=b@example.com\n[gc]\nauto=0\n")
        self.root.mkdir()
        self.git("init", "--initial-branch=main")
        self.write("README.md", "# Shop\n")
        for number in range(files):
            self.edit_code(number, 0)
        self.git("add", "--all")
        self.git("commit", "--message=start")
        self.git("remote", "add", "origin", str(self.home / "origin.git"))
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.git("switch", "--create", "work")
        self.git("commit", "--allow-empty", "--message=more")
        self.git("gc")
        time.sleep(1)  # git rereads every file that is as new as the index
        self.git("status")

    def run(self, *argv: str, exit_code: int = 0, **variables: str) -> Run:
        with tempfile.TemporaryFile() as output:
            start = time.perf_counter()
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.DEVNULL}
            child = subprocess.Popen(argv, cwd=self.root, env=self.env | variables, **streams)
            _, status, usage = os.wait4(child.pid, 0)
            seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
            output.seek(0)
            said = output.read().decode()
        assert child.returncode == exit_code, (argv, said)
        return Run(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), said)

    def git(self, *words: str) -> float:
        return self.run("git", *words).seconds

    def rdd(self, says: str, *words: str, **variables: str) -> Run:
        """A fast wrong answer is no result, so each run must say what is expected of it."""
        done = self.run(RDD, *words, **variables)
        assert says in done.stdout if says else not done.stdout, (words, done.stdout)
        return done

    def seconds(self, says: str, *words: str) -> float:
        return self.rdd(says, *words).seconds

    def floor(self) -> float:
        python = self.run(sys.executable, "-c", "import json, sqlite3, subprocess")
        return python.seconds + self.git("status", "--porcelain")

    def git_processes(self, says: str, *words: str) -> int:
        trace = self.home / f"trace-{next(serial)}"
        self.rdd(says, *words, GIT_TRACE2_EVENT=str(trace))
        return sum(json.loads(line)["event"] == "start" for line in trace.read_text().splitlines())

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def edit_code(self, number: int = 0, value: int | None = None) -> None:
        """Two lines of one function."""
        values = [next(serial) if value is None else value] + [0] * (self.functions - 1)
        code = "".join(FUNCTION.format(f"{number}_{index}", value) for index, value in enumerate(values))
        self.write(f"shop/part_{number // 100}/prices_{number}.py", code)

    def edit_docs(self) -> None:
        self.write("README.md", f"# Shop\n\nIt sells {next(serial)} things.\n")

    def stage_code(self) -> None:
        self.edit_code()
        self.git("add", "--all")

    def stage_reviewed_code(self) -> None:
        self.stage_code()
        self.rdd("checked", "review")

    def stop_once(self) -> None:
        self.edit_code()
        self.run(RDD, "hook", "stop")  # it says what is news, once

    def switch_off(self) -> None:
        self.edit_code()
        self.rdd("off", "review", "mode", "disable")


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The first round warms the caches, and is not counted."""
    times = [[measure() for measure in measures] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def ratio(name: str, ours: float, yardstick: float, target: float) -> Row:
    return Row(name, ours / yardstick, target, detail=f"{ours * 1000:,.0f} ms / {yardstick * 1000:,.0f} ms")


GATE = ("review", "validate", "--gate", "pre-commit")
EVERYDAY = (  # name, target, set-up, what it must say, command
    ("review of a docs edit", 3, Project.edit_docs, "passed", ("review",)),
    ("pre-commit gate, covered", 2.7, Project.stage_reviewed_code, "✓ covered", GATE),
    ("pre-commit gate, uncovered", 2.7, Project.stage_code, "uncovered", GATE),
    ("assess of two lines", 3, Project.edit_code, "Medium", ("review", "assess")),
    ("review of two lines, builtin", 3.5, Project.edit_code, "checked", ("review",)),
    ("stop hook, nothing new", 1.5, Project.stop_once, "", ("hook", "stop")),
    ("stop hook, review off", 1.5, Project.switch_off, "", ("hook", "stop")),
)


def everyday(scratch: Path) -> Iterator[Row]:
    for files in (20, 20_000):
        project, most = Project(scratch, files), 0
        for name, target, prepare, says, words in EVERYDAY:
            project.git("reset", "--hard")

            def ours(prepare=prepare, says=says, words=words, project=project) -> float:
                prepare(project)
                return project.rdd(says, *words).seconds

            yield ratio(f"{files:,} files: {name}", *medians(ROUNDS, ours, project.floor), target)
            prepare(project)
            most = max(most, project.git_processes(says, *words))
        yield Row(f"{files:,} files: the most git processes", most, MOST_GIT_PROCESSES, "")


@contextmanager
def mcp_client(project: Project) -> Iterator[Callable[..., float]]:
    """Times a call of a server that is running, as an agent's is."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([RDD, "mcp"], cwd=project.root, env=project.env, text=True, **pipes) as server:

        def send(method: str, **fields: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=server.stdin, flush=True)

        def call(says: str, tool: str, **arguments: str) -> float:
            start = time.perf_counter()
            send("tools/call", id=next(serial), params={"name": tool, "arguments": arguments})
            said = server.stdout.readline()
            assert says in said, said
            return time.perf_counter() - start

        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "b", "version": "1"},
        }
        send("initialize", id=0, params=hello)
        server.stdout.readline()
        send("notifications/initialized")
        yield call


def interfaces(scratch: Path) -> Iterator[Row]:
    """On a branch whose review left a blocker open."""
    for files, changed in ((20, 2), (20_000, 200)):
        project = Project(scratch, files)
        for number in range(changed):
            project.edit_code(number)
        project.git("commit", "--all", "--message=work")
        reviewer = ("--reviewer", f"command:{shlex.join(BLOCKING_REVIEWER)}", "--consent", "granted")
        project.rdd("blocker", "review", *reviewer, exit_code=1)
        project.rdd("Saved", "memory", "save", "Amounts are whole cents.")
        with mcp_client(project) as call:
            measures = {
                "MCP review_assess": partial(call, "medium", "review_assess"),
                "MCP review_status": partial(call, "changes_requested", "review_status"),
                "MCP memory_search": partial(call, "whole cents", "memory_search", text="amounts"),
                "show --branch": partial(project.seconds, "It fails.", "review", "show", "--branch"),
                "publish --dry-run": partial(project.seconds, "It fails.", "review", "publish", "--dry-run"),
            }
            floor, *times = medians(ROUNDS // 2, project.floor, *measures.values())
        for name, seconds in zip(measures, times, strict=True):
            yield ratio(f"{changed} of {files:,} files: {name}", seconds, floor, 5)


def lenses(scratch: Path) -> Iterator[Row]:
    project = Project(scratch, 20)
    reviewer = ["sh", "-c", """cat > /dev/null; sleep 2; echo '{"inspected": true, "findings": []}'"""]

    def ours() -> float:
        project.write("auth/login.py", f"def login(password):\n    return check(password, {next(serial)})\n")
        return project.rdd("4 model runs", "review", "--reviewer", f"command:{shlex.join(reviewer)}").seconds

    yield ratio("four lenses of 2 s, to one", *medians(3, ours, lambda: project.run(*reviewer).seconds), 1.3)


def many_files(scratch: Path) -> Iterator[Row]:
    few, many, peaks = Project(scratch, 500, functions=3), Project(scratch, 5000, functions=3), [0.0]

    def edit(project: Project, files: int) -> Project:
        for number in range(files):
            project.edit_code(number)
        return project

    def ours(project: Project, files: int, again: bool = False) -> float:
        if not again:
            (project.root / ".git/rdd/reviews.sqlite3").unlink(missing_ok=True)
        done = edit(project, files).rdd(f"({files:,} files)", "review")
        peaks.append(done.megabytes)
        return done.seconds

    def git() -> float:
        seconds = many.git("add", "-A") + many.git("diff", "--cached")
        many.git("reset")
        return seconds

    measures = (lambda: ours(few, 500), lambda: ours(many, 5000), lambda: ours(many, 5000, again=True), git)
    small, large, again, yardstick = medians(5, *measures)
    yield ratio("5,000 changed files, to git add and diff", large, yardstick, 10)
    yield ratio("all changed again, to their first review", again, large, 1.5)
    yield ratio("5,000 changed files, to 500", large, small, 12)
    yield Row("5,000 changed files: peak memory", max(peaks), MOST_MEGABYTES, "MB")
    processes = edit(many, 5000).git_processes("checked", "review")
    yield Row("5,000 changed files: git processes", processes, MOST_GIT_PROCESSES, "")


def fill_store(project: Project, reviews: int, blockers: int) -> None:
    """Copy two real reviews: as if the timed file had passed in many versions, and others were blocked."""
    from msgspec.structs import replace

    from rdd.git.repo import find
    from rdd.model import facts
    from rdd.model.change import Edit
    from rdd.review.lines import digest
    from rdd.store.ledger import Ledger

    project.stage_reviewed_code()
    project.git("reset", "--hard")
    project.edit_code(1)
    project.rdd("blocker", "review", "--reviewer", f"command:{shlex.join(BLOCKING_REVIEWER)}", exit_code=1)
    project.git("reset", "--hard")
    os.environ["XDG_CONFIG_HOME"] = str(project.home)  # the ledger reads the kill switch
    with Ledger(find(str(project.root))) as ledger, ledger.write() as writer:
        passed, blocked = ledger.find(facts.Change)
        kinds = (facts.Change, facts.Run, facts.Claim, facts.Verdict, facts.Approval, facts.Status)
        real = {
            one.key: [fact for kind in kinds for fact in ledger.find(kind, key=one.key)]
            for one in (passed, blocked)
        }
        for number in range(1, reviews + blockers - 1):
            change = passed if number < reviews else blocked
            [edit] = change.edits
            edits = [Edit(edit.before, replace(edit.after, oid=os.urandom(20).hex()))]
            id, key = f"{number:08x}", os.urandom(32).hex()
            for fact in real[change.key]:
                if isinstance(fact, facts.Change):
                    fact = replace(fact, edits=edits)
                elif isinstance(fact, facts.Approval):
                    fact = replace(fact, links=[replace(fact.links[0], edit=edits[0])])
                elif isinstance(fact, facts.Claim):
                    carriers = [replace(fact.carriers[0], digest=digest(id))]
                    fact = replace(fact, finding=replace(fact.finding, id=id), carriers=carriers)
                elif isinstance(fact, facts.Verdict):
                    fact = replace(fact, finding_id=id)
                writer.add(replace(fact, review=id, key=key))
            writer.hold(key, {edits[0].after.oid: FUNCTION.format(number, number).encode()})


def full_store(scratch: Path) -> Iterator[Row]:
    full, empty = Project(scratch, 20), Project(scratch, 20)
    fill_store(full, 10_000, blockers=200)

    def review(project: Project) -> float:
        (empty.root / ".git/rdd/reviews.sqlite3").unlink(missing_ok=True)
        project.edit_code()
        return project.rdd("checked", "review").seconds

    times = medians(2 * ROUNDS, lambda: review(full), lambda: review(empty))
    yield ratio("10,000 reviews and 200 blockers, to none", *times, 1.2)


def context(scratch: Path) -> Iterator[Row]:
    """Both commands that it takes to get a prompt are timed whole, so the choice itself costs less."""
    project = Project(scratch, 5000, functions=60)

    def edit() -> None:
        for number in range(0, 5000, 500):
            project.edit_code(number)
            path = f"shop/part_{number // 100}/prices_{number}.py"
            calls = "".join(
                f"    prices = [total_{number + step * 49}_3(prices, rate)]\n" for step in range(1, 9)
            )
            project.write(path, (project.root / path).read_text().replace("    net", f"{calls}    net", 1))

    def prompt() -> float:
        edit()
        started = project.rdd("awaiting_results", "review", "start", "--json")
        shown = project.rdd("defines total_", "review", "context")
        project.run(RDD, "review", "abandon")
        return started.seconds + shown.seconds

    def assess() -> float:
        edit()
        return project.rdd("Medium", "review", "assess").seconds

    yield ratio("context for 10 of 5,000 files, to assess", *medians(5, prompt, assess), 10)


def history(scratch: Path) -> Iterator[Row]:
    """The search alone: in a whole command, Python's start would hide how it grows."""
    from rdd.app.secret_history import secrets_in_history
    from rdd.git.freeze import freeze
    from rdd.git.repo import find
    from rdd.git.snapshot import Snapshot
    from rdd.model.change import Scope

    def with_commits(commits: int) -> Project:
        project = Project(scratch, 20, functions=100)
        for number in range(commits):
            token = "ghp_" + "a8Kd93LmQz7Xw2Rt5Vb1Nc6Hy4Jf0Gs8PeUi"  # made up
            project.write("README.md", f"# Shop\n{token}\n" if number == 0 else "# Shop\n")
            project.edit_code(number % 20)
            project.git("commit", "--all", f"--message=Step {number}")
        return project

    def search(project: Project) -> float:
        with Snapshot(find(str(project.root))) as snapshot:
            frozen = freeze(snapshot, Scope(committed_only=True))
            start = time.perf_counter()
            assert len(secrets_in_history(snapshot, frozen).findings) == 1
            return time.perf_counter() - start

    long, short = with_commits(300), with_commits(30)
    times = medians(ROUNDS, lambda: search(long), lambda: search(short))
    yield ratio("the search for secrets in 300 commits, to 30", *times, 12)


def proofs(scratch: Path) -> Iterator[Row]:
    """A proof that does nothing, so all the time is rdd's. Each run is a process of its own."""
    project = Project(scratch, 5000)
    project.edit_code()
    script = str(Path(__file__).parent / "proofs" / "one_run.py")
    first, *later = (project.run(sys.executable, script).stdout for _ in range(6))
    if not first[0].isdigit():
        print(f"Proofs are not timed. {first}")
        return
    yield Row("a clone's first proof, 5,000 files", int(first), 1000, "ms", "of processor time")
    yield Row("a later proof", statistics.median(map(int, later)), 1000, "ms", "of processor time")


PARTS = {
    "everyday": everyday,
    "interfaces": interfaces,
    "lenses": lenses,
    "many-files": many_files,
    "full-store": full_store,
    "context": context,
    "history": history,
    "proofs": proofs,
}


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            for name, figure, target, unit, detail in PARTS[part](Path(scratch)):
                verdict = "MISSED" if figure > target else "ok"
                shown = f"{figure:.2f} x" if unit == "x" else f"{figure:.0f} {unit}"
                print(f"{name:48}{shown:>8}  target {target:<4}{verdict:>7}  {detail}", flush=True)
                missed |= figure > target
    return missed


if __name__ == "__main__":
    sys.exit(main())
