"""The command that writes a first policy."""

import os
from functools import partial

from rdd.app import init as app
from rdd.app.init import Initialized, InitOutcome, PolicyDraft
from rdd.cli import ask
from rdd.cli.tree import Call, command, flag
from rdd.config import policy
from rdd.model.advice import Action, Again, Choice, Command, Refusal
from rdd.model.reply import Line, Reply
from rdd.report.output import notice
from rdd.support.text import some

_NO_KEY = "No SSH key was found. For a gate in CI, `rdd review share` says how to make one, and list it."


@command("init", flag("--yes", "write it without asking"))
def init(call: Call) -> Reply:
    """Write a commented policy that fits this repository.

    It looks at the files and their history. It never overwrites a policy, and commits nothing.
    """
    done = app.init(call.repo, partial(_confirm, call))
    fields = {"path": done.path, "found": done.draft}
    if done.outcome is InitOutcome.DECLINED:
        return Reply(done.outcome, ["Nothing was written."], fields)
    if done.draft and not done.draft.has_a_rule:
        nothing = "Nothing here calls for a policy, so none was written. The defaults hold."
        return Reply(done.outcome, [nothing, _NO_KEY], fields)
    reply = Reply(done.outcome, _lines(done), fields)
    if not done.draft or done.draft.changes_the_risk:  # a backtest shows nothing of signers and checks
        from_here = os.path.relpath(done.path, os.path.realpath(call.cwd or "."))
        reply.next = Action("review backtest", policy=from_here)
    if done.is_ignored:
        add = Command("-C", call.repo.root, "add", "--force", policy.PATH, program="git")
        reply.choices = [Choice("git ignores the policy. Add it all the same", add)]
    return reply


def _confirm(call: Call, text: str) -> bool:
    if call.yes:
        return True
    if not ask.at_terminal():
        message = f"This would write {policy.PATH}, and there is nobody to ask:\n\n{text}"
        raise Refusal("person_required", message, choices=[Choice("Write it", Again("--yes"))])
    notice(*text.split("\n"))
    return ask.confirm(f"Write this to {policy.PATH}?")


def _lines(done: Initialized) -> list[Line]:
    if not done.draft:
        return [f"{policy.PATH} is there already, and was left as it is.", *_way_to_list(done.unlisted_key)]
    return [
        [("✓ ", "bold green"), f"Wrote {policy.PATH}."],
        *_summary(done.draft),
        "Read it, and commit it. It counts once it is on the default branch.",
        "Then `rdd review share` signs your receipts for a gate in CI." if done.draft.public_key else _NO_KEY,
    ]


def _way_to_list(key: str | None) -> list[Line]:
    if not key:
        return []
    return [
        "It lacks your SSH key. For a gate in CI, add it to `signers`, or make this the first line:",
        f'signers = ["{key}"]',
    ]


def _summary(draft: PolicyDraft) -> list[Line]:
    rows = {
        "Always high": some([*draft.sensitive, *draft.often_fixed], 3),
        "Generated": some(draft.generated, 3),
        "Check": draft.test_command if draft.test_command_is_installed else "",
        "Signer": "your SSH key" if draft.public_key else "",
    }
    return [f"  {name:<12} {found}" for name, found in rows.items() if found]
