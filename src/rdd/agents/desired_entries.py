"""What the user's choices ask for: a list of entries, each the content of one region of one file."""

import json
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from rdd.agents import blocks, git_hooks, servers, shell_words, sources
from rdd.agents.file_regions import RegionKind
from rdd.agents.install_target import InstallTarget
from rdd.agents.interface import Agent, InstallScope, Moment, Paths
from rdd.agents.record import Component, InstallChoices
from rdd.agents.table import AGENTS


class DesiredEntry(Struct):
    file: str
    region: str
    value: Any
    # False for the user's own skills and servers. The agent may have had one of that name before rdd came.
    only_rdd_writes_it: bool = True
    executable: bool = False
    seed: dict[str, Any] = {}  # keys that the file needs if rdd creates it


def desired_entries(target: InstallTarget, choices: InstallChoices) -> Iterator[DesiredEntry]:
    if target.is_git_hooks:
        if choices.git_hooks:
            yield from _gates(target)
        return
    yield from _instructions(target, choices)
    yield from _skills(target, agents_with(choices, Component.SKILLS))
    for agent in agents_with(choices, Component.MCP):
        yield from _servers(target, choices, agent)
    for agent in agents_with(choices, Component.HOOKS):
        yield from _hooks(target, agent)


def agents_with(choices: InstallChoices, component: Component) -> list[Agent]:
    """One for each profile that was set up."""
    return [
        type(agent)(moved_to=folder)
        for name, agent in AGENTS.items()
        if component in choices.agents.get(name, [])
        for folder in choices.moved.get(name, [""])
    ]


def launcher(scope: InstallScope) -> list[str]:
    """How an agent starts rdd. In full for a user, because an editor may have another PATH than a shell."""
    if scope is InstallScope.PROJECT:
        return ["rdd"]
    script = "rdd.exe" if os.name == "nt" else "rdd"
    for path in (Path(sysconfig.get_path("scripts"), script), Path(sys.argv[0]).with_name(script)):
        if path.is_file():
            return [_lasting_name(path.absolute()).as_posix()]
    return [Path(sys.executable).as_posix(), "-P", "-m", "rdd"]  # -P: never a project's own `rdd` folder


def _lasting_name(script: Path) -> Path:
    """Homebrew and Nix keep each version in a folder of its own, behind a link that outlasts an upgrade."""
    real = os.path.realpath(script)
    folders = [*os.get_exec_path(), os.path.dirname(sys.argv[0])]
    names = [Path(folder, script.name) for folder in folders if os.path.isabs(folder)]
    same = [name for name in [script, *names] if os.path.realpath(name) == real]
    return min(same, key=lambda name: len({*name.parents} & {*Path(real).parents}))  # the furthest from it


def hook_command(agent: Agent, moment: Moment, scope: InstallScope) -> str:
    program, *words = launcher(scope)
    words += ["hook", moment, "--agent", agent.hook_dialect or agent.name]
    return " ".join([shell_words.program(program), *words]) + agent.hook_ending


def all_servers(target: InstallTarget, choices: InstallChoices) -> dict[str, servers.Server]:
    program, *words = launcher(target.scope)
    return {"rdd": servers.Server(program, [*words, "mcp"])} | servers.others(target, choices)


def file_name(target: InstallTarget, agent: Agent, path: str) -> str:
    """One of the agent's `Paths`, as the record names it."""
    if target.is_project:
        return path
    if path.startswith("~/"):
        return path.removeprefix("~/")
    return target.name(Path(agent.folder, path))


def _gates(target: InstallTarget) -> Iterator[DesiredEntry]:
    for gate in git_hooks.GATES:
        hook = target.hooks_folder / gate
        may_be_committed = not hook.is_relative_to(target.root)
        program = launcher(InstallScope.PROJECT if may_be_committed else InstallScope.USER)
        script = git_hooks.script(hook, program, _has_earlier_hook(target, hook))
        yield DesiredEntry(target.name(hook), RegionKind.SCRIPT, script, executable=True)


def _has_earlier_hook(target: InstallTarget, hook: Path) -> bool:
    """One that is set aside, or is about to be."""
    with suppress(ValueError, OSError):  # the plan reports an unusable file
        return bool(git_hooks.earlier_hook(hook)) or git_hooks.cannot_take_block(target, hook)
    return False


def _instructions(target: InstallTarget, choices: InstallChoices) -> Iterator[DesiredEntry]:
    files = {
        agent: instructions_file(target, agent) for agent in agents_with(choices, Component.INSTRUCTIONS)
    }
    for agent, file in files.items():
        paths = agent.paths(target.scope)
        is_rule = bool(paths.rules) and file == _our_rule(paths)
        also_reads = paths.instructions if is_rule else paths.also_reads
        gets_them_anyway = any(file_name(target, agent, path) in files.values() for path in also_reads)
        if not file or gets_them_anyway:
            continue
        text = sources.instructions(target, choices)
        front_matter = "alwaysApply: true" if is_rule else paths.front_matter
        if front_matter:
            yield DesiredEntry(file, RegionKind.FILE, f"---\n{front_matter}\n---\n\n{text}\n")
        else:
            yield DesiredEntry(file, RegionKind.BLOCK, text)


def instructions_file(target: InstallTarget, agent: Agent) -> str | None:
    """The file that the agent reads today. A new one could hide what the person wrote in another."""
    paths = agent.paths(target.scope)
    overrides = [file_name(target, agent, path) for path in paths.overrides]
    usual = [file_name(target, agent, path) for path in paths.instructions]
    for file in overrides + usual:
        words = _users_words(target, file)
        if "@AGENTS.md" in words and "AGENTS.md" in usual[1:]:  # it pulls in the file that other agents share
            return "AGENTS.md"
        if words:
            return file
    if has_users_rules(target, paths):
        return _our_rule(paths)
    return usual[0] if usual else None


def has_users_rules(target: InstallTarget, paths: Paths) -> bool:
    if not paths.rules:
        return False
    return any(rule.name != "rdd.mdc" for rule in (target.root / paths.rules).glob("*.mdc"))


def _our_rule(paths: Paths) -> str:
    return f"{paths.rules}/rdd.mdc"


def _users_words(target: InstallTarget, file: str) -> list[str]:
    with suppress(ValueError, OSError):  # the plan reports an unusable file, if it is the one to be written
        return blocks.MARKDOWN.drop(target.read(file) or "").split()
    return []


def _skills(target: InstallTarget, agents: list[Agent]) -> Iterator[DesiredEntry]:
    paths = [(agent, agent.paths(target.scope).skills) for agent in agents]
    folders = sorted({file_name(target, agent, path) for agent, path in paths if path})
    if not folders:
        return
    for below, skill_file in sources.skills(target).items():
        for folder in folders:
            yield DesiredEntry(
                target.name(target.root / folder / below),
                RegionKind.FILE,
                skill_file.text,
                only_rdd_writes_it=below.startswith("rdd-"),
                executable=skill_file.executable,
            )


def _servers(target: InstallTarget, choices: InstallChoices, agent: Agent) -> Iterator[DesiredEntry]:
    files = [file_name(target, agent, path) for path in agent.paths(target.scope).mcp]
    if not files:
        return
    file = next((file for file in files if os.path.lexists(target.root / file)), files[-1])
    for name, server in all_servers(target, choices).items():
        if not servers.can_be_given(agent, server):
            continue
        yield DesiredEntry(
            file,
            f"{RegionKind.KEY} {agent.servers_key} {name}",
            servers.entry_for(agent, server),
            only_rdd_writes_it=name == "rdd",
            seed=_seed(agent, file),
        )


def _hooks(target: InstallTarget, agent: Agent) -> Iterator[DesiredEntry]:
    path = agent.paths(target.scope).hooks
    if not path:
        return
    file = file_name(target, agent, path)
    if agent.plugin:
        bridge = sources.packaged("bridge.js").replace("__AGENT__", agent.name)
        bridge = bridge.replace("__RDD__", json.dumps(launcher(target.scope)))
        yield DesiredEntry(file, RegionKind.FILE, bridge + sources.packaged(agent.plugin))
        return
    for moment, event in agent.hooked_events().items():
        entry = agent.hook_entry(hook_command(agent, moment, target.scope))
        if agent.matcher(moment):
            entry = {"matcher": agent.matcher(moment), **entry}
        yield DesiredEntry(file, f"{RegionKind.HOOK} hooks {event}", entry, seed=_seed(agent, file))


def _seed(agent: Agent, file: str) -> dict[str, Any]:
    return {key: value for name, key, value in agent.seeds if file.endswith(name)}
