"""The prompt for each job of a review, and the admission of its reply."""

from typing import NamedTuple

from msgspec.structs import replace

from rdd.app.known_secrets import with_local_secrets
from rdd.app.reviewing.open_review import OpenReview
from rdd.context import looks
from rdd.context.tree import readable_text
from rdd.git.frozen_tree import FrozenTree
from rdd.model.change import Edit, FileChange, Version
from rdd.model.facts import Claim, Fact, Prompt, Run, Verdict
from rdd.model.finding import Finding
from rdd.model.job import ALL_LENSES, Job
from rdd.model.look import Look
from rdd.model.receipt import Ground
from rdd.model.reviewer import ChosenReviewer
from rdd.prompts.material import Material, Materials
from rdd.prompts.wording import Prompter, Reader
from rdd.review.admission import Admitted, Quotes, fit_to_keep, tidy
from rdd.review.answers import AdmittedReply, facts_of
from rdd.review.next_jobs import shown_in, to_refute
from rdd.review.status import Review
from rdd.reviewers import replies
from rdd.reviewers.interface import Request

_MOST_LOOKS_AT_ONCE = 30
_MOST_LOOK_CHARACTERS = 500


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
        self._tree = FrozenTree(
            work.repo, change.base, change.head, work.code.files, change.briefing.unlike_head
        )
        generated = [edit.path for edit in change.edits if cache.ground(edit) is Ground.GENERATED]
        self._materials = Materials(change, review.status, review.jobs.parts, generated, self._tree)
        self._prompter = Prompter(
            change,
            work.options.settings,
            lambda asked, budget, seen: looks.answer(asked, self._tree, budget, seen),
        )
        self.secrets = with_local_secrets(self._tree.secrets, work.repo)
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
        is_step = job.role == "validator" and review.correction.size > 0
        prompt = Prompt(
            job=job,
            lenses=lenses,
            edits=edits,
            shown=shown_in(material.part, cache, review.correction.levels if is_step else {})
            if job.lens or is_step
            else [],
            finding_ids=finding_ids,
            budget_spent=review.correction.size if is_step else 0,
            cures_a_check=review.cures_a_check,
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
                asked, cache.files(edits), review.correction.size > 0, room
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

    def admit(self, prompt: Prompt, text: str, reviewer: ChosenReviewer) -> AdmittedReply:
        """Raises `replies.Unreadable`: such a reply is never a pass."""
        admitted = self._admit(prompt, text, reviewer)
        cited = [found.path for found, _ in admitted.findings]
        secrets = self.secrets.including(lambda: self._tree.texts(cited))
        return replace(
            admitted,
            summary=secrets.redact(admitted.summary),
            findings=[Admitted(secrets.redact_all(found), is_exact) for found, is_exact in admitted.findings],
            verdicts=[
                replace(
                    verdict,
                    reason=secrets.redact(verdict.reason),
                    proof=verdict.proof and secrets.redact_all(verdict.proof),
                )
                for verdict in admitted.verdicts
            ],
            security=admitted.security and secrets.redact_all(admitted.security),
        )

    def _admit(self, prompt: Prompt, text: str, reviewer: ChosenReviewer) -> AdmittedReply:
        reply = replies.parse(prompt.job.role, text, prompt.may_look)
        admitted = AdmittedReply(prompt=prompt, reviewer=ChosenReviewer(tidy(reviewer.name), reviewer.model))
        if isinstance(reply, replies.LookReply):
            admitted.looks = [_fit_to_keep(look) for look in reply.look[:_MOST_LOOKS_AT_ONCE]]
            return admitted
        admitted.verdicts = self._verdicts(prompt, reply.verdicts)
        if isinstance(reply, replies.RefuterReply):
            return admitted
        files = self._work.cache.files(prompt.edits)
        paths = {file.path for file in files}
        quotes = Quotes(
            [*files, *(file for file in self._work.code.files if file.path not in paths)],
            self._unchanged_file,
            self._tree.secrets,
        )
        admitted.findings = _findings(reply.findings, prompt, quotes)
        if isinstance(reply, replies.LensReply):
            admitted.summary = tidy(reply.summary)
            note = quotes.admit_security(reply.security, prompt.job.lens) if reply.security else None
            if note and any(shown.edit.path == note.path and shown.level != "high" for shown in prompt.shown):
                admitted.security = note
        return admitted

    def facts_of(self, reply: AdmittedReply) -> list[Fact]:
        return facts_of(reply, self._review, self._work.code, self._work.ledger, self._work.cache)

    def _verdicts(self, prompt: Prompt, given: list[replies.Verdict]) -> list[Verdict]:
        reasons = {said.id: tidy(said.reason) for said in given}
        words = {said.id: said.verdict for said in given}
        if prompt.job.role == "lens":
            ids = [one.finding.id for one in to_refute(self._review.findings)]
            return [Verdict(id, "doubted", reasons[id]) for id in ids if words.get(id) == "refuted"]
        blockers = {found.id for found in self._review.status.blockers}
        missing = [id for id in prompt.finding_ids if id in blockers and id not in words]
        # The refuter's silence leaves a blocker open. The validator's would use up the one correction.
        if missing and (prompt.job.role == "validator" or words.keys().isdisjoint(prompt.finding_ids)):
            raise replies.Unreadable(f"it has no verdict on {', '.join(missing)}")
        if prompt.job.role == "validator":
            return [
                Verdict(id, "fixed" if words[id] == "fixed" else "open", reasons[id])
                for id in prompt.finding_ids
                if id in words
            ]
        mended = {said.id: fit_to_keep(said.proof) for said in given}
        return [
            Verdict(
                id,
                "refuted" if words.get(id) == "refuted" else "stands",
                reasons.get(id, ""),
                proof=mended.get(id),
            )
            for id in prompt.finding_ids
        ]

    def _unchanged_file(self, path: str) -> FileChange | None:
        text = readable_text(self._tree, path)
        if text is None:
            return None
        version = Version(path, mode="100644", oid="")
        return FileChange(Edit(version, version), {version.oid: text.encode()})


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


def _findings(claims: list[replies.Claim], prompt: Prompt, quotes: Quotes) -> list[Admitted]:
    """A claim that names none of the prompt's lenses is the first one's."""
    sources = prompt.lenses or [prompt.job.role]
    distinct = {replace(claim, proof=None): claim for claim in claims}
    admitted = [
        quotes.admit(claim, claim.lens if claim.lens in sources else sources[0])
        for claim in distinct.values()
    ]
    for found, _ in admitted:
        if (found.severity, found.state) == ("blocker", "unanchored"):
            raise replies.Unreadable(
                f"a blocker names the file {found.path[:60]!r}, and there is no such file"
            )
    return sorted(admitted, key=lambda one: one.finding.severity != "blocker")  # it keeps its line's own id


def _fit_to_keep(look: Look) -> Look:
    symbol, text, path, word = (
        words and tidy(words)[:_MOST_LOOK_CHARACTERS]
        for words in (look.symbol, look.text, look.path, look.word)
    )
    return Look(symbol, text, path, look.first, look.last, word)
