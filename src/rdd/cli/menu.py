"""The menu of `rdd install`. It fills in the flags that a script would pass."""

import sys
from typing import Any

import questionary
from prompt_toolkit.output import create_output

from rdd.agents.install_target import GIT_HOOKS, Choices
from rdd.agents.sources import PERSONAS
from rdd.agents.table import AGENTS, COMPONENTS
from rdd.cli.tree import Call
from rdd.report.output import notice


def fill_in(call: Call, before: Choices) -> bool:
    """False if the person picked nothing."""
    screen: dict[str, Any] = {"output": create_output(sys.stderr)}
    if before.agents:
        notice("This adds to what is set up. To take something away, use rdd uninstall.")
    agents = [
        questionary.Choice(agent.title, name, checked=name in before.agents or agent.is_found())
        for name, agent in AGENTS.items()
    ]
    call.agent = questionary.checkbox("Which agents?", agents, **screen).unsafe_ask()
    if not call.agent:
        return False
    parts = [questionary.Choice(f"{name}: {what}", name, checked=True) for name, what in COMPONENTS.items()]
    if call.repo_if_any:
        parts.append(questionary.Choice(f"{GIT_HOOKS}: say at commit and push what is unreviewed", GIT_HOOKS))
    call.component = questionary.checkbox("Which parts?", parts, **screen).unsafe_ask()
    if "instructions" in call.component and not call.persona and before.persona in PERSONAS:
        call.persona = questionary.select("Which persona?", PERSONAS, before.persona, **screen).unsafe_ask()
    return bool(call.component)
