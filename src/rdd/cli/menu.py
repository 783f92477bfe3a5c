"""The menu of `rdd install`. It fills in the options that a script would pass as flags."""

import sys
from typing import Any

import questionary
from prompt_toolkit.output import create_output
from questionary.prompts.common import InquirerControl

from rdd.agents.interface import InstallScope
from rdd.agents.record import Component, InstallChoices
from rdd.agents.sources import PERSONAS
from rdd.agents.table import AGENTS
from rdd.app.install import SetupOptions
from rdd.report.output import notice

_DESCRIPTIONS = {
    Component.INSTRUCTIONS: "a short block, with the persona, that is always in the agent's context",
    Component.SKILLS: "rdd's skills, and your own",
    Component.MCP: "rdd's MCP server, and the others that you declare",
    Component.HOOKS: "memory at session start, a nudge at stop, a task's paths before a write",
}


def fill_in(options: SetupOptions, before: InstallChoices, in_repository: bool) -> bool:
    """False if the person picked nothing."""
    screen: dict[str, Any] = {"output": create_output(sys.stderr)}
    if before.agents:
        notice("This adds to what is set up. To take something away, use rdd uninstall.")
    options.agents = _ask_for_agents(before, screen)
    if not options.agents:
        return False
    parts = [
        questionary.Choice(f"{name}: {what}", name, checked=True) for name, what in _DESCRIPTIONS.items()
    ]
    if in_repository:
        name = InstallScope.GIT_HOOKS
        parts.append(questionary.Choice(f"{name}: say at commit and push what is unreviewed", name))
    options.name_components(questionary.checkbox("Which parts?", parts, **screen).unsafe_ask())
    if Component.INSTRUCTIONS in options.components and not options.persona and before.persona in PERSONAS:
        options.persona = questionary.select(
            "Which persona?", PERSONAS, before.persona, **screen
        ).unsafe_ask()
    return options.names_components


def _ask_for_agents(before: InstallChoices, screen: dict[str, Any]) -> list[str]:
    """Those that are ticked. Someone who only moves to an agent and presses Enter means that one too."""
    ticked = [name for name, agent in AGENTS.items() if name in before.agents or agent.is_found()]
    rows = [questionary.Choice(agent.title, name, checked=name in ticked) for name, agent in AGENTS.items()]
    question = questionary.checkbox("Which agents?", rows, initial_choice=next(iter(ticked), None), **screen)
    answer: list[str] = question.unsafe_ask()
    controls = question.application.layout.find_all_controls()
    menu = next(control for control in controls if isinstance(control, InquirerControl))
    highlighted = str(menu.get_pointed_at().value)
    if answer == ticked and highlighted not in answer:
        notice(f"Taking {AGENTS[highlighted].title}, which was highlighted.")
        answer.append(highlighted)
    return answer
