"""May models read this change now?"""

from rdd.app.reviewing.observer import Observer
from rdd.app.reviewing.options import ReviewOptions
from rdd.git.repo import Repo
from rdd.model.round import Round
from rdd.review.jobs import pending_jobs
from rdd.review.status import Consent
from rdd.store import consent as clone_consent
from rdd.support.secrets import redact
from rdd.support.text import count


def seek_consent(repo: Repo, round: Round, options: ReviewOptions, observer: Observer) -> Consent:
    runs = len(pending_jobs(round))
    if not runs:
        return Consent.GIVEN
    if options.consent == "declined":
        return Consent.DECLINED
    if round.reviewer.is_builtin:
        return Consent.GIVEN
    if options.consent == "granted" or round.results.consented:
        round.results.consented = True
        return Consent.GIVEN
    if options.consent == "relay":
        return Consent.AWAITED
    if runs > options.settings.max_model_runs:
        return _for_costly_review(repo, round, options, observer)
    if round.reviewer.is_host:  # the calling agent has the code already
        return Consent.GIVEN
    if not options.at_terminal:
        observer.tell(cost_notice(round))
        return Consent.GIVEN
    return _for_this_clone(repo, round, observer)


def cost_notice(round: Round) -> str:
    reader = "The calling agent" if round.reviewer.is_host else redact(round.reviewer.name)
    cost = f"{count(len(pending_jobs(round)), 'model run')}, and one more if it finds a blocker"
    return f"{reader} will read this {round.plan.uncovered.level}-risk change: {cost}."


def _for_costly_review(repo: Repo, round: Round, options: ReviewOptions, observer: Observer) -> Consent:
    if not options.at_terminal:
        return Consent.AWAITED
    if not observer.confirm(f"{cost_notice(round)} Go ahead?"):
        return Consent.DECLINED
    clone_consent.give(repo)
    round.results.consented = True
    return Consent.GIVEN


def _for_this_clone(repo: Repo, round: Round, observer: Observer) -> Consent:
    if not clone_consent.is_given(repo):
        if not observer.confirm(f"{cost_notice(round)} Go ahead, now and from now on in this clone?"):
            return Consent.DECLINED
        clone_consent.give(repo)
    return Consent.GIVEN
