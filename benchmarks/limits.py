"""Run the real command at and over each stated limit, under a cap on memory and on processor time.

    python benchmarks/limits.py [WORD ...]    only the cases whose name has one of the words

Time is processor time, shown as a multiple of a two-line review in the same run. Linux only.
"""

import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

MOST_MEMORY, MOST_SECONDS = 2 << 30, 600  # address space and processor time, for each process
MIB = 1024 * 1024
RDD = Path(sys.executable).with_name("rdd")
QUIET = json.dumps({"inspected": True, "summary": "", "findings": []})
ANY_VERDICT = "passed checked changes_requested"
PHASE = '[[phase]]\nname = "p"\npaths = ["**"]\nverify = ["true"]\n'
TASK, POLICY = ".rdd/tasks/t.toml", ".rdd/policy.toml"
START = "task start t --trust"
Files = Callable[[], dict[str, str]]


class Case(NamedTuple):
    name: str
    command: str
    expected: str  # outcomes or error codes
    files: Files = dict  # from the top of the repository; the home folder is ../home
    committed: Files = dict
    before: tuple[str, ...] = ()  # commands that run between the commit and `files`
    stdin: Callable[[], str] = str


def code(size: int, salt: int = 0) -> str:
    return "".join(f"total_{salt:03}_{line:06} = width * height + {line:06}\n" for line in range(size // 43))


def nested(opening: str, middle: str, closing: str, size: int = 1_000_000) -> str:
    depth = size // len(opening + closing)
    return opening * depth + middle + closing * depth


def many(number: int) -> Files:
    return lambda: {f"src/{at // 500}/m{at}.py": f"size = {at}\n" for at in range(number)}


def large(number: int) -> Files:
    return lambda: {f"src/m{at}.py": code(2 * MIB, at) for at in range(number)}


def one(path: str, text: Callable[[], str]) -> Files:
    return lambda: {path: text()}


def edit() -> dict[str, str]:
    return {"shapes.py": "def area(width, height):\n    return width * height\n"}


TOMLS = {
    "arrays": lambda: "a = " + nested("[", "", "]"),
    "inline tables": lambda: "a = " + nested("{a=", "1", "}"),
    "a dotted key": lambda: "a." * 500_000 + "a = 1\n",
    "a dotted header": lambda: "[" + "a." * 500_000 + "a]\n",
}


def changes() -> Iterator[Case]:
    yield Case("a two-line change", "review", "checked", edit)
    yield Case("50,000 files", "review", "checked", many(50_000))
    yield Case("50,001 files", "review", "change_too_large", many(50_001))
    yield Case("a file of 2 MiB", "review", ANY_VERDICT, large(1))
    yield Case("a file of 200 MiB", "review", ANY_VERDICT, one("data.py", lambda: "x = 1\n" * 35_000_000))
    yield Case("256 MiB of text", "review", ANY_VERDICT, large(128))
    yield Case("258 MiB of text", "review", "change_too_large", large(129))
    model = shlex.quote(f"command:echo '{QUIET}'")
    yield Case("2 MiB for a model", f"review --consent granted --reviewer {model}", "approved", large(1))
    sources = {
        "a 1 MB line of Python": ("a.py", lambda: "a = [" + "b.c(1), " * 125_000 + "]\n"),
        "a 1 MB line of JavaScript": ("a.js", lambda: "a=b(c,'d');" * 91_000),
        "a 1 MB line of Markdown": ("a.md", lambda: "[a](b <c `d " * 84_000),
        "a 1 MB word": ("a.sh", lambda: "a" * 1_000_000),
        "2 MiB of empty lines": ("a.py", lambda: "\n" * (2 * MIB - 9) + "a = 1\n"),
        "nested Python, one line": ("a.py", lambda: "a = " + nested("(", "1", ")")),
        "nested Python, a chain": ("a.py", lambda: "a = (1\n" + "+ 1\n" * 140_000 + ")\n"),
        "nested Python, indented": ("a.py", lambda: "".join(f"{' ' * at}if a:\n" for at in range(1000))),
        "nested JavaScript": ("a.js", lambda: nested("f(() => {\n", "", "})\n", 590_000)),
        "nested Go": ("a.go", lambda: "func f() " + nested("{\n", "", "}\n", 590_000)),
        "nested HTML": ("a.html", lambda: nested("<div>\n", "", "</div>\n", 590_000)),
        "nested YAML": ("a.yaml", lambda: "a: " + nested("[\n", "", "]\n", 590_000)),
        "nested JSON": ("package.json", lambda: nested('{"a":\n', "1", "}\n", 590_000)),
    } | {f"nested TOML, {name}": ("pyproject.toml", text) for name, text in TOMLS.items()}
    for name, (path, text) in sources.items():
        yield Case(name, "review", ANY_VERDICT, one(path, text), one(path, lambda: "\n"))


def typed_files() -> Iterator[Case]:
    for name, text in TOMLS.items():
        yield Case(f"policy, {name}", "review", "policy_invalid", edit, one(POLICY, text))
        manifest, task = one("pyproject.toml", text), one(TASK, lambda: f'goal = "g"\n{PHASE}')
        yield Case(f"a task's manifest, {name}", "task check", "breach", manifest, task, (START,))
    yield Case("policy over 1 MiB", "review", "policy_invalid", edit, one(POLICY, lambda: "#" * (MIB + 1)))
    for name, glob in {"stars": "*a" * 500_000, "brackets": "[" * 1_000_000}.items():
        policy = f'[[path]]\nmatch = ["{glob}"]\nat_least = "high"\n'
        yield Case(f"policy, a glob of {name}", "review", "policy_invalid", edit, one(POLICY, policy.strip))
    globs = [json.dumps([f"{at}/*a*a*/{glob}/**" for glob in range(200)]) for at in range(100)]
    phases = [PHASE.replace('"p"', f'"p{at}"').replace('["**"]', paths) for at, paths in enumerate(globs)]
    task = one(TASK, lambda: 'goal = "g"\n' + "".join(phases))
    second_phase = f"{START} --phase p1"
    yield Case("task, 100 phases of 200 paths", second_phase, "started lane_held", dict, task, (START,))
    yield Case("task over 1 MiB", START, "task_invalid", one(TASK, lambda: "#" * 100 * MIB))
    config = one("../home/.config/rdd/config.toml", TOMLS["a dotted key"])
    yield Case("config, a dotted key", "config get", "config_invalid", config)

    install, settings = "install --agent claude", "../home/.claude.json"
    entry = '"/a/b": {"history": ["one", "two"], "cost": 1.5},\n'
    for name, outcome, text in (
        ("of 32 MiB", "installed", lambda: '{"projects": {' + entry * (32 * MIB // 51) + "}}"),
        ("over 32 MiB", "incomplete", lambda: "{" + " " * 32 * MIB + "}"),
        ("nested", "incomplete", lambda: nested('{"a":', "1", "}")),
    ):
        yield Case(f"an agent's settings, {name}", install, outcome, one(settings, text))
    for number, outcome in ((2000, "installed"), (2001, "setup_source_invalid")):
        skills = {f"../home/.config/rdd/skills/s{at}/SKILL.md": "words\n" for at in range(number)}
        yield Case(f"{number:,} files of skills", install, outcome, skills.copy)


def inputs() -> Iterator[Case]:
    def notes() -> str:
        return json.dumps({"notes": [{"text": code(9_800, at)[:9_700]} for at in range(6_700)]})

    yield Case("an import of 64 MiB", "memory import -", "imported", stdin=notes)
    yield Case("an import over 64 MiB", "memory import -", "import_invalid", stdin=lambda: " " * 65 * MIB)
    deep = '{"a":' + nested("[", "", "]") + "}"
    yield Case("an import, nested", "memory import -", "import_invalid", stdin=deep.strip)
    yield Case("a note of 100 MiB", "memory save -", "note_invalid", stdin=lambda: "a " * 50 * MIB)
    finding = {"path": "shapes.py", "line": 2, "quote": "width", "severity": "warning", "claim": "It fails."}
    findings = [finding | {"quote": f"width {at}"} for at in range(18_000)]
    for name, outcome, text in (
        ("of 2,000,000 characters", "awaiting_results", QUIET.replace("[]", json.dumps(findings))),
        ("over 2,000,000 characters", "reply_unreadable", QUIET + " a" * 1_000_000),
        ("nested", "reply_unreadable", deep),
    ):
        fetch = ("review start --base-ref empty", "review context")
        yield Case(f"a reply, {name}", "review submit --input -", outcome, dict, dict, fetch, text.strip)
    yield Case("a reviewer that floods", "review --reviewer command:yes", "reviewer_failed", edit)


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def set_up(case: Case, work: Path, env: dict[str, str]) -> None:
    def write(files: dict[str, str]) -> None:
        for name, text in files.items():
            (path := Path(os.path.normpath(work / name))).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def run(line: str) -> None:
        subprocess.run(line, shell=True, cwd=work, env=env, check=True, capture_output=True)

    write({"../home/.gitconfig": "[user]\nname = a\nemail = a@example.com\n", "README.md": "# Limits\n"})
    run("git init && git commit --allow-empty -m empty && git tag empty")
    write(case.committed() or edit() if case.before else case.committed())
    run("git add --all && git commit -m start")
    for command in case.before or ["--version"]:
        run(f"{shlex.quote(str(RDD))} {command}")
    write(case.files() | {"../stdin": case.stdin()})


def measure(case: Case, folder: Path) -> tuple[str, float, int]:
    """The outcome, the processor seconds of rdd and its children, and the peak megabytes of the largest."""
    work, env = folder / "work", {"PATH": os.environ["PATH"], "HOME": str(folder / "home")}
    env["TMPDIR"] = str(folder)
    # In a process of its own, because a child's peak memory starts from its parent's.
    if not (helper := os.fork()):
        set_up(case, work, env)
        os._exit(0)
    assert os.waitpid(helper, 0)[1] == 0, "the set-up failed"
    with open(folder / "stdin") as stdin, open(folder / "stdout", "w") as stdout:
        argv = [RDD, *shlex.split(case.command), "--json"]
        streams = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen(argv, cwd=work, env=env, preexec_fn=cap, **streams)
        _, child.returncode, usage = os.wait4(child.pid, 0)
    reply = json.loads((folder / "stdout").read_text() or '{"outcome": "killed", "error": null}')
    outcome = reply["error"]["code"] if reply["error"] else reply["outcome"]
    return outcome, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main(words: list[str]) -> int:
    failures, unit = 0, 0.0
    print("| case | outcome | seconds | × two lines | peak MB |\n| --- | --- | --- | --- | --- |")
    for case in (*changes(), *typed_files(), *inputs()):
        if unit and words and not any(word in case.name for word in words):
            continue
        with tempfile.TemporaryDirectory() as folder:
            outcome, seconds, megabytes = measure(case, Path(folder))
        unit = unit or seconds
        failures += (failed := outcome not in case.expected.split())
        figures = f"{seconds:.1f} | {seconds / unit:.0f} | {megabytes}"
        print(f"| {case.name} | `{outcome}`{' FAILED' * failed} | {figures} |", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
