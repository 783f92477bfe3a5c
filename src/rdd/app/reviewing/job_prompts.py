"""The prompt for each job of a review."""

from typing import NamedTuple

from msgspec.structs import replace

from rdd.app.reviewing.open_review import OpenReview
from rdd.context import looks
from rdd.model.change import Edit
from rdd.model.facts import Claim, Prompt, Run
from rdd.model.finding import Finding
from rdd.model.job import ALL_LENSES, Job
from rdd.model.look import Look
from rdd.model.receipt import Ground
from rdd.prompts.material import Material, Materials
from rdd.prompts.wording import Prompter, Reader
from rdd.review.next_jobs import shown_in, to_refute
from rdd.review.status import Review
from rdd.reviewers.interface import Request


class Question(NamedTuple):
    prompt: Prompt
    text: str  # whole and self-contained
    shared_length: int  # so many characters at its start are the same for every lens of the part
    news: str  # after a look, what is new since this job's last prompt: the next turn of that conversation
    news_for_host: str = ""  # enough for the calling agent, given the prompts that it has answered

    @property
    def request(self) -> Request:
        return Request(self.prompt.job.role, self.prompt.job.lens, self.prompt.finding_ids, self.text)


class JobPrompts:
    def __init__(self, work: OpenReview, review: Review) -> None:
        change, cache = review.change, work.cache
        self._work, self._review = work, review
        generated = [edit.path for edit in change.edits if cache.ground(edit) is Ground.GENERATED]
        self._materials = Materials(change, review.status, review.jobs.parts, generated, work.tree)
        self._prompter = Prompter(
            change,
            work.options.settings,
            lambda asked, budget, seen: looks.answer(asked, work.tree, budget, seen),
        )
        self._lens_material: dict[tuple[int, tuple[Edit, ...], int], Material] = {}

    def question(self, job: Job, edits: list[Edit]) -> Question:
        """`edits` are those that the job is about."""
        review, cache = self._review, self._work.cache
        runs = self._work.ledger.find(Run, key=review.change.key)
        levels = {cache.level(edit) for edit in edits} if job.lens else set()
        lenses = review.jobs.lenses_of(job.part) if job.lens == ALL_LENSES else [job.lens] * bool(job.lens)
        reader = Reader(job, lenses, "high" in levels)
        material, finding_ids = self._material(job, edits, self._prompter.room(reader), runs)
        asked = [run.looks for run in runs if run.looks and run.prompt.job == job]
        wording = self._prompter.prompt(reader, material, asked)
        is_step = job.role == "validator" and review.correction.is_step
        prompt = Prompt(
            job=job,
            lenses=lenses,
            edits=edits,
            shown=shown_in(material.part, cache, review.correction.levels if is_step else {})
            if job.lens or is_step
            else [],
            finding_ids=finding_ids,
            budget_spent=review.correction.size if is_step else 0,
            closes_another=review.closes_another,
            may_look=wording.may_look,
        )
        for_host = self._for_host(reader, material, prompt, asked, wording.news, runs)
        return Question(prompt, wording.text, wording.shared_length, wording.news, for_host)

    def _for_host(
        self,
        reader: Reader,
        material: Material,
        prompt: Prompt,
        asked: list[list[Look]],
        news: str,
        runs: list[Run],
    ) -> str:
        """Empty where the calling agent needs the whole prompt."""
        is_their_finder = prompt.job.role == "refuter" and _has_reported(prompt, runs)
        if asked and _has_asked(prompt, runs):
            # Their finder was not sent the flagged code, so no answer may leave that out.
            return (
                self._prompter.prompt(reader, material._replace(seen={}), asked).news
                if is_their_finder
                else news
            )
        if not asked and is_their_finder:
            return self._prompter.for_their_finder(reader, material)
        if not asked and prompt.job.lens and _has_read(prompt, runs):
            return self._prompter.after_a_raise(reader, material, [edit.path for edit in prompt.edits])
        return ""

    def _material(
        self, job: Job, edits: list[Edit], room: int, runs: list[Run]
    ) -> tuple[Material, list[str]]:
        review, cache = self._review, self._work.cache
        if job.role == "lens":
            alike = (job.part, tuple(edits), room)
            if alike not in self._lens_material:
                shared = [edit for edit in edits if cache.level(edit) == "high"] or edits
                own = set(edits).difference(shared)
                self._lens_material[alike] = self._materials.for_lenses(
                    job.part, cache.files(shared), cache.files(own), self._reported(shared, runs), room
                )
            return self._lens_material[alike], []
        if job.role == "validator":
            asked = review.correction.findings
            material = self._materials.for_validator(
                asked, cache.files(edits), review.correction.is_step, room
            )
            return material, [found.id for found in asked]
        unjudged = to_refute(review.findings)
        ids = [one.finding.id for one in unjudged]
        # A finding is judged on the diff that it was found in, which may start at an approved version.
        read = [edit for run in runs for edit in run.prompt.edits]
        files = {file.path: file for file in (*self._work.code.files, *cache.files(read))}
        doubts = {one.finding.id: doubt.reason for one in unjudged for doubt in one.history.said("doubted")}
        asked = [one.finding for one in unjudged]
        return self._materials.for_refuter(asked, doubts, list(files.values()), room), ids

    def _reported(self, edits: list[Edit], runs: list[Run]) -> list[Finding]:
        """What was found in them before their risk was raised. Later findings would alter the prompt."""
        raised = {edit for edit in edits if self._work.cache.level(edit) == "high"}
        ids = {
            id
            for run in runs
            if any(shown.edit in raised and shown.level != "high" for shown in run.prompt.shown)
            for id in run.finding_ids
        }
        paths = {edit.path for edit in raised}
        claims = self._work.ledger.find(Claim, key=self._review.change.key) if ids else []
        first = {claim.finding.id: claim.finding for claim in reversed(claims)}
        return [first[id] for id in sorted(ids & first.keys()) if first[id].path in paths]


def _has_read(prompt: Prompt, runs: list[Run]) -> bool:
    """Whether the calling agent has answered for all of its rows, when they did not seem high risk."""
    read = {
        replace(shown, level="high")
        for run in runs
        if run.reviewer.is_host and run.prompt.job.lens and not run.looks
        for shown in run.prompt.shown
        if shown.level != "high"
    }
    return read.issuperset(prompt.shown)


def _has_reported(prompt: Prompt, runs: list[Run]) -> bool:
    """Whether the calling agent reported all those findings, on this very content."""
    return {id for run in runs if run.reviewer.is_host for id in run.finding_ids} >= set(prompt.finding_ids)


def _has_asked(prompt: Prompt, runs: list[Run]) -> bool:
    """Whether this job's last look came from the calling agent, in reply to the same material."""
    looked = [run for run in runs if run.looks and run.prompt.job == prompt.job]
    if not looked or not looked[-1].reviewer.is_host:
        return False
    return replace(looked[-1].prompt, may_look=prompt.may_look) == prompt
