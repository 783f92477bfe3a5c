"""`rdd upgrade`"""

import json
import sys
import tempfile

from rdd.agents import origin
from rdd.cli.tree import Call, command, flag
from rdd.git.hooks import remote_commit
from rdd.git.repo import outside_git
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.reply import Reply
from rdd.report.output import notice, quoted
from rdd.support import process
from rdd.support.secrets import redact

_SECONDS = 900


@command("upgrade", flag("--check", "only look whether the source has changed"))
def upgrade(call: Call) -> Reply:
    """Update rdd through the installer and from the source that it came from, then sync.

    This is the only command that looks for an update.
    """
    was = origin.find()
    if not was or was.editable:
        message = (
            f"This rdd runs straight from the checkout {was.folder}, so it is as new as that is."
            if was
            else "The installer kept no record of where this rdd came from. Update it as you installed it."
        )
        return Reply("not_managed", [message], {"source": was and was.url}, next=Command("sync"))
    fields = {"installer": was.installer, "source": was.url, "installed": was.commit or None}
    latest = remote_commit(was.url, was.revision or "HEAD") if was.commit else None
    if was.commit and latest is None and was.revision and was.commit.startswith(was.revision):
        latest = was.commit  # pinned to a commit
    fields["latest"] = latest
    source = was.address
    is_current = latest == was.commit if latest else was.matches_folder()
    if is_current:
        reply = Reply("up_to_date", [f"rdd is up to date with {source}."], fields)
    elif call.check:
        go = [Choice("Upgrade", Again(without=("--check",)))]
        if is_current is None:
            return Reply(
                "unknown", [f"Only an upgrade can tell whether {source} changed."], fields, choices=go
            )
        return Reply(
            "update_available", [f"{source} has changed since you installed it."], fields, choices=go
        )
    else:
        _install(was)
        now = origin.find() or was
        if latest and now.commit == was.commit:
            message = f"{was.installer} finished, but rdd is still at {was.commit[:12]}."
            raise Refusal("upgrade_failed", message, needs="world")
        line = f"Upgraded from {source}" + (f" to {now.commit[:12]}." if now.commit else ".")
        reply = Reply("upgraded", [[("✓ ", "bold green"), line]], fields | {"installed": now.commit or None})
    return reply if call.check else _synced(reply, call.cwd or ".")


def _install(was: origin.Origin) -> None:
    with tempfile.TemporaryDirectory() as nowhere:  # installers read settings from the folder they run in
        for step in was.steps():
            notice(f"Running {quoted(step)}")
            try:
                done = process.run(step, cwd=nowhere, env=outside_git(), timeout=_SECONDS, keep_tail=True)
            except FileNotFoundError:
                message = f"{step[0]} installed this rdd, and is not on the PATH."
                raise Refusal("upgrade_failed", message, needs="world") from None
            if done.exit_code:
                said = redact(done.stderr).strip()[-800:] or "it did not finish"
                raise Refusal(
                    "upgrade_failed", f"{was.installer} could not upgrade rdd:\n{said}", needs="world"
                )


def _synced(reply: Reply, cwd: str) -> Reply:
    """In a new process, because this one still has the old code."""
    words = [sys.executable, "-P", "-m", "rdd", "sync", "--json"]
    done = process.run(words, cwd=cwd, env=outside_git(), timeout=_SECONDS)
    synced = json.loads(done.stdout) if done.stdout.startswith("{") else {}
    reply.fields["sync"] = synced.get("outcome")
    if done.exit_code or synced.get("left"):
        reply.lines.append("Some of your agents' files were left as they are; sync says why.")
        reply.next, reply.exit_code = Command("sync"), 3 if done.exit_code else 0
    elif synced.get("outcome") == "synced":
        reply.lines.append("Your agents' files are brought up to date.")
    return reply
