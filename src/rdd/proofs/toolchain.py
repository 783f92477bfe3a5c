"""Tell a lens what a proof can use. Versions are asked for inside the sandbox, so they are the real ones."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from rdd.git.objects import Objects
from rdd.git.repo import Repo
from rdd.model.change import FileChange
from rdd.proofs import sandbox
from rdd.proofs.installs import view_for
from rdd.proofs.tree import NoTree, listing
from rdd.support.text import printable

_MOST_SECONDS = 10
_MOST_LANGUAGES = 3
_MOST_SCRIPT = 100  # characters


class Language(NamedTuple):
    name: str
    endings: str
    program: str
    version_flag: str = "--version"


_LANGUAGES = (
    Language("Python", "py pyi", "python3"),
    Language("Node", "js mjs cjs jsx ts mts cts tsx vue svelte", "node"),
    Language("Go", "go", "go", "version"),
    Language("Rust", "rs", "cargo"),
    Language("Java", "java kt", "java", "-version"),
    Language("Ruby", "rb", "ruby"),
    Language("PHP", "php", "php"),
    Language("C", "c h", "cc"),
    Language("C++", "cc cpp cxx hh hpp", "c++"),
    Language("Bash", "sh bash", "bash"),
)
_TOOLS = {"Python": ("pytest",), "Node": ("vitest", "jest", "mocha", "tsx", "ts-node", "tsc")}
_USUAL_TESTS = {
    "Go": ("go.mod", "`go test ./PACKAGE -v -run NAME`"),
    "Rust": ("Cargo.toml", "`cargo test`, which exits with 101; an example can exit with 1"),
    "Java": ("pom.xml", "`mvn -o test`"),
}


def describe(repo: Repo, base: str, files: list[FileChange]) -> str:
    """A few short lines. Empty where there is no sandbox."""
    if sandbox.why_unavailable():
        return ""
    paths = {file.path for file in files if file.edit.after}
    with suppress(NoTree):
        paths |= {version.path for version in listing(repo, base)}
    languages = _languages_of([file.path for file in files]) or _languages_of(list(paths)) or [_LANGUAGES[0]]
    tools = [tool for language in languages for tool in _TOOLS.get(language.name, ())]
    answers = _ask(repo.root, paths, languages, tools)
    if os.path.dirname(answers.get("pytest", "")) != os.path.dirname(
        answers.get("python3", "").split("\t")[0]
    ):
        answers.pop("pytest", None)  # that of another Python lacks the project's dependencies

    lines = [
        "; ".join(_offer(language, answers.get(language.program, ""), repo.root) for language in languages)
        + "."
    ]
    if installed := [tool for tool in tools if answers.get(tool)]:
        lines[0] += f" On the PATH: {', '.join(installed)}."
    if tests := [how for language in languages if (how := _tests(language, repo, base, paths, installed))]:
        lines.append(f"The project's tests run with {'; '.join(tests)}.")
    lines.append("There is no network, no .git and no built or ignored file, but for installed dependencies.")
    return "\n".join(lines)


def _languages_of(paths: list[str]) -> list[Language]:
    """The most frequent first."""
    endings = [path.rpartition(".")[2].lower() for path in paths]
    counts = {language: sum(map(endings.count, language.endings.split())) for language in _LANGUAGES}
    return sorted(filter(counts.get, counts), key=lambda language: -counts[language])[:_MOST_LANGUAGES]


def _ask(root: str, paths: set[str], languages: list[Language], tools: list[str]) -> dict[str, str]:
    """Of each program that is there: its place, and for a language a tab and what it says of its version."""
    script = [f'echo "{tool}=$(command -v {tool})"' for tool in tools]
    for language in languages:
        program, flag = language.program, language.version_flag
        script.append(f'echo "{program}=$(command -v {program})\t$({program} {flag} 2>&1 | head -n 1)"')
    ended = sandbox.run(["sh", "-c", "\n".join(script)], root, view_for(root, paths), b"", _MOST_SECONDS)
    return dict(re.findall(r"(?m)^([\w+-]+)=(/.*)", ended.output))


def _offer(language: Language, answer: str, root: str) -> str:
    place, _, said = answer.partition("\t")
    version = re.search(r"\d{1,4}\.\d{1,4}(?:\.\d{1,4})?", said.replace(place, ""))
    if not place or not version:
        return f"{language.name} is not available"
    command = language.program
    if sandbox.is_within(place, root) and re.fullmatch(r"[\w./-]{1,80}", os.path.relpath(place, root)):
        command = os.path.relpath(place, root)
    return f"{language.name} {version[0]}, as `{command}`"


def _tests(language: Language, repo: Repo, base: str, paths: set[str], installed: list[str]) -> str:
    if language.name == "Python" and "pytest" in installed:
        return "pytest, which hides what a test prints unless it gets `-s`"
    if language.name == "Node" and "package.json" in paths:
        return _npm_test(repo, base)
    manifest, how = _USUAL_TESTS.get(language.name, ("", ""))
    return how if manifest in paths else ""


def _npm_test(repo: Repo, base: str) -> str:
    from rdd.secrets import redact

    with Objects(repo) as objects:
        manifest = objects.read(f"{base}:package.json")
    try:
        package = json.loads(manifest or "")
        script = json.dumps(printable(redact(package["scripts"]["test"]))[:_MOST_SCRIPT])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    if package.get("type") == "module":
        return f"`npm test`, which is {script}; a .js file is an ES module"
    return f"`npm test`, which is {script}"
