"""The prompt for each job of a round, and the admission of its reply."""

from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from rdd import context
from rdd.app.known_secrets import with_local_secrets
from rdd.config.settings import Settings
from rdd.git.frozen_tree import FrozenTree
from rdd.git.repo import Repo
from rdd.model.change import Edit, FileChange, Version
from rdd.model.finding import Finding
from rdd.model.job import ALL_LENSES, Job
from rdd.model.look import Look
from rdd.model.reviewer import ChosenReviewer
from rdd.model.round import JobResult, Round, Shown
from rdd.review.admission import Code, tidy
from rdd.review.content_cache import ContentCache
from rdd.review.jobs import to_refute
from rdd.review.together import lenses_to_come
from rdd.reviewers import excerpts, prompting, replies
from rdd.reviewers.interface import Request
from rdd.reviewers.material import Material, Materials
from rdd.reviewers.replies import LookReply

_MOST_LOOKS_AT_ONCE = 30
_MOST_LOOK_CHARACTERS = 500


class Question(NamedTuple):
    job: Job
    lenses: list[str]  # several where one reader answers them together
    prompt: prompting.Prompt
    finding_ids: list[str]
    shown: list[Shown]  # the changed lines that its prompt holds

    @property
    def request(self) -> Request:
        return Request(self.job.role, self.job.lens, self.finding_ids, self.prompt.text)


def record(round: Round, job: Job, reply: JobResult | LookReply) -> None:
    """After a look the job is still open, and its next prompt holds the answer."""
    if isinstance(reply, LookReply):
        round.results.looks[job.name] = [*round.results.looks.get(job.name, []), reply.look]
    elif job.lens == ALL_LENSES:
        for lens in lenses_to_come(round, job.part):
            own = [found for found in reply.findings if found.source == lens]
            round.results.by_job[job._replace(lens=lens).name] = replace(reply, findings=own, together=True)
    else:
        round.results.by_job[job.name] = reply


class JobPrompts:
    def __init__(self, round: Round, cache: ContentCache, repo: Repo, settings: Settings) -> None:
        plan = round.plan
        self._round = round
        self._whole = cache.files(plan.change.edits)
        self._reading = cache.files(plan.reading.edits)
        self._correction = cache.files(plan.correction.edits)
        tree = FrozenTree(repo, plan.change.base, plan.change.head, self._whole, plan.briefing.unlike_head)
        self._tree = tree
        self._materials = Materials(round, tree)
        self._prompter = prompting.Prompter(
            round, settings, lambda looks, budget: context.answer(looks, tree, budget)
        )
        self._lens_code = Code(self._reading, self._unchanged_file, tree.secrets)
        self.secrets = with_local_secrets(tree.secrets, repo)
        self._lens_material: dict[tuple[int, int], Material] = {}

    def question(self, job: Job) -> Question:
        plan, room = self._round.plan, self._prompter.room(job)
        asked: list[Finding] = []
        lenses: list[str] = []
        if job.role == "lens":
            lenses = lenses_to_come(self._round, job.part) if job.lens == ALL_LENSES else [job.lens]
            material = self._for_lenses(job.part, room)
        elif job.role == "validator":
            asked = [found for found in plan.inherited.findings if found.id in plan.correction.to_validate]
            material = self._materials.for_validator(asked, self._correction, room)
        else:
            asked = to_refute(self._round)
            # A finding is judged on the diff that it was found in, which may start at an approved version.
            files = {file.path: file for file in (*self._whole, *self._correction, *self._reading)}
            material = self._materials.for_refuter(asked, list(files.values()), room)
        prompt = self._prompter.prompt(job, lenses, material.blocks)
        return Question(job, lenses, prompt, [found.id for found in asked], material.shown)

    @cached_property
    def _parts(self) -> list[excerpts.Part]:
        reading, briefing = self._round.plan.reading, self._round.plan.briefing
        return excerpts.parts(self._reading, reading.prompt_size, reading.generated, briefing.has_context)

    def _for_lenses(self, number: int, room: int) -> Material:
        if (number, room) not in self._lens_material:
            part = self._parts[min(number, len(self._parts)) - 1]  # an older rdd may have planned more
            self._lens_material[number, room] = self._materials.for_lenses(part, number, room)
        return self._lens_material[number, room]

    def _lens_findings(self, claims: list[replies.Claim], lenses: list[str]) -> list[Finding]:
        """A claim that names none of `lenses` is the first one's."""
        by_lens: dict[str, list[replies.Claim]] = {lens: [] for lens in lenses}
        for claim in claims:
            by_lens[claim.lens if claim.lens in lenses else lenses[0]].append(claim)
        return [found for lens in lenses for found in self._lens_code.admit(by_lens[lens], lens)]

    def _unchanged_file(self, path: str) -> FileChange | None:
        text = context.readable_text(self._tree, path)
        if text is None:
            return None
        version = Version(path, mode="100644", oid="")
        return FileChange(Edit(version, version), {version.oid: text.encode()})

    def admit(self, question: Question, text: str, reviewer: ChosenReviewer) -> JobResult | LookReply:
        """Raises `replies.Unreadable`: such a reply is never a pass."""
        reply = self._admit(question, text, reviewer)
        if isinstance(reply, LookReply):
            return reply
        cited = [found.path for found in reply.findings]
        return self.secrets.including(lambda: self._tree.texts(cited)).redact_all(reply)

    def _admit(self, question: Question, text: str, reviewer: ChosenReviewer) -> JobResult | LookReply:
        job, asked = question.job, question.finding_ids
        reply = replies.parse(job.role, text, question.prompt.may_look)
        if isinstance(reply, LookReply):
            return LookReply([_fit_to_keep(look) for look in reply.look[:_MOST_LOOKS_AT_ONCE]])
        result = JobResult(tidy(reviewer.name), reviewer.model, shown=question.shown)
        if isinstance(reply, replies.LensReply):
            result.summary = tidy(reply.summary)
            result.findings = self._lens_findings(reply.findings, question.lenses)
            if reply.security and prompting.asks_about_security(self._round):
                result.security = self._lens_code.admit_security(reply.security, job.lens)
            return result
        result.verdicts = {
            said.id: (said.verdict, tidy(said.reason)) for said in reply.verdicts if said.id in asked
        }
        missing = [id for id in asked if id not in result.verdicts]
        # The refuter's silence leaves a blocker open. The validator's would use up the one correction.
        if missing and (job.role == "validator" or not result.verdicts):
            raise replies.Unreadable(f"it has no verdict on {', '.join(missing)}")
        if isinstance(reply, replies.ValidatorReply):
            corrected = {file.path for file in self._correction}
            files = [*self._correction, *(file for file in self._whole if file.path not in corrected)]
            code = Code(files, self._unchanged_file, self._tree.secrets)
            result.findings = code.admit(reply.findings, "validator")
        return result


def _fit_to_keep(look: Look) -> Look:
    symbol, text, path = (
        words and tidy(words)[:_MOST_LOOK_CHARACTERS] for words in (look.symbol, look.text, look.path)
    )
    return Look(symbol, text, path, look.first, look.last)
