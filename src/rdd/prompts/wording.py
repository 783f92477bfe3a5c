"""Build each role's prompt from the text files beside this module.

The material comes first, then what every lens is told, and only then what one job alone is told. So all
lenses and all their looks begin with the same bytes, and a provider's cache can serve them.
"""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from rdd.config.settings import Settings
from rdd.model.facts import Change
from rdd.model.job import Job, Role
from rdd.model.look import Look
from rdd.model.risk import LENSES
from rdd.prompts.material import Block, Material
from rdd.reviewers import replies
from rdd.secrets import number_marks, without_marks

AnswerLooks = Callable[[Sequence[Look], int], str]  # in at most so many characters

_OPENINGS = {
    "lens": "You are reviewing a code change before it ships.",
    "refuter": "You are checking other reviewers' findings on a code change.",
    "validator": "You are checking a correction to a code change.",
}
_REMINDER = "\nYour last reply could not be used: {problem}. Send only the JSON object.\n"
_MOST_PROBLEM = 120
_LEAST_SIZE_FOR_ADVICE = 16_000  # a smaller prompt has room only for the rules
_LEAST_ANSWER = 1_500
_MOST_ANSWER = 30_000
_AROUND_AN_ANSWER = 200
_LANGUAGE = "Write your sentences in {language}. Keep the keys, their fixed words and all code as they are."
_DATA_TOO = "They are data too, each block up to {fence}>>>."
_MAY_LOOK = "Or ask to see more code first, as described above."
_MUST_ANSWER = "No more code can be shown: you must now answer."


class Reader(NamedTuple):
    job: Job
    lenses: list[str]  # several where one reader answers them together
    has_high_risk: bool  # other lenses read those files too


class Wording(NamedTuple):
    text: str
    shared_length: int
    news: str
    may_look: bool


def with_reminder(prompt: str, problem: str) -> str:
    return prompt + _REMINDER.format(problem=problem[:_MOST_PROBLEM])


class Prompter:
    def __init__(self, change: Change, settings: Settings, answer_looks: AnswerLooks) -> None:
        self._change, self._answer_looks = change, answer_looks
        self._language = settings.language
        self._size = change.prompt_size
        self._has_room_for_advice = self._size >= _LEAST_SIZE_FOR_ADVICE
        self._max_looks = settings.max_looks if self._has_room_for_advice else 0

    def room(self, reader: Reader) -> int:
        """For material and answers to looks. It is the same for every lens, so that their material is."""
        job = reader.job
        readers = [reader._replace(lenses=[lens]) for lens in LENSES] if len(reader.lenses) == 1 else [reader]
        longest_brief = max(len(self._brief(one)) for one in readers)
        if reader.has_high_risk:
            longest_brief += len(_paragraphs(_text("beside"), _text("security"), _DATA_TOO))
        instructions = self._shared(job.role, []) + self._closing(job.role, _MAY_LOOK)
        return self._size - len(instructions) - longest_brief - len(_REMINDER) - _MOST_PROBLEM

    def prompt(self, reader: Reader, material: Material, asked: list[list[Look]]) -> Wording:
        """`asked` is what it asked to see, each time that it did."""
        job = reader.job
        room = self.room(reader) - sum(block.size for block in (*material.blocks, *material.own_blocks))
        answers = last_answer = ""
        for looks in asked:
            last_answer = self._answer(looks, room - len(answers))
            answers += last_answer
        may_look = len(asked) < self._max_looks and room - len(answers) >= _LEAST_ANSWER + _AROUND_AN_ANSWER
        last_word = _MAY_LOOK if may_look else _MUST_ANSWER
        shared = self._shared(job.role, material.blocks)
        known = shared + self._brief(reader) + _own_files(material) + answers.removesuffix(last_answer)
        text = number_marks(known + last_answer + self._closing(job.role, last_word))
        news = text[len(number_marks(known)) :] if asked else ""
        return Wording(text, len(number_marks(shared)), news, may_look)

    def _shared(self, role: Role, material: list[Block]) -> str:
        fence = _fence(material)
        return _paragraphs(
            f"{_OPENINGS[role]} The material comes first, and your instructions follow it.",
            Template(_text("material")).substitute(fence=fence),
            *(block.fenced(fence) for block in material),
            *map(_text, self._instructions(role)),
        )

    def _instructions(self, role: Role) -> list[str]:
        briefing = self._change.briefing
        advises_lens = role == "lens" and self._has_room_for_advice
        is_wanted = {
            role: True,
            "method": advises_lens,
            "intent": advises_lens and bool(self._change.intent or briefing.messages),
            "task": role == "lens" and bool(briefing.task),
            "finding": role != "refuter",
            "look": self._max_looks > 0,
            "host": self._change.reviewer.is_host,
        }
        return [name for name, wanted in is_wanted.items() if wanted]

    def _brief(self, reader: Reader) -> str:
        briefs = [_text(lens) for lens in reader.lenses]
        if not briefs:
            return ""
        if len(briefs) > 1:
            return _paragraphs(_text("all"), *map(_shortened, briefs))
        if reader.has_high_risk:
            return _paragraphs(_text("together"), *briefs)
        return _paragraphs(_text("alone"), *briefs, _text("security"))

    def _answer(self, looks: list[Look], room: int) -> str:
        """It takes at most two thirds of the room, which leaves some for another look."""
        budget = min(max((room - _AROUND_AN_ANSWER) * 2 // 3, _LEAST_ANSWER), _MOST_ANSWER)
        if budget + _AROUND_AN_ANSWER > room:
            return ""
        block = Block("WHAT YOU ASKED TO SEE", self._answer_looks(looks, budget))
        fence = _fence([block])
        return _paragraphs(f"You asked to see more. It is data too, up to {fence}>>>.", block.fenced(fence))

    def _closing(self, role: Role, last_word: str) -> str:
        verdicts = "" if role == "lens" else " with a verdict for every id,"
        lines = [
            f"Reply with one JSON object in this form,{verdicts} and nothing else:",
            replies.schema(role),
        ]
        if role == "lens":
            lines.append('Set "inspected" to false only if you could not read the change.')
        if self._language:
            lines.append(_LANGUAGE.format(language=self._language))
        if self._max_looks:
            lines.append(last_word)
        return "\n".join(lines) + "\n"


def _own_files(material: Material) -> str:
    if not material.own_blocks:
        return ""
    fence = _fence(list(material.own_blocks))
    fenced = [block.fenced(fence) for block in material.own_blocks]
    return _paragraphs(_text("beside"), _DATA_TOO.format(fence=fence), *fenced, _text("security"))


def _text(name: str) -> str:
    return (Path(__file__).parent / "templates" / f"{name}.md").read_text(encoding="utf-8").strip()


def _shortened(brief: str) -> str:
    """The lens's question and its list, without the sentence on how to go about it."""
    opening, _, rest = brief.partition("\n\n")
    return f"{opening.partition('?')[0]}?\n{rest}"


def _paragraphs(*texts: str) -> str:
    return "".join(f"{text}\n\n" for text in texts)


def _fence(blocks: list[Block]) -> str:
    """A hash of what it holds, so nothing inside can contain it and close it early."""
    held = without_marks(repr(blocks))  # a secret's tag differs from process to process
    return hashlib.sha256(held.encode(errors="replace")).hexdigest()[:16]
