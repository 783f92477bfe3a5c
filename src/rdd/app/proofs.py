"""Run findings' proofs: those that a review needs next, and one on request."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from rdd.app.known_secrets import known_secrets, with_local_secrets
from rdd.app.reviewing.frozen_change import frozen_change
from rdd.app.reviewing.open_review import OpenReview
from rdd.config.settings import Settings
from rdd.git.repo import Repo
from rdd.model.advice import Action, Refusal
from rdd.model.change import FileChange, Scope
from rdd.model.facts import ProofTried
from rdd.model.finding import Finding
from rdd.model.proof import Proof, ProofRun, TriedProof
from rdd.review import proofs, replacements
from rdd.review.status import Review
from rdd.store.ledger import Ledger
from rdd.store.switch import Switch
from rdd.support import linediff

RunOn = Callable[..., ProofRun]  # a proof on these changed files


class Proving(NamedTuple):
    finding: Finding
    proof: Proof
    run: ProofRun | None
    why_not_run: str | None


def why_none_run(settings: Settings) -> str | None:
    if not settings.proofs:
        return "The setting `proofs` is off."
    from rdd.proofs.sandbox import why_unavailable

    return why_unavailable()


def run_due_proofs(work: OpenReview, review: Review, *, with_receipt: bool = True) -> Review:
    new = proofs.untried(review.change, review.findings)
    on_the_fix = proofs.to_run_on_the_fix(review.correction)
    if not (new or on_the_fix) or why_none_run(work.options.settings):
        return review
    change, files = review.change, work.code.files
    run_on = _runner(work.repo, change.base, change.head, files)
    tried = [ProofTried(found.id, _try(proof, found, work, run_on)) for found, proof in new]
    for found in on_the_fix:
        assert found.proof
        run = run_on(files, found.proof)
        proof = replace(found.proof, on_the_fix=run.said, output=run.output)
        tried.append(ProofTried(found.id, proof, is_a_step=review.correction.size > 0))
    return work.record(lambda: tried, with_receipt=with_receipt)


def prove(repo: Repo, finding_id: str, settings: Settings) -> Proving:
    """On the working tree. Nothing is stored, since only a review decides."""
    from rdd.app.dismiss import find_finding

    Switch(repo).require_on()
    with Ledger(repo) as ledger:
        found = find_finding(ledger, finding_id).finding
    if not found.proof:
        raise Refusal("no_proof", f"The finding {found.id} came with no proof.", next=Action("review status"))
    why_not = why_none_run(settings)
    if why_not:
        return Proving(found, found.proof, None, why_not)
    with frozen_change(repo, Scope()) as change:
        frozen = change.frozen
        run = _runner(repo, frozen.base.commit, frozen.head, frozen.files)(frozen.files, found.proof)
    return Proving(found, found.proof, run, None)


def _runner(repo: Repo, base: str, head: str, change: list[FileChange]) -> RunOn:
    from rdd.proofs.run import Prover

    secrets = with_local_secrets(known_secrets(repo, base, head, change), repo)
    return Prover(repo, base, secrets).run


def _try(proof: Proof, found: Finding, work: OpenReview, run_on: RunOn) -> TriedProof:
    files = work.code.files
    run = run_on(files, proof)
    on_the_base = run_on([], proof).said if run.said == "wrong" else run.said
    tried = TriedProof(proof.path, proof.text, proof.run, proofs.state_of(run.said, on_the_base), run.output)
    patched = _with_its_replacement(found, work.code.file(found.path)) if run.said == "wrong" else None
    is_cured = bool(patched) and run_on(files, proof, patched=patched).said == "right"
    return replace(tried, replacement_turns_it_right=is_cured)


def _with_its_replacement(found: Finding, file: FileChange | None) -> dict[str, bytes] | None:
    fitted = replacements.of_open_findings([found], {file.path: file}).get(found.id) if file else None
    if not file or not fitted:
        return None
    lines = linediff.split(file.new_bytes)
    lines[fitted.first - 1 : fitted.last] = [line.encode() for line in fitted.new]
    return {file.path: b"".join(lines)}
