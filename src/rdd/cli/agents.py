"""`rdd install`, `rdd sync` and `rdd uninstall`"""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rdd.agents import notes, servers, sources, writer
from rdd.agents.install_target import GIT_HOOKS, Choices, InstallTarget, sites
from rdd.agents.plan import Left, Plan
from rdd.agents.preview import diff
from rdd.agents.table import AGENTS, COMPONENTS
from rdd.cli import ask
from rdd.cli.tree import Call, arg, command, flag
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.reply import Line, Reply
from rdd.report.output import notice
from rdd.support.text import count

_AGENT = arg("--agent", action="append", choices=list(AGENTS), help="this agent (repeatable)")
_COMPONENT = arg(
    "--component", action="append", choices=[*COMPONENTS, GIT_HOOKS], help="only this part (repeatable)"
)
_ONLY_SCOPE = arg("--scope", choices=["user", "project"], help="only this set-up (default: all that exist)")
_YES = flag("--yes", "ask nothing")
_DRY_RUN = flag("--dry-run", "show the diff, and change nothing")
_FORCE = flag("--force", "also overwrite parts of rdd's that were edited, and git hooks that git may track")
_SIGNS = {"create": ("+ ", "green"), "update": ("~ ", "yellow"), "remove": ("- ", "red")}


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
    site = InstallTarget("project", call.repo) if call.scope == "project" else InstallTarget("user")
    only_git_hooks = set(call.component or ()) == {GIT_HOOKS}
    asks = not (call.yes or call.dry_run)
    if asks and ask.at_terminal() and not (call.agent or call.component or call.json):
        from rdd.cli.menu import fill_in

        if not fill_in(call, site.load(call.force).choices):
            return _declined()

    def planned() -> list[Plan]:
        plans = []
        if not only_git_hooks:
            record = site.load(call.force)
            plans.append(Plan(site, record, _with_additions(call, site, record.choices), call.force))
        if GIT_HOOKS in (call.component or ()):
            hooks = InstallTarget(GIT_HOOKS, call.repo)
            plans.append(Plan(hooks, hooks.load(call.force), Choices(git_hooks=True), call.force))
        return plans

    # Flags that say where to write need no second yes.
    named = call.agent or only_git_hooks or _adjusts(call, site.load(call.force).choices)
    reply, plans = _carry_out(call, planned, "installed", asks and (ask.at_terminal() or not named))
    if reply.outcome != "declined" and not only_git_hooks:
        choices = plans[0].new.choices
        said = list(notes.notes(site, choices))
        reply.lines += [[("· ", "yellow"), note] for note in said]
        reply.fields |= {"scope": site.scope, "agents": choices.agents, "persona": choices.persona}
        reply.fields["notes"] = said
        if not call.dry_run:
            reply.choices += notes.codex_servers(site, choices)
    return reply


def _adjusts(call: Call, before: Choices) -> bool:
    """Whether the flags are about the agents that are set up already."""
    return bool(before.agents and (call.component or call.persona or call.mcp))


def _with_additions(call: Call, site: InstallTarget, before: Choices) -> Choices:
    choices = copy.deepcopy(before)
    adjusts = _adjusts(call, before)
    names = call.agent or [
        name for name, agent in AGENTS.items() if name in before.agents or (not adjusts and agent.is_found())
    ]
    if not names:
        offers = [Choice(f"Set up {agent.title}", Again("--agent", name)) for name, agent in AGENTS.items()]
        raise Refusal("no_agent_found", "No coding agent was found on the PATH or at home.", choices=offers)
    for name in names:
        had = choices.agents.get(name, [])
        asked = [*had, *(call.component or had or COMPONENTS), *["mcp"] * bool(call.mcp)]
        asked += ["instructions"] * bool(call.persona)
        choices.agents[name] = [component for component in COMPONENTS if component in asked]
        folder = AGENTS[name].here().moved_to if site.scope == "user" else ""
        folders = {*choices.moved.get(name, [""] * bool(had)), folder and site.name(Path(folder))}
        choices.moved |= {name: sorted(folders)} if any(folders) else {}
    if call.persona:
        sources.choose_persona(site, choices, call.persona, call.cwd or ".")
    for server in call.mcp or ():
        servers.choose(site, choices, server)
    return choices


@command(
    "sync", flag("--check", "change nothing, and exit 1 if a file differs"), _ONLY_SCOPE, _DRY_RUN, _FORCE
)
def sync(call: Call) -> Reply:
    """Bring what was installed up to date with this rdd, and with your skills, persona and servers."""

    def planned() -> list[Plan]:
        records = [(site, site.load()) for site in _sites(call)]
        return [Plan(site, record, record.choices, call.force) for site, record in records if record.choices]

    if not (plans := planned()):
        where = ["--scope", call.scope] if call.scope else []
        offer = Choice("Set up your agents", Command("install", *where, "--yes"))
        missed = int(bool(call.check and call.scope))  # CI asked about a set-up that is gone
        return Reply("not_installed", ["Nothing is set up here."], exit_code=missed, choices=[offer])
    if not call.check:
        return _carry_out(call, planned, "synced", confirm=False)[0]
    reply = drift(plans, *(["--scope", call.scope] if call.scope else []))
    if reply.next or any(left.kind == "edited" for plan in plans for left in plan.left):
        reply.outcome, reply.exit_code = "out_of_date", 1
    reply.lines.append("These differ from what rdd would write." if reply.exit_code else "Up to date.")
    return reply


@command("uninstall", _AGENT, _COMPONENT, _ONLY_SCOPE, _YES, _DRY_RUN)
def uninstall(call: Call) -> Reply:
    """Take back what was installed. Your own edits, your notes and your receipts stay."""

    def planned() -> list[Plan]:
        records = [(site, site.load()) for site in _sites(call)]
        return [Plan(site, record, _with_removals(call, record.choices)) for site, record in records]

    return _carry_out(call, planned, "uninstalled", confirm=not call.yes)[0]


def _with_removals(call: Call, before: Choices) -> Choices:
    choices = copy.deepcopy(before)
    for name in call.agent or before.agents:
        kept = [
            part for part in choices.agents.pop(name, []) if call.component and part not in call.component
        ]
        choices.agents |= {name: kept} if kept else {}
    choices.moved = {name: folders for name, folders in choices.moved.items() if name in choices.agents}
    if GIT_HOOKS in (call.component or ()) or not (call.agent or call.component):
        choices.git_hooks = False
    return choices


def _sites(call: Call) -> list[InstallTarget]:
    if call.scope:
        return [InstallTarget("project", call.repo) if call.scope == "project" else InstallTarget("user")]
    return sites(call.repo_if_any)


def _carry_out(
    call: Call, planned: Callable[[], list[Plan]], outcome: str, confirm: bool
) -> tuple[Reply, list[Plan]]:
    plans = planned()
    changes = sum(len(plan.edits) for plan in plans)
    if call.dry_run:
        reply = drift(plans)
        reply.outcome, reply.next, reply.needs, reply.choices = "dry_run", None, None, []
        reply.document = reply.fields["diff"] = "".join(diff(plan) for plan in plans)
        reply.lines.append(f"{count(changes, 'file')} would change. Nothing was written.")
        return reply, plans
    if confirm and changes:
        if not ask.at_terminal():
            message = f"This would change {count(changes, 'file')}, and there is no terminal to ask at."
            offers = [Choice("Go ahead", Again("--yes")), Choice("See the diff", Again("--dry-run"))]
            raise Refusal("person_required", message, choices=offers)
        notice(*(line for plan in plans for line in _listed(plan)))
        if not ask.confirm(f"Change {count(changes, 'file')}?"):
            return _declined(), plans
    backups = writer.new_backup_folder()
    with writer.alone():
        plans = planned()  # again: an agent may have saved its settings in the meantime
        for plan in plans:
            writer.apply(plan, backups)
    reply = drift(plans, listed=not confirm)
    changes = sum(len(plan.edits) for plan in plans)
    reply.outcome, reply.next, reply.needs = outcome if changes else "unchanged", None, None
    summary = f"{outcome.capitalize()}: {count(changes, 'file')} changed." if changes else "No file changed."
    reply.choices = [Choice(choice.label, Again("--force")) for choice in reply.choices]
    reply.fields["backup"] = str(backups) if backups.exists() else None
    reply.lines.append(
        summary + (f" Backups are in {InstallTarget('user').shown(backups)}" * backups.exists())
    )
    if any(left.kind == "unusable" for plan in plans for left in plan.left):
        reply.outcome, reply.exit_code, reply.needs, reply.next = "incomplete", 3, "edit", Again()
    return reply, plans


def drift(plans: list[Plan], *flags: str, listed: bool = True) -> Reply:
    """What the plans change and leave, with the way to bring it about."""
    lines = [line for plan in plans for line in _listed(plan)] if listed else []
    fields: dict[str, Any] = {"files": [], "left": []}
    for plan in plans:
        shown = plan.site.shown
        lines += [[("! ", "bold yellow"), describe(plan.site, left)] for left in plan.left]
        fields["files"] += [{"path": shown(edit.file), "action": edit.action} for edit in plan.edits]
        fields["left"] += [{"path": shown(left.file), "reason": left.reason} for left in plan.left]
    reply, kinds = Reply("up_to_date", lines, fields), {left.kind for plan in plans for left in plan.left}
    if fields["files"] or "unusable" in kinds:
        reply.next, reply.needs = Command("sync", *flags), None if fields["files"] else "edit"
    if kinds & {"edited", "shared"}:
        reply.choices = [Choice("Write over them, with a backup", Command("sync", *flags, "--force"))]
        reply.needs = reply.needs if reply.next else "person"
    return reply


def describe(site: InstallTarget, left: Left) -> str:
    return f"{site.shown(left.file)} is left as it is: {left.reason}"


def _listed(plan: Plan) -> list[Line]:
    """One line a file, but one for all that happens to a folder of skills."""
    groups: dict[tuple[str, str], list[str]] = {}
    for edit in plan.edits:
        shown = plan.site.shown(edit.file)
        groups.setdefault((edit.action, "".join(shown.partition("/skills/")[:2])), []).append(shown)
    return [
        [_SIGNS[action], f"{place} ({len(files)} files)" if files[1:] else files[0]]
        for (action, place), files in groups.items()
    ]


def _declined() -> Reply:
    return Reply("declined", ["Nothing was changed."])
