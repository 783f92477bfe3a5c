"""`rdd upgrade`"""

from rdd.agents.origin import Origin
from rdd.app import upgrade as app
from rdd.app.upgrade import SyncSummary, UpgradeOutcome
from rdd.cli.tree import Call, command, flag
from rdd.model.advice import Again, Choice, Command
from rdd.model.reply import Line, Reply
from rdd.report.output import notice, quoted
from rdd.report.setup import note_lines


@command("upgrade", flag("--check", "only look whether the source has changed"))
def upgrade(call: Call) -> Reply:
    """Update rdd through the installer and from the source that it came from, then sync.

    This is the only command that looks for an update.
    """
    result = app.check() if call.check else app.upgrade(call.cwd, _announce)
    source = result.origin
    if not source or result.outcome is UpgradeOutcome.NOT_MANAGED:
        return _not_managed(source)
    fields = {
        "installer": source.installer,
        "source": source.url,
        "installed": source.commit or None,
        "latest": result.latest,
    }
    reply = Reply(result.outcome, [_headline(result.outcome, source)], fields)
    if result.outcome in (UpgradeOutcome.UPDATE_AVAILABLE, UpgradeOutcome.UNKNOWN):
        reply.choices = [Choice("Upgrade", Again(without=("--check",)))]
    if result.sync:
        _add_sync(reply, result.sync)
    return reply


def _announce(step: list[str]) -> None:
    notice(f"Running {quoted(step)}")


def _not_managed(source: Origin | None) -> Reply:
    if source:
        message = f"This rdd runs straight from the checkout {source.folder}, so it is as new as that is."
    else:
        message = "The installer kept no record of where this rdd came from. Update it as you installed it."
    fields = {"source": source.url if source else None}
    return Reply(UpgradeOutcome.NOT_MANAGED, [message], fields, next=Command("sync"))


def _headline(outcome: UpgradeOutcome, source: Origin) -> Line:
    if outcome is UpgradeOutcome.UP_TO_DATE:
        return f"rdd is up to date with {source.address}."
    if outcome is UpgradeOutcome.UPDATE_AVAILABLE:
        return f"{source.address} has changed since you installed it."
    if outcome is UpgradeOutcome.UNKNOWN:
        return f"Only an upgrade can tell whether {source.address} changed."
    to_commit = f" to {source.commit[:12]}" if source.commit else ""
    return [("✓ ", "bold green"), f"Upgraded from {source.address}{to_commit}."]


def _add_sync(reply: Reply, sync: SyncSummary) -> None:
    reply.fields |= {"sync": sync.outcome, "notes": sync.notes}
    if sync.failed or sync.left_files:
        reply.lines.append("Some of your agents' files were left as they are; sync says why.")
        reply.next = Command("sync")
        reply.exit_code = 3 if sync.failed else 0
    elif sync.outcome == "synced":
        reply.lines.append("Your agents' files are brought up to date.")
    reply.lines += note_lines(sync.notes)
