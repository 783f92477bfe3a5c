"""May models read this change now?"""

from rdd import reviewers
from rdd.app.reviewing.observer import Observer
from rdd.app.reviewing.options import ReviewOptions, reviewer_for
from rdd.git.repo import Repo
from rdd.model.job import REFUTER
from rdd.model.risk import LENSES
from rdd.model.round import Round
from rdd.review.jobs import pending_jobs
from rdd.review.status import Consent
from rdd.secrets import redact
from rdd.store import consent as clone_consent
from rdd.support.text import count


def seek_consent(repo: Repo, round: Round, options: ReviewOptions, observer: Observer) -> Consent:
    runs = len(pending_jobs(round))
    if not runs:
        return Consent.GIVEN
    if options.consent == "declined":
        return Consent.DECLINED
    if round.reviewer.is_builtin:
        return Consent.GIVEN
    for name in _roles_by_reader(round, options):
        reviewers.require_available(name, options.settings, options.folder)
    if options.consent == "granted" or round.results.consented:
        round.results.consented = True
        return Consent.GIVEN
    if options.consent == "relay":
        return Consent.AWAITED
    if runs > options.settings.max_model_runs:
        return _for_costly_review(round, options, observer)
    if round.reviewer.is_host:  # the calling agent has the code already
        return Consent.GIVEN
    if not options.at_terminal:
        observer.tell(cost_notice(round, options))
        return Consent.GIVEN
    return _for_this_clone(repo, round, options, observer)


def cost_notice(round: Round, options: ReviewOptions) -> str:
    jobs = pending_jobs(round)
    reader = _readers(round, options)
    cost = f"{count(len(jobs), 'model run')}, and one more if it finds a blocker"
    sentences = [f"{reader} will read this {round.plan.uncovered.level}-risk change: {cost}."]
    sentences.append("Related code from the repository is sent too.")
    if options.settings.max_looks:
        looks = count(options.settings.max_looks, "more run")
        sentences.append(f"Each reviewer that asks to see more takes up to {looks}.")
    if _may_be_raised(round):
        sentences.append("Three more lenses follow if the change turns out to touch security.")
    return " ".join(sentences)


def _may_be_raised(round: Round) -> bool:
    return len(round.plan.reading.lenses) == 1 and any(job.lens for job in pending_jobs(round))


def _roles_by_reader(round: Round, options: ReviewOptions) -> dict[str, list[str]]:
    """Everyone who may get the code in this run."""
    roles = [job.title for job in pending_jobs(round)]
    if _may_be_raised(round):
        roles += LENSES
    by_reader: dict[str, list[str]] = {}
    for role in dict.fromkeys([*roles, REFUTER.title]):
        by_reader.setdefault(reviewer_for(role, round.reviewer, options).name, []).append(role)
    return by_reader


def _readers(round: Round, options: ReviewOptions) -> str:
    if round.reviewer.is_host:
        return "The calling agent"
    by_name = _roles_by_reader(round, options)
    by_reader = {reviewers.described(name, options.settings): roles for name, roles in by_name.items()}
    if len(by_reader) == 1:
        return redact(next(iter(by_reader)))
    return " and ".join(f"{redact(name)} ({', '.join(roles)})" for name, roles in by_reader.items())


def _for_costly_review(round: Round, options: ReviewOptions, observer: Observer) -> Consent:
    if not options.at_terminal:
        return Consent.AWAITED
    if not observer.confirm(f"{cost_notice(round, options)} Go ahead?"):
        return Consent.DECLINED
    round.results.consented = True
    return Consent.GIVEN


def _for_this_clone(repo: Repo, round: Round, options: ReviewOptions, observer: Observer) -> Consent:
    if not clone_consent.is_given(repo):
        if not observer.confirm(
            f"{cost_notice(round, options)} Go ahead, now and from now on in this clone?"
        ):
            return Consent.DECLINED
        clone_consent.give(repo)
    return Consent.GIVEN
