"""What rdd cannot do for an agent, and what only its user can allow."""

import re
from collections.abc import Iterator
from contextlib import suppress

from rdd.agents import servers
from rdd.agents.desired_entries import (
    agents_with,
    all_servers,
    file_name,
    has_users_rules,
    hook_command,
    instructions_file,
)
from rdd.agents.install_target import InstallTarget
from rdd.agents.interface import Agent
from rdd.agents.plan import InstallPlan
from rdd.agents.record import Component, InstallChoices
from rdd.agents.table import AGENTS, Generic, Hermes
from rdd.model.advice import Choice
from rdd.syntax.parse import without_comments


def notes(target: InstallTarget, choices: InstallChoices) -> Iterator[str]:
    """A note may have several lines: those after the first are text to copy."""
    for agent in agents_with(choices, Component.INSTRUCTIONS):
        if not instructions_file(target, agent):
            yield _without_instructions(target, agent)
    chosen = [agent.here() for name, agent in AGENTS.items() if name in choices.agents]
    if target.is_project:
        yield from (agent.trust_note for agent in chosen if agent.trust_note)
        yield from _rules_hidden_from_hermes(target, choices)
    for agent in chosen:
        yield from agent.notes(target.scope, str(target.root), choices.agents[agent.name])
        yield from _missing_parts(target, agent, choices.agents[agent.name])
    for agent in agents_with(choices, Component.MCP):
        yield from _servers_not_written(target, choices, agent)
    for agent in agents_with(choices, Component.HOOKS):
        yield from _hooks_to_add(target, agent)


def notes_on_changes(plan: InstallPlan) -> Iterator[str]:
    """What the plan's own writes ask of the user."""
    rewritten = {write.file for write in plan.writes if write.file in plan.old.files}
    for agent in agents_with(plan.new.choices, Component.HOOKS):
        hooks_file = file_name(plan.target, agent, agent.paths(plan.target.scope).hooks)
        if agent.changed_hooks_note and hooks_file in rewritten:
            yield agent.changed_hooks_note


def server_commands(target: InstallTarget, choices: InstallChoices) -> Iterator[Choice]:
    """The commands with which the user can add the servers that rdd may not."""
    for agent in AGENTS.values():
        if Component.MCP not in choices.agents.get(agent.name, []):
            continue
        for name, server in all_servers(target, choices).items():
            command = agent.here().command_to_add(name, server)
            if command:
                label = f"If you want the MCP server {name} in {agent.title}, have {agent.title} add it"
                yield Choice(label, command)


def _without_instructions(target: InstallTarget, agent: Agent) -> str:
    awaited = agent.paths(target.scope).overrides
    if not awaited:
        return f"{agent.title} has no instructions file for a user; it gets one with --scope project."
    file = target.shown(file_name(target, agent, awaited[0]))
    return f"{agent.title} gets the instructions once it has made {file}: start it, then run rdd sync."


def _rules_hidden_from_hermes(target: InstallTarget, choices: InstallChoices) -> Iterator[str]:
    """It reads one kind of file, and another agent may need one that comes before Cursor's rules."""
    hermes = Hermes()
    if not (hermes.name in choices.agents or hermes.is_found()) or not has_users_rules(
        target, hermes.project
    ):
        return
    written = {instructions_file(target, agent) for agent in agents_with(choices, Component.INSTRUCTIONS)}
    hiding = next((file for file in ("AGENTS.md", "CLAUDE.md") if file in written), None)
    if hiding and hermes.project.rules not in _text_in_force(target, hiding):
        yield f"Hermes reads {hiding} in place of {hermes.project.rules}. Point to that folder in {hiding}."


def _missing_parts(target: InstallTarget, agent: Agent, components: list[str]) -> Iterator[str]:
    paths = agent.paths(target.scope)
    missing = []
    if Component.SKILLS in components and not paths.skills:
        missing.append("skills")
    if Component.MCP in components and not (paths.mcp or paths.mcp_by_hand):
        missing.append("MCP servers")
    if Component.HOOKS in components and not (paths.hooks or paths.hooks_by_hand):
        missing.append("hooks")
    if missing and not isinstance(agent, Generic):
        yield f"{agent.title} gets no {' and no '.join(missing)} for a {target.scope}."


def _servers_not_written(target: InstallTarget, choices: InstallChoices, agent: Agent) -> Iterator[str]:
    paths = agent.paths(target.scope)
    if paths.mcp_by_hand:
        yield from _servers_to_add(target, choices, agent)
    elif paths.mcp:
        for name, server in all_servers(target, choices).items():
            if not servers.can_be_given(agent, server):
                yield f"{agent.title} does not get the server {name}: it is not known to fill in variables."


def _servers_to_add(target: InstallTarget, choices: InstallChoices, agent: Agent) -> Iterator[str]:
    file = file_name(target, agent, agent.paths(target.scope).mcp_by_hand)
    text = _text_in_force(target, file)
    for name, server in all_servers(target, choices).items():
        line = agent.server_by_hand(name, servers.entry_for(agent, server))
        is_there = re.search(rf"""(?<![\w/.-])["']?{re.escape(name)}["']?\s*:""", text)
        if is_there or not line:
            continue
        where = f"under {agent.servers_key} in {target.shown(file)}"
        if server.env or server.headers:  # they may hold a key, which is never printed
            yield f"For the MCP server {name} in {agent.title}, add what mcp.toml declares {where}."
        else:
            yield f"For the MCP server {name} in {agent.title}, add this {where}:\n  {line}"


def _hooks_to_add(target: InstallTarget, agent: Agent) -> Iterator[str]:
    path = agent.paths(target.scope).hooks_by_hand
    if not path:
        return
    file = file_name(target, agent, path)
    text = _text_in_force(target, file)
    missing = [
        agent.hook_by_hand(event, hook_command(agent, moment, target.scope), agent.matcher(moment))
        for moment, event in agent.hooked_events().items()
        if f"hook {moment} --agent {agent.name}" not in text
    ]
    if missing:
        yield "\n".join(
            [f"For rdd's hooks in {agent.title}, add this at the end of {target.shown(file)}:", *missing]
        )


def _text_in_force(target: InstallTarget, file: str) -> str:
    """Without its comments. It is only searched, never written."""
    with suppress(ValueError, OSError):
        return "\n".join(without_comments(target.read(file) or "", file))
    return ""
