"""Run findings' proofs: those that a review needs next, and one on request."""

from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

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
from rdd.secrets.known import KnownSecrets
from rdd.store.ledger import Ledger
from rdd.store.switch import Switch
from rdd.support import linediff

if TYPE_CHECKING:
    from rdd.proofs.run import Prover


class Proving(NamedTuple):
    finding: Finding
    proof: Proof
    run: ProofRun | None
    why_not_run: str | None
    scope: Scope  # of the review that found it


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
    prover = _prover(work.repo, review.change.base, work.secrets)
    tried = [ProofTried(found.id, _try(proof, found, work, prover)) for found, proof in new]
    for found in on_the_fix:
        assert found.proof
        run = prover.run(work.code.files, found.proof)
        proof = replace(found.proof, on_the_fix=run.said, output=run.output)
        tried.append(ProofTried(found.id, proof, is_a_step=review.correction.is_step))
    return work.record(lambda: tried, with_receipt=with_receipt)


def prove(repo: Repo, finding_id: str, settings: Settings) -> Proving:
    """On the working tree. Nothing is stored, since only a review decides."""
    from rdd.app.dismiss import find_finding

    Switch(repo).require_on()
    with Ledger(repo) as ledger:
        reviewed, _, found = find_finding(ledger, finding_id)
    if not found.proof:
        raise Refusal("no_proof", f"The finding {found.id} came with no proof.", next=Action("review status"))
    why_not = why_none_run(settings)
    if why_not:
        return Proving(found, found.proof, None, why_not, reviewed.scope)
    with frozen_change(repo, Scope()) as change:
        prover = _prover(repo, change.frozen.base.commit, change.local_secrets)
        run = prover.run(change.frozen.files, found.proof)
    return Proving(found, found.proof, run, None, reviewed.scope)


def _prover(repo: Repo, base: str, secrets: KnownSecrets) -> "Prover":
    from rdd.proofs.run import Prover  # a review with no proof is spared the sandbox's imports

    return Prover(repo, base, secrets)


def _try(proof: Proof, found: Finding, work: OpenReview, prover: "Prover") -> TriedProof:
    files = work.code.files
    run = prover.run(files, proof)
    on_the_base = prover.run([], proof).said if run.said == "wrong" else run.said
    tried = TriedProof(proof.path, proof.text, proof.run, proofs.state_of(run.said, on_the_base), run.output)
    patched = _with_its_replacement(found, work.code.file(found.path)) if run.said == "wrong" else None
    is_cured = bool(patched) and prover.run(files, proof, patched=patched).said == "right"
    return replace(tried, replacement_turns_it_right=is_cured)


def _with_its_replacement(found: Finding, file: FileChange | None) -> dict[str, bytes] | None:
    fitted = replacements.of_open_findings([found], {file.path: file}).get(found.id) if file else None
    if not file or not fitted:
        return None
    lines = linediff.split(file.new_bytes)
    lines[fitted.first - 1 : fitted.last] = [line.encode() for line in fitted.new]
    return {file.path: b"".join(lines)}
