"""The flags that the review commands share, and the change that they pick out."""

import argparse
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from rdd import reviewers
from rdd.cli.tree import Call, arg, conflicting_flags, flag
from rdd.config import settings
from rdd.config.settings import ReviewOptions
from rdd.git.freeze import freeze
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope
from rdd.model.reply import Reply
from rdd.store.switch import Switch

if TYPE_CHECKING:
    from rdd.review.frozen_change import FrozenChange


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError("must be more than 0 and at most 86400")
    return float(text)


BASE_REF = arg("--base-ref", metavar="REF", help="compare with the merge base of REF and HEAD")
SCOPE = (
    arg(
        "--projection",
        choices=("workspace", "staged"),
        default="workspace",
        help="staged: the index against HEAD",
    ),
    BASE_REF,
    flag("--committed-only", "leave out uncommitted work"),
    arg("--tip", metavar="REF", help="take this commit in place of HEAD, and no uncommitted work"),
)
REVIEWER = (
    arg("--reviewer", metavar="NAME", help=f"{', '.join(reviewers.NAMES)}, or command: and a program"),
    arg("--model", help="the reviewer's model"),
)
RUNNING = (
    arg("--timeout", type=seconds, metavar="SECONDS", help="for each model run"),
    arg(
        "--consent",
        choices=("granted", "declined", "relay"),
        help="answer ahead, or get the question to pass on",
    ),
    flag("--trust", "trust the policy's check commands, as they now read, in this clone"),
)
WHICH_REVIEW = arg("--review", metavar="ID", help="which review (default: the last one in this worktree)")


def scope_of(call: Call) -> Scope:
    scope = Scope(call.projection, call.base_ref, call.committed_only, call.tip)
    if scope.projection == "staged" and (others := scope.flags[2:]):
        raise conflicting_flags("--projection staged", others[0], "the index is compared with HEAD alone")
    return scope


def usual_reviewer(config: settings.Settings) -> str | None:
    if named := os.environ.get("RDD_REVIEWER", "").strip() or config.reviewer:
        return reviewers.canonical(named)
    return None


def wishes_of(call: Call) -> ReviewOptions:
    config = settings.load()
    given = vars(call)
    reviewer = reviewers.canonical(call.reviewer) if given.get("reviewer") else usual_reviewer(config)
    if given.get("model") and reviewer in (None, "builtin"):
        raise conflicting_flags("The builtin reviewer", "--model", "it calls no model")
    # A model's name means something only to the reviewer that it was set for.
    fits = not config.reviewer or reviewer == reviewers.canonical(config.reviewer)
    model = given.get("model") or (config.model if fits else None)
    return ReviewOptions(
        config, reviewer, model, given.get("timeout"), given.get("consent"), given.get("trust", False)
    )


@contextmanager
def loading(*modules: str) -> Iterator[None]:
    """Import what comes next while git works: each takes about as long as the other."""
    loader = threading.Thread(target=lambda: list(map(import_module, modules)))
    loader.start()
    try:
        yield
    finally:
        loader.join()


@contextmanager
def subject_of(call: Call, scope: Scope, trial_policy: str | None = None) -> Iterator["FrozenChange"]:
    with Snapshot(call.repo) as snapshot:
        with loading("rdd.cli.standing", "rdd.risk.judge"):
            frozen = freeze(snapshot, scope)
        from rdd.review.frozen_change import FrozenChange
        from rdd.store.reviews import Store

        with Store(call.repo) as store:
            yield FrozenChange(snapshot, frozen, scope, store, trial_policy)


def disabled(switch: Switch) -> Reply:
    fields: dict[str, object] = {
        "review": None,
        "risk_level": None,
        "selected_lenses": [],
        "risk_evidence": [],
        "files": [],
    }
    return Reply(
        "disabled",
        [[("• disabled", "bold cyan"), f": {switch.reason}"]],
        {**fields, "findings": [], "model_runs": 0, "message": switch.reason, "source": switch.source},
    )
