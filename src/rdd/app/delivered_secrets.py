"""The secrets that a delivery would publish, and which of their dismissals a gate accepts."""

from msgspec.structs import replace

from rdd import secrets
from rdd.app.gate_advice import Judged
from rdd.model.change import FileChange
from rdd.model.finding import Finding
from rdd.model.receipt import NO_REASON, Dismissal
from rdd.review.dismissals import dismissals_of


def find_secrets(judged: Judged, strict: bool, with_history: bool) -> None:
    change = judged.change
    files = change.frozen.files
    if not with_history and not any(map(_may_add_a_secret, files)):
        return  # as for most commits, which are spared these imports
    from rdd import checks
    from rdd.app.secret_history import secrets_in_history, secrets_in_large_files
    from rdd.review.admission import identified

    if with_history:
        unseen, judged.undo_secrets = secrets_in_history(change.snapshot, change.frozen)
    else:
        unseen = secrets_in_large_files(change.snapshot, change.frozen)
    in_files = identified(checks.added_secrets(files), files)
    uncovered = {gap.path for gap in judged.judgement.gaps}
    # A teammate's dismissal is known only from the receipt.
    dismissals = {one.id: one for step in judged.judgement.steps for one in step.receipt.dismissals}
    dismissals |= dismissals_of([*in_files, *unseen], change.code, change.ledger)
    for found in (*in_files, *unseen):
        dismissal = dismissals.get(found.id)
        if not dismissal and found.path not in uncovered:
            dismissal = _of_same_line(found, dismissals)
        if dismissal and strict and not _is_enough(dismissal, judged):
            judged.weakly_dismissed_secrets.append(dismissal.id)
            why = "Its dismissal is too weak for --strict."
            judged.secrets.append(replace(found, claim=f"{found.claim} {why}"))
        elif not dismissal and (found.path in uncovered or found in unseen):
            judged.secrets.append(found)


def _may_add_a_secret(file: FileChange) -> bool:
    return file.unread == "too_large" or any(secrets.added(file.old_text, file.new_text))


def _of_same_line(found: Finding, dismissals: dict[str, Dismissal]) -> Dismissal | None:
    """A finding gets a new id when its file is renamed."""
    return next((one for one in dismissals.values() if one.digest == found.digest), None)


def _is_enough(dismissal: Dismissal, judged: Judged) -> bool:
    """A push cannot be taken back, so an agent's bare word that someone agreed is too little."""
    is_bare = dismissal.authorization == "relayed" and dismissal.reason == NO_REASON
    return dismissal.authorization in judged.change.policy.strict.dismissals and not is_bare
