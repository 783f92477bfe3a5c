"""May models read this change now?"""

from enum import Enum, auto

from rdd import reviewers
from rdd.app.reviewing.observer import Observer
from rdd.app.reviewing.open_review import OpenReview
from rdd.app.reviewing.options import ReviewOptions, reviewer_for
from rdd.config.settings import Settings
from rdd.model.cost import Estimate
from rdd.model.job import REFUTER
from rdd.model.risk import LENSES
from rdd.review.estimate import estimate
from rdd.review.status import Review
from rdd.secrets import redact
from rdd.store import consent as clone_consent
from rdd.support.text import count


class Consent(Enum):
    GIVEN = auto()  # or not needed
    AWAITED = auto()
    DECLINED = auto()


def seek_consent(work: OpenReview, review: Review, observer: Observer) -> Consent:
    options = work.options
    if not review.jobs.edits:
        return Consent.GIVEN
    if options.consent == "declined":
        return Consent.DECLINED
    if review.change.reviewer.is_builtin:
        return Consent.GIVEN
    for name in _roles_by_reader(review, options):
        reviewers.require_available(name, options.settings, options.folder)
    if options.consent == "granted" or review.change.has_consent:
        review.change.has_consent = True
        return Consent.GIVEN
    if options.consent == "relay":
        return Consent.AWAITED
    notice = cost_notice(work, review)
    if _is_costly(estimate(review.jobs, work.cache), options.settings):
        if not options.at_terminal:
            return Consent.AWAITED
        review.change.has_consent = observer.confirm(f"{notice} Go ahead?")
        return Consent.GIVEN if review.change.has_consent else Consent.DECLINED
    if review.change.reviewer.is_host:  # the calling agent has the code already
        return Consent.GIVEN
    if not options.at_terminal:
        observer.tell(notice)
    elif not clone_consent.is_given(work.repo):
        if not observer.confirm(f"{notice} Go ahead, now and from now on in this clone?"):
            return Consent.DECLINED
        clone_consent.give(work.repo)
    return Consent.GIVEN


def _is_costly(expected: Estimate, settings: Settings) -> bool:
    has_too_many_runs = settings.max_model_runs is not None and expected.model_runs > settings.max_model_runs
    return has_too_many_runs or expected.tokens > settings.token_budget


def cost_notice(work: OpenReview, review: Review) -> str:
    options, expected = work.options, estimate(review.jobs, work.cache)
    reader = _readers(review, options)
    cost = f"{count(expected.model_runs, 'model run')} with about {expected.tokens:,} tokens"
    level = review.status.risk_level
    sentences = [f"{reader} will read this {level}-risk change: {cost}, and one more if it finds a blocker."]
    sentences.append("Related code from the repository is sent too.")
    if options.settings.max_looks:
        looks = count(options.settings.max_looks, "more run")
        sentences.append(f"Each reviewer that asks to see more takes up to {looks}.")
    if options.settings.proofs:
        sentences.append("A blocker's proof, which a model writes, runs in a sandbox if there is one.")
    if review.jobs.may_be_raised:
        sentences.append("Three more lenses follow if the change turns out to touch security.")
    return " ".join(sentences)


def _roles_by_reader(review: Review, options: ReviewOptions) -> dict[str, list[str]]:
    """Everyone who may get the code in this run."""
    roles = [job.title for job in review.jobs.edits]
    if review.jobs.may_be_raised:
        roles += LENSES
    by_reader: dict[str, list[str]] = {}
    for role in dict.fromkeys([*roles, REFUTER.title]):
        by_reader.setdefault(reviewer_for(role, review.change.reviewer, options).name, []).append(role)
    return by_reader


def _readers(review: Review, options: ReviewOptions) -> str:
    if review.change.reviewer.is_host:
        return "The calling agent"
    by_name = _roles_by_reader(review, options)
    by_reader = {reviewers.described(name, options.settings): roles for name, roles in by_name.items()}
    if len(by_reader) == 1:
        return redact(next(iter(by_reader)))
    return " and ".join(f"{redact(name)} ({', '.join(roles)})" for name, roles in by_reader.items())
