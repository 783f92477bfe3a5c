"""Build each role's prompt from the text files beside this module.

What more prompts have in common comes earlier: the instructions, the review's background, the part, and
only then what one job alone is told. So a provider's cache can serve the start of each.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from rdd.config.settings import Settings
from rdd.context.looks import Seen
from rdd.context.rows import quoted
from rdd.model.facts import Change
from rdd.model.job import Job, Role
from rdd.model.look import Look
from rdd.model.risk import LENSES
from rdd.prompts.material import FENCE_LENGTH, LEAST_SIZE_FOR_ADVICE, Block, Material
from rdd.reviewers import replies
from rdd.secrets import number_marks
from rdd.support.text import count, some

AnswerLooks = Callable[[Sequence[Look], int, Seen], str]  # in at most so many characters

_REMINDER = "\nYour last reply could not be used: {problem}. Send only the JSON object.\n"
_MOST_PROBLEM = 120
_LEAST_ANSWER = 1_500
_USUAL_ANSWER, _SHARE_OF_THE_PART, _MOST_ANSWER = 4_000, 0.12, 10_000  # more code raises more questions
_AROUND_AN_ANSWER = 200
_LANGUAGE = "Write your sentences in {language}. Keep the keys, their fixed words and all code as they are."
_ANSWER = "Now answer, with only the JSON object."
_MAY_LOOK = "Or first ask to see more: {times}, for up to {size:,} characters each."
_MOST_FILES_NAMED = 30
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
        self._wants_proofs = settings.proofs
        self._size = change.prompt_size
        self._has_room_for_advice = self._size >= LEAST_SIZE_FOR_ADVICE
        self._max_looks = settings.max_looks if self._has_room_for_advice else 0

    def room(self, reader: Reader) -> int:
        """For material and answers to looks. It is the same for every lens, so that their material is."""
        job = reader.job
        readers = [reader._replace(lenses=[lens]) for lens in LENSES] if len(reader.lenses) == 1 else [reader]
        longest_brief = max(len(self._brief(one)) for one in readers)
        if reader.has_high_risk:
            longest_brief += len(_paragraphs(_text("beside"), _text("security")))
        shared = self._shared(
            job.role,
            Material([], "0" * FENCE_LENGTH, has_proofs=job.role != "lens" and self._has_room_for_advice),
        )
        closing = self._closing(self._max_looks, _MOST_ANSWER)
        return self._size - len(shared) - longest_brief - len(closing) - len(_REMINDER) - _MOST_PROBLEM

    def prompt(self, reader: Reader, material: Material, asked: list[list[Look]]) -> Wording:
        """`asked` is what it asked to see, each time that it did."""
        room = self.room(reader) - material.size
        seen = {path: set(indexes) for path, indexes in material.seen.items()}
        answers = []
        for looks in asked:
            answers.append(self._answer(looks, _budget_for_looks(room, material), seen, material.fence))
            room -= len(answers[-1])
        budget = _budget_for_looks(room, material)
        looks_left = max(self._max_looks - len(asked), 0) if budget else 0
        shared = self._shared(reader.job.role, material)
        known = shared + self._brief(reader) + _own_files(material) + "".join(answers[:-1])
        text = number_marks(known + "".join(answers[-1:]) + self._closing(looks_left, budget))
        news = text[len(number_marks(known)) :] if asked else ""
        return Wording(text, len(number_marks(shared)), news, looks_left > 0)

    def after_a_raise(self, reader: Reader, material: Material, paths: list[str]) -> str:
        """In place of its first prompt, for a reader who had these files when their risk seemed lower."""
        again = Template(_text("raised")).substitute(files=some(map(quoted, paths), _MOST_FILES_NAMED))
        return _paragraphs(again, self._form("lens")) + self._brief(reader) + self._offer(reader, material)

    def for_their_finder(self, reader: Reader, material: Material) -> str:
        """In place of the refuter's first prompt, for the reader who reported those findings."""
        claims = [block.fenced(material.fence) for block in material.claims]
        return _paragraphs(
            _text("refuter"),
            *([_text("proof-for-refuter")] if material.has_proofs else []),
            Template(_text("own-findings")).substitute(fence=material.fence),
            *claims,
            self._form("refuter"),
        ) + self._offer(reader, material)

    def _offer(self, reader: Reader, material: Material) -> str:
        budget = _budget_for_looks(self.room(reader) - material.size, material)
        return self._closing(budget and self._max_looks, budget)

    def _shared(self, role: Role, material: Material) -> str:
        return _paragraphs(
            *map(_text, self._instructions(role)),
            *([_text(f"proof-for-{role}")] if material.has_proofs else []),
            Template(_text("material")).substitute(fence=material.fence),
            *(block.fenced(material.fence) for block in material.blocks),
            self._form(role),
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
            "proof": advises_lens and self._wants_proofs,
            "look": self._max_looks > 0,
            "host": self._change.reviewer.is_host,
            "retract": role == "lens" and self._change.reviewer.is_host,
        }
        return [name for name, wanted in is_wanted.items() if wanted]

    def _brief(self, reader: Reader) -> str:
        briefs = [_text(lens) for lens in reader.lenses]
        if not briefs:
            return ""
        if len(briefs) > 1:
            return _paragraphs(_text("all"), *briefs)
        if reader.has_high_risk:
            return _paragraphs(_text("together"), *briefs)
        return _paragraphs(_text("alone"), *briefs, _text("security"))

    def _answer(self, looks: list[Look], budget: int, seen: Seen, fence: str) -> str:
        if not budget:
            return ""
        block = Block("WHAT YOU ASKED TO SEE", self._answer_looks(looks, budget, seen))
        return _paragraphs(block.fenced(fence))

    def _form(self, role: Role) -> str:
        verdicts = "" if role == "lens" else " with a verdict for every id,"
        lines = [
            f"Reply with one JSON object in this form,{verdicts} and nothing else:",
            replies.schema(role),
        ]
        if role == "lens":
            lines.append('Set "inspected" to false only if you could not read the change.')
        if self._language:
            lines.append(_LANGUAGE.format(language=self._language))
        return "\n".join(lines)

    def _closing(self, looks_left: int, budget: int) -> str:
        if looks_left:
            return f"{_ANSWER} {_MAY_LOOK.format(times=count(looks_left, 'time'), size=budget)}\n"
        if self._max_looks:
            return f"{_ANSWER} {_MUST_ANSWER}\n"
        return f"{_ANSWER}\n"


def _budget_for_looks(room: int, material: Material) -> int:
    """At most two thirds of the room, which leaves some for another look. 0 if there is too little."""
    earned = (_USUAL_ANSWER + _SHARE_OF_THE_PART * len(material.part.text)) * material.generosity
    most = min(int(round(earned, -2)), _MOST_ANSWER)
    budget = min(max((room - _AROUND_AN_ANSWER) * 2 // 3, _LEAST_ANSWER), most)
    return budget if budget + _AROUND_AN_ANSWER <= room else 0


def _own_files(material: Material) -> str:
    if not material.own_blocks:
        return ""
    fenced = [block.fenced(material.fence) for block in material.own_blocks]
    return _paragraphs(_text("beside"), *fenced, _text("security"))


def _text(name: str) -> str:
    return (Path(__file__).parent / "templates" / f"{name}.md").read_text(encoding="utf-8").strip()


def _paragraphs(*texts: str) -> str:
    return "".join(f"{text}\n\n" for text in texts)
