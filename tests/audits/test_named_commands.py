"""Every command that the source, the docs, the skills and the prompts name parses against the real tree."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from refusal_audit import refusal_codes

from rdd.cli import tree
from rdd.mcp.offers import OFFERS
from rdd.model.advice import Refusal
from rdd_bench.cli import build_parser

ROOT = Path(__file__).parents[2]
SOURCES = sorted((ROOT / "src/rdd").rglob("*.py"))
PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("*.y*ml"),
    *ROOT.glob(".*.yaml"),
    *(path for folder in ("docs", "src", "benchmarks") for path in (ROOT / folder).rglob("*.md")),
]
EVERY = [definition for group in tree.GROUPS for definition in tree.definitions(group)]
UNKNOWN = "UNKNOWN"  # stands for what the code fills in at run time


def flags_of(definition):
    return {name: options for names, options in definition.arguments for name in names}


ALL_FLAGS = {"--cwd", *(flag for definition in EVERY for flag in flags_of(definition))}


def problem(words, whole):
    """Why `rdd WORDS` is no command. Unless it must be `whole`, prose may leave out values."""
    if not words or words[0] in ("--version", "--help", UNKNOWN) or words[0].isupper():
        return None
    known = words[: words.index(UNKNOWN)] if UNKNOWN in words else words
    try:
        name, definition = tree.resolve(known)
        if whole and definition and "--help" not in words:
            tree.parser_for(definition).parse_args(words[len(name.split()) :])
    except Refusal as refusal:
        return refusal.message
    open_ended = words[len(name.split()) :][:1] == [UNKNOWN]
    candidates = tree.definitions(name) if open_ended or not definition else [definition]
    flags = {flag: options for candidate in candidates for flag, options in flags_of(candidate).items()}
    for word, following in zip(words, [*words[1:], UNKNOWN], strict=True):
        flag = word.partition("=")[0]
        if re.match(r"--\w", flag) and flag not in (*flags, "--json", "--cwd", "--help"):
            return f"{flag} is not a flag of rdd {name}"
        listed = flags.get(word, {}).get("choices")
        if (
            listed
            and following.islower()
            and following[0] != "-"
            and not {*following.split("|")} <= {*listed}
        ):
            return f"{following} is not a value of {word}"
    return None


def spelled_commands(text):
    """In backticks, and on lines of their own in shell blocks and YAML, where they must be whole."""
    for inline in re.findall(r"`(rdd(?:-bench)? [^`]+)`", text):
        yield re.sub(r"[][…]|\.\.\.|\\", "", inline), False
    blocks = (
        re.findall(r"```(?:sh|bash|console|shell|yaml)?\n(.*?)```", text, re.DOTALL)
        if "```" in text
        else [text]
    )
    for block in blocks:
        for line in re.findall(
            r"^\s*(?:\$ |-? ?run: |entry: )?(rdd(?:-bench)? [a-z-].*)",
            block.replace("\\\n", " "),
            re.MULTILINE,
        ):
            if "```" in text or "run:" in text or "entry:" in text:
                yield line, True


def check(command, whole):
    try:
        program, *words = shlex.split(re.split(r" (?:[|>]|<<?|&&|2>|#) ?", command)[0])
    except ValueError:
        return None if not whole else "its quotes do not close"
    if program == "rdd":
        variants = [
            [*words[:at], option, *words[at + 1 :]]
            for at, word in enumerate(words[:3])
            if "|" in word and words[at - 1][0] != "-"
            for option in word.split("|")
        ]
        return next(filter(None, (problem(variant, whole) for variant in variants or [words])), None)
    try:
        build_parser().parse_args(words if whole else [words[0], "--help"])
    except SystemExit as stop:
        return "rdd-bench rejects it" if stop.code else None
    return None


def test_commands_in_docs_skills_and_prompts():
    named = [(page, *found) for page in PAGES for found in spelled_commands(page.read_text(encoding="utf-8"))]
    assert len(named) > 100
    assert [
        (page.name, command, why) for page, command, whole in named if (why := check(command, whole))
    ] == []


def constant(node):
    return node.value if isinstance(node, ast.Constant) else UNKNOWN


def action_problem(call):
    """Why an `Action(...)` is no command. MCP takes its values by name, so the names must be right too."""
    name = constant(call.args[0])
    options = [keyword.arg for keyword in call.keywords if keyword.arg]
    if name == UNKNOWN:
        unknown = [option for option in options if as_flag(option) not in ALL_FLAGS]
        return f"{unknown} are no flags" if unknown else None
    definition = next((found for found in EVERY if found.name == name), None)
    if definition is None:
        return f"rdd {name} is no command"
    positional = [word for word in flags_of(definition) if not word.startswith("-")]
    for key in getattr(call.args[-1], "keys", []):
        if constant(key) not in positional:
            return f"rdd {name} takes {positional}, not {constant(key)}"
    words = name.split()
    for keyword in call.keywords:
        if keyword.arg:
            value = constant(keyword.value)
            words += [as_flag(keyword.arg), value if isinstance(value, str) else UNKNOWN]
    return problem(words, whole=False)


def as_flag(option):
    return "--" + option.replace("_", "-")


def verdicts_on(node):
    """For each command that this piece of source names: None, or what is wrong with it."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [check(command, False) for command in re.findall(r"`(rdd [^`]+)`", node.value)]
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return []
    if node.func.id == "Command" and not node.keywords:
        words = [constant(word) for word in node.args]
        return [problem(words, whole=UNKNOWN not in words)]
    if node.func.id == "Action":
        return [action_problem(node)]
    if node.func.id == "Again":
        flags = [word for word in map(constant, ast.walk(node)) if str(word).startswith("--")]
        return [f"{flag} is no flag" for flag in flags if flag not in ALL_FLAGS]
    return []


def test_commands_in_the_source():
    verdicts = [
        (f"{path.name}:{node.lineno}", why)
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        for why in verdicts_on(node)
    ]
    assert len(verdicts) > 40 and [(place, why) for place, why in verdicts if why] == []


def test_a_step_that_a_tool_can_take_is_written_as_an_action():
    """MCP builds `next_tool` from an Action, and has none for a Command. A Choice is a person's."""
    tools = {offer.command for offer in OFFERS}
    plain = []
    for path in SOURCES:
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
        choices = [call for call in calls if getattr(call.func, "id", "") == "Choice"]
        for_people = [node for choice in choices for node in ast.walk(choice)]
        for call in calls:
            if getattr(call.func, "id", "") != "Command" or call.keywords or call in for_people:
                continue
            words = [constant(word) for word in call.args]
            is_command = words and words[0] in tree.GROUPS and "--help" not in words
            if is_command and tree.resolve([word for word in words if word != UNKNOWN])[0] in tools:
                plain.append(f"{path.name}:{call.lineno}")
    assert plain == []


@pytest.mark.parametrize(
    "source",
    [
        'Action("task begin")',
        'Action("task start", {"task": name})',
        'Action("task start", {"name": name}, stage=phase)',
        'Action("review validate", gate="nope")',
        'Action(f"review {verb}", lense=lens)',
    ],
)
def test_the_audit_catches_a_wrong_action(source):
    assert all(verdicts_on(ast.parse(source, mode="eval").body) or [None])


@pytest.mark.parametrize(
    ("command", "whole"),
    [
        ("rdd reveiw", False),
        ("rdd review mode off", False),
        ("rdd review --fast", False),
        ("rdd review validate --gate nope", False),
        ("rdd review dismiss", True),
        ("rdd-bench walk", False),
    ],
)
def test_the_audit_catches_a_wrong_command(command, whole):
    assert check(command, whole)


def test_make_targets_and_links_in_the_docs_exist():
    targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    for page in (page for page in PAGES if page.suffix == ".md"):
        text = page.read_text(encoding="utf-8")
        assert set(re.findall(r"(?:`|^)make ([\w-]+)(?=`| #|  | REPO|$)", text, re.MULTILINE)) <= targets, (
            page
        )
        links = re.findall(r"\]\((?!https?:)([\w./-]+)[^)]*\)", text)
        assert [link for link in links if not (page.parent / link).exists()] == [], page
        for path, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", text):
            target = (page.parent / path if path else page).read_text(encoding="utf-8")
            titles = re.findall(r"(?m)^#+ (.*)", target.lower())
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles], page


def test_the_docs_list_exactly_the_error_codes():
    table = (ROOT / "docs/reference.md").read_text(encoding="utf-8").partition("| about | codes |")[2]
    assert set(re.findall(r"`(\w+)`", table.partition("\n\n")[0])) == refusal_codes()


def test_the_reference_is_current():
    checked = subprocess.run([sys.executable, ROOT / "scripts/reference.py", "--check"])
    assert checked.returncode == 0, "run `make reference`"


def test_the_demo_goes_as_it_says(folder):
    done = folder.run(sys.executable, ROOT / "scripts/demo.py")
    assert done.returncode == 0, done.stdout + done.stderr
