"""Take a reviewer's reply: parse it, place its quotes, and hide the secrets in its words."""

from functools import partial

from msgspec.structs import replace

from rdd.app.reviewing.open_review import OpenReview
from rdd.context.tree import readable_text
from rdd.model.change import Edit, FileChange, Version
from rdd.model.facts import Prompt, Verdict
from rdd.model.look import Look
from rdd.model.reviewer import ChosenReviewer
from rdd.review.admission import Admitted, Quotes, fit_to_keep, tidy
from rdd.review.answers import AdmittedReply
from rdd.review.next_jobs import to_refute
from rdd.review.status import Review
from rdd.reviewers import replies

_MOST_LOOKS_AT_ONCE = 30
_MOST_LOOK_CHARACTERS = 500


def admit(work: OpenReview, review: Review, prompt: Prompt, text: str, who: ChosenReviewer) -> AdmittedReply:
    """Raises `replies.Unreadable`: such a reply is never a pass."""
    reply = replies.parse(prompt.job.role, text, prompt.may_look)
    admitted = AdmittedReply(prompt=prompt, reviewer=ChosenReviewer(tidy(who.name), who.model))
    if isinstance(reply, replies.LookReply):
        admitted.looks = [_fit_to_keep(look) for look in reply.look[:_MOST_LOOKS_AT_ONCE]]
        return admitted
    verdicts = _verdicts(prompt, reply.verdicts, review)
    quotes = _quotes(work, prompt)
    findings = [] if isinstance(reply, replies.RefuterReply) else _findings(reply.findings, prompt, quotes)
    secrets = work.secrets.including(lambda: work.tree.texts([found.path for found, _ in findings]))
    admitted.verdicts = [secrets.redact_all(verdict) for verdict in verdicts]
    admitted.findings = [Admitted(secrets.redact_all(found), is_exact) for found, is_exact in findings]
    if isinstance(reply, replies.LensReply):
        admitted.summary = secrets.redact(tidy(reply.summary))
        note = quotes.admit_security(reply.security, prompt.job.lens) if reply.security else None
        if note and any(shown.edit.path == note.path and shown.level != "high" for shown in prompt.shown):
            admitted.security = secrets.redact_all(note)
    return admitted


def _quotes(work: OpenReview, prompt: Prompt) -> Quotes:
    """Each file as this prompt showed it, which may be from an approved version on."""
    files = work.cache.files(prompt.edits)
    paths = {file.path for file in files}
    others = [file for file in work.code.files if file.path not in paths]
    return Quotes([*files, *others], partial(_unchanged_file, work), work.tree.secrets)


def _unchanged_file(work: OpenReview, path: str) -> FileChange | None:
    text = readable_text(work.tree, path)
    if text is None:
        return None
    version = Version(path, mode="100644", oid="")
    return FileChange(Edit(version, version), {version.oid: text.encode()})


def _verdicts(prompt: Prompt, given: list[replies.GivenVerdict], review: Review) -> list[Verdict]:
    by_id = {said.id: said for said in given}
    if prompt.job.role == "lens":
        doubted = [by_id.get(one.finding.id) for one in to_refute(review.findings)]
        return [
            Verdict(one.id, "doubted", tidy(one.reason))
            for one in doubted
            if one and one.verdict == "refuted"
        ]
    _require_verdicts(prompt, set(by_id), review)
    if prompt.job.role == "validator":
        return [_of_the_validator(by_id[id]) for id in prompt.finding_ids if id in by_id]
    return [
        _of_the_refuter(by_id.get(id) or replies.GivenVerdict(id, "unsure", "")) for id in prompt.finding_ids
    ]


def _require_verdicts(prompt: Prompt, judged: set[str], review: Review) -> None:
    """The refuter's silence leaves a blocker open. The validator's would use up the one correction."""
    blockers = {found.id for found in review.status.blockers}
    missing = [id for id in prompt.finding_ids if id in blockers and id not in judged]
    if missing and (prompt.job.role == "validator" or judged.isdisjoint(prompt.finding_ids)):
        raise replies.Unreadable(f"it has no verdict on {', '.join(missing)}")


def _of_the_validator(said: replies.GivenVerdict) -> Verdict:
    return Verdict(said.id, "fixed" if said.verdict == "fixed" else "open", tidy(said.reason))


def _of_the_refuter(said: replies.GivenVerdict) -> Verdict:
    mended = fit_to_keep(said.proof)
    return Verdict(
        said.id, "refuted" if said.verdict == "refuted" else "stands", tidy(said.reason), proof=mended
    )


def _findings(claims: list[replies.GivenFinding], prompt: Prompt, quotes: Quotes) -> list[Admitted]:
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
