"""`rdd install`, `rdd sync`, `rdd uninstall` and `rdd restore`"""

from collections.abc import Sequence

from rdd.agents.interface import InstallScope
from rdd.agents.plan import WritePlan
from rdd.agents.record import Component
from rdd.agents.table import AGENTS
from rdd.app import install as app
from rdd.app.install import SetupOptions, SetupOutcome
from rdd.app.restore import RestoreOptions, list_backups, restore
from rdd.cli import ask
from rdd.cli.tree import Call, TypedPath, arg, command, flag
from rdd.config import settings
from rdd.model.advice import Action, Again, Choice, Command, Refusal
from rdd.model.reply import Reply
from rdd.report import setup as report
from rdd.report.output import notice
from rdd.support.text import count

_COMPONENTS = [word.value for word in (*Component, InstallScope.GIT_HOOKS)]
_AGENT = arg("--agent", action="append", choices=list(AGENTS), help="this agent (repeatable)")
_COMPONENT = arg("--component", action="append", choices=_COMPONENTS, help="only this part (repeatable)")
_ONLY_SCOPE = arg("--scope", choices=["user", "project"], help="only this set-up (default: all that exist)")
_YES = flag("--yes", "ask nothing")
_DRY_RUN = flag("--dry-run", "show the diff, and change nothing")
_FORCE = flag("--force", "also overwrite parts of rdd's that were edited, and git hooks that git may track")


@command(
    "install",
    _AGENT,
    _COMPONENT,
    arg("--persona", metavar="NAME|FILE", help="neutral (the default), mentor, or a file of your own"),
    arg(
        "--mcp",
        action="append",
        metavar="SERVER",
        help="another MCP server: context7, NAME=URL or 'NAME=COMMAND ARGS' (repeatable); none drops them",
    ),
    arg(
        "--scope",
        choices=["user", "project"],
        default="user",
        help="for you everywhere (the default), or in this repository's files, to be committed",
    ),
    _YES,
    _DRY_RUN,
    _FORCE,
)
def install(call: Call) -> Reply:
    """Give your coding agents the same instructions, skills, memory, MCP servers and hooks.

    With no --agent, all that are found. With no --component, all but git-hooks. It adds to what is set up.
    """
    options = _with_parts(call, _options(call))
    options.persona = call.persona
    options.servers = call.mcp or []
    options.force = call.force
    may_ask = not (call.yes or call.dry_run)
    if may_ask and ask.at_terminal() and not (call.agent or call.component or call.json):
        from rdd.cli import menu

        if not menu.fill_in(options, app.installed_choices(options), in_repository=bool(call.repo_if_any)):
            return report.declined()
    # With no terminal to ask at, flags that say where to write count as a yes.
    asks = may_ask and (ask.at_terminal() or not app.says_where_to_install(options))
    result = app.install(options, _confirm if asks else None)
    reply = report.carried_out(result, "Installed", was_listed=asks)
    choices = result.choices
    if choices is not None:
        reply.fields |= {"scope": call.scope, "agents": choices.agents, "persona": choices.persona}
        if not call.dry_run:
            reply.choices += result.server_commands
            _offer_reviewers(reply, may_ask and ask.at_terminal())
    return reply


def _offer_reviewers(reply: Reply, may_ask: bool) -> None:
    installed = app.reviewers_on_offer()
    if not installed:
        return
    unnamed = "With no reviewer named, each agent reviews its own work, and no model reads yours."
    if not may_ask:
        reply.lines.append(unnamed)
        for name in installed:
            naming = Action("config set", {"key": "reviewer", "value": name})
            reply.choices.append(Choice(f"Have {name} review both", naming))
        return
    notice(f"{unnamed} Which one shall review both?")
    chosen = ask.which_reviewer(installed, "Enter to name none")
    if chosen:
        settings.save("reviewer", chosen)
        reply.lines.append(f"Your reviewer is now {chosen}. `rdd config unset reviewer` takes that back.")


@command(
    "sync", flag("--check", "change nothing, and exit 1 if a file differs"), _ONLY_SCOPE, _DRY_RUN, _FORCE
)
def sync(call: Call) -> Reply:
    """Bring what was installed up to date with this rdd, and with your skills, persona and servers."""
    options = _options(call)
    options.force = call.force
    result = app.check(options) if call.check else app.sync(options)
    if result.outcome is SetupOutcome.NOT_INSTALLED:
        return _not_installed(call)
    if call.check:
        return report.checked(result, app.remedy_for_pending(result.plans, options.scope))
    return report.carried_out(result, "Synced")


@command("uninstall", _AGENT, _COMPONENT, _ONLY_SCOPE, _YES, _DRY_RUN)
def uninstall(call: Call) -> Reply:
    """Take back what was installed. Your own edits, your notes and your receipts stay."""
    result = app.uninstall(_with_parts(call, _options(call)), None if call.yes else _confirm)
    return report.carried_out(result, "Uninstalled", was_listed=not call.yes)


@command(
    "restore",
    arg("backup", nargs="?", metavar="BACKUP", help="its number in the list"),
    arg("--file", action="append", type=TypedPath, metavar="PATH", help="only this file (repeatable)"),
    _YES,
    _DRY_RUN,
)
def restore_backup(call: Call) -> Reply:
    """List the backups that install, sync and uninstall made, or put one back.

    The files that it replaces are backed up first.
    """
    if call.backup is None:
        return report.backup_list(list_backups())
    options = RestoreOptions(backup=call.backup, files=call.file or [], dry_run=call.dry_run)
    result = restore(options, None if call.yes else _confirm)
    return report.carried_out(result, "Restored", was_listed=not call.yes)


def _options(call: Call) -> SetupOptions:
    scope = InstallScope(call.scope) if call.scope else None
    return SetupOptions(cwd=call.cwd, scope=scope, dry_run=call.dry_run)


def _with_parts(call: Call, options: SetupOptions) -> SetupOptions:
    options.agents = call.agent or []
    options.name_components(call.component or [])
    return options


def _not_installed(call: Call) -> Reply:
    where = ["--scope", call.scope] if call.scope else []
    offer = Choice("Set up your agents", Command("install", *where, "--yes"))
    reply = Reply(SetupOutcome.NOT_INSTALLED, ["Nothing is set up here."], choices=[offer])
    if call.check and call.scope:  # CI asked about a set-up that is gone
        reply.exit_code = 1
    return reply


def _confirm(plans: Sequence[WritePlan]) -> bool:
    files = count(app.count_writes(plans), "file")
    if not ask.at_terminal():
        message = f"This would change {files}, and there is no terminal to ask at."
        offers = [Choice("Go ahead", Again("--yes")), Choice("See the diff", Again("--dry-run"))]
        raise Refusal("person_required", message, choices=offers)
    notice(*report.write_lines(plans))
    return ask.confirm(f"Change {files}?")
