"""What all arms share: the form of a result, the meter, and the pages in which a reader gets a text."""

import os
import shlex
from pathlib import Path
from string import Template
from typing import Literal

import msgspec
from binary import Failed
from msgspec import Struct
from study import Study, load, save

PLAIN = "plain"
PAGE_SIZE = 27_000  # with the lines around it, an output stays under 28,000 characters
LEAST_PREFIX = 1_000  # a shorter one is given, and counted, again


class Finding(Struct):
    path: str
    line: int
    severity: Literal["blocker", "warning", "suggestion"]
    claim: str
    fix: str = ""
    lenses: list[str] = []  # all that reported it
    needs_later_lens: bool = False  # the first lens of its part did not report it


class Result(Struct):
    findings: list[Finding]  # those that the author is shown as open
    given: dict[str, int]  # characters, by what they were given for
    spared: int = 0  # because the reader refuted its own findings


def builds(study: Study) -> dict[str, str]:
    """The program of each arm that is a build of rdd."""
    return {path.parent.name: load(path, str) for path in sorted(study.work.glob("arms/*/binary.json"))}


def build_of(study: Study, arm: str) -> str:
    if arm not in builds(study):
        raise Failed(f"No build is bound to the arm {arm}. The step `bind` comes first.")
    return builds(study)[arm]


def bind(study: Study, arm: str, binary: str) -> None:
    if arm == PLAIN or any(study.arm(arm).glob("progress/*")):
        raise Failed(f"The arm {arm} is taken. Choose another name, or delete {study.arm(arm)}.")
    save(study.arm(arm) / "binary.json", binary)


def result_file(study: Study, arm: str, name: str) -> Path:
    return study.arm(arm) / "results" / f"{name}.json"


def result_of(study: Study, arm: str, name: str) -> Result | None:
    kept = result_file(study, arm, name)
    return load(kept, Result) if kept.exists() else None


def repeated_prefix(prompt: str, earlier: list[str]) -> tuple[int, int]:
    """The length of the most whole lines at its start that an earlier prompt began with, and which did."""
    common = [os.path.commonprefix([prompt, other]) for other in earlier]  # noqa: RUF071 (they are texts)
    prefixes = [text.rfind("\n") + 1 for text in common]
    longest = max(prefixes, default=0)
    if longest < LEAST_PREFIX:
        return 0, 0
    return longest, prefixes.index(longest)


def pages_of(text: str) -> list[str]:
    pages = []
    while len(text) > PAGE_SIZE:
        end = text.rfind("\n", 0, PAGE_SIZE) + 1 or PAGE_SIZE
        pages.append(text[:end])
        text = text[end:]
    return [*pages, text]


def page_of(pages: list[str], number: int) -> str:
    if not 1 <= number <= len(pages):
        raise Failed(f"There is no page {number}. The last is {len(pages)}.")
    return pages[number - 1]


def command(study: Study, launcher: str, *words: str) -> str:
    return shlex.join([str(study.work / launcher), *words])


def decoded(reply: str, shape: type):
    try:
        return msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=shape)
    except msgspec.DecodeError as error:
        raise Failed(f"The reply was not taken: {error}. Mend it, and hand it in again.") from None


def prompt_from(template: str, **values: object) -> str:
    text = (Path(__file__).parent / "prompts" / f"{template}.md").read_text(encoding="utf-8")
    return Template(text).substitute(values)
