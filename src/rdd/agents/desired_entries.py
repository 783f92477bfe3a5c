"""What the choices ask for: a list of parts, each one slot in one file."""

import json
import os
import shlex
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rdd.agents import blocks, git_hooks, servers, sources
from rdd.agents.install_target import GIT_HOOKS, Choices, InstallTarget
from rdd.agents.table import AGENTS, Agent

MOMENTS = ("session-start", "stop", "pre-tool")


class Part(Struct):
    file: str
    slot: str
    value: Any
    ours: bool = True  # nobody else would write this, so it is rdd's even if the record does not say so
    executable: bool = False
    seed: dict[str, Any] = {}


def launcher(scope: str) -> list[str]:
    """How an agent starts rdd. In full for a user, because an editor may have another PATH than a shell."""
    if scope == "project":
        return ["rdd"]
    script = "rdd.exe" if os.name == "nt" else "rdd"
    for path in (Path(sysconfig.get_path("scripts"), script), Path(sys.argv[0]).with_name(script)):
        if path.is_file():
            return [path.absolute().as_posix()]
    return [Path(sys.executable).as_posix(), "-P", "-m", "rdd"]  # -P: never a project's own `rdd` folder


def hook_command(agent: Agent, moment: str, scope: str) -> str:
    return shlex.join([*launcher(scope), "hook", moment, "--agent", agent.name]) + agent.hook_ending


def all_servers(site: InstallTarget, choices: Choices) -> dict[str, servers.Server]:
    program, *words = launcher(site.scope)
    return {"rdd": servers.Server(program, [*words, "mcp"])} | servers.others(site, choices)


def having(choices: Choices, component: str) -> list[Agent]:
    return [
        replace(agent, moved_to=folder)
        for name, agent in AGENTS.items()
        if component in choices.agents.get(name, [])
        for folder in choices.moved.get(name, [""])
    ]


def wanted(site: InstallTarget, choices: Choices) -> Iterator[Part]:
    if site.scope == GIT_HOOKS:
        for gate in git_hooks.GATES if choices.git_hooks else ():
            hook = site.hooks / gate
            program = launcher("user" if hook.is_relative_to(site.root) else "project")
            yield Part(site.name(hook), "script", git_hooks.script(gate, program), executable=True)
        return
    for agent in having(choices, "instructions"):
        if file := _instructions_file(site, agent):
            yield Part(file, "block", sources.instructions(site, choices))
    folders = {_file(site, agent, agent.paths(site.scope).skills) for agent in having(choices, "skills")}
    for below, (text, executable) in sources.skills(site).items() if folders else ():
        for folder in sorted(folders):
            yield Part(site.name(site.root / folder / below), "file", text, below[:4] == "rdd-", executable)
    for agent in having(choices, "mcp"):
        if files := [_file(site, agent, path) for path in agent.paths(site.scope).mcp]:
            file = next((file for file in files if os.path.lexists(site.root / file)), files[-1])
            for name, server in all_servers(site, choices).items():
                key, entry = servers.spelled(server, agent)
                yield Part(file, f"key {key} {name}", entry, name == "rdd", seed=_seed(agent, file))
    for agent in having(choices, "hooks"):
        if path := agent.paths(site.scope).hooks:
            yield from _hooks(agent, _file(site, agent, path), site.scope)


def _file(site: InstallTarget, agent: Agent, path: str) -> str:
    if site.scope == "project":
        return path
    return path[2:] if path.startswith("~/") else site.name(agent.folder / path)


def _seed(agent: Agent, file: str) -> dict[str, Any]:
    return {key: value for name, key, value in agent.seeds if file.endswith(name)}


def _instructions_file(site: InstallTarget, agent: Agent) -> str | None:
    """The file that the agent reads today. A new one could hide what the person wrote in another."""
    usual = [_file(site, agent, path) for path in agent.paths(site.scope).instructions]
    override = [_file(site, agent, agent.override)] if agent.override and site.scope == "user" else []
    for file in override + usual:
        with suppress(ValueError, OSError):  # the plan reports it, if it is the one to be written
            if theirs := blocks.MARKDOWN.drop(site.read(file) or "").strip():
                return "AGENTS.md" if "@AGENTS.md" in theirs.split() and "AGENTS.md" in usual[2:] else file
    return usual[0] if usual else None


def _hooks(agent: Agent, file: str, scope: str) -> Iterator[Part]:
    if agent.hook_form == "plugin":
        bridge = sources.packaged("bridge.js").replace("__RDD__", json.dumps(launcher(scope)))
        yield Part(
            file, "file", bridge.replace("__AGENT__", agent.name) + sources.packaged(f"{agent.name}.js")
        )
        return
    for moment, event in zip(MOMENTS, agent.events, strict=True):
        hook = {"command": hook_command(agent, moment, scope)}
        entry = hook if agent.hook_form == "flat" else {"hooks": [{"type": "command", **hook}]}
        matcher = {"matcher": agent.write_tools} if moment == "pre-tool" else {}
        yield Part(file, f"hook hooks {event}", matcher | entry, seed=_seed(agent, file))
