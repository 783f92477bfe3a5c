"""What rdd cannot do for an agent, and what only its user can allow."""

from collections.abc import Iterator

from rdd.agents.desired_entries import agents_with, all_servers
from rdd.agents.install_target import InstallTarget
from rdd.agents.record import Component, InstallChoices
from rdd.agents.table import AGENTS
from rdd.model.advice import Choice


def notes(target: InstallTarget, choices: InstallChoices) -> Iterator[str]:
    for agent in agents_with(choices, Component.INSTRUCTIONS):
        if not agent.paths(target.scope).instructions:
            yield f"{agent.title} has no instructions file for a user; it gets one with --scope project."
    chosen = [agent.here() for name, agent in AGENTS.items() if name in choices.agents]
    if target.is_project:
        yield from (agent.trust_note for agent in chosen if agent.trust_note)
    for agent in chosen:
        yield from agent.notes(target.scope, str(target.root), choices.agents[agent.name])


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
