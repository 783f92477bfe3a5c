"""`rdd doctor`"""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from msgspec import Struct

from rdd import reviewers
from rdd.agents import desired_entries, notes, trials
from rdd.agents.install_target import GIT_HOOKS, Choices, InstallTarget, sites
from rdd.agents.plan import Plan
from rdd.agents.table import AGENTS
from rdd.cli.agents import describe, drift
from rdd.cli.main import answer
from rdd.cli.tree import Call, command
from rdd.config import settings
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.reply import Line, Reply, refused
from rdd.report.invocation import Invocation
from rdd.support.text import count

_MARKS = {"ok": ("✓ ", "green"), "note": ("· ", "yellow"), "failed": ("✗ ", "bold red")}


class Check(Struct):
    name: str
    status: Literal["ok", "note", "failed"]
    detail: str
    remedy: Reply | None = None  # its needs, next and choices


@command("doctor")
def doctor(call: Call) -> Reply:
    """Try each part for real, and name a fix for what fails. It changes nothing."""
    checks = list(_checks(call))
    failed = [check for check in checks if check.status == "failed"]
    lines: list[Line] = [
        [_MARKS[check.status], (check.name, "bold"), f": {check.detail}"] for check in checks
    ]
    lines += ["", f"{count(len(failed), 'part')} to fix." if failed else "All that was tried works."]
    rows = [{"name": check.name, "status": check.status, "detail": check.detail} for check in checks]
    reply = Reply("unhealthy" if failed else "healthy", lines, {"checks": rows}, exit_code=int(bool(failed)))
    remedies = [check.remedy or Reply("", needs="world", next=Again()) for check in failed]
    if remedies:
        first = next((remedy for remedy in remedies if remedy.next and not remedy.needs), remedies[0])
        reply.needs, reply.next = first.needs, first.next
    offered = (choice for check in checks if check.remedy for choice in check.remedy.choices)
    reply.choices = list({choice.command.words: choice for choice in offered}.values())
    return reply


def _checks(call: Call) -> Iterator[Check]:
    try:
        repo = call.repo_if_any
    except Refusal as refusal:
        yield Check("git", "failed", refusal.message, refused(refusal))
        return
    yield _on_path()
    yield _reviewer()
    here = ["--cwd", call.cwd] if call.cwd else []
    yield _asked("your notes", "they can be read", "memory", "list", *here)
    if repo:
        yield _asked(
            "this repository", "its change, policy and reviews can be read", "review", "status", *here
        )
    with trials.scratch() as scratch:
        yield _tried("memory", scratch.memory)
        set_up: set[str] = set()
        for site in sites(repo):
            try:
                if choices := (record := site.load()).choices:
                    set_up |= choices.agents.keys()
                    yield from _files(Plan(site, record, choices))
                    yield from _parts(site, choices, scratch)
            except Refusal as refusal:
                yield Check(f"{site.scope} set-up", "failed", refusal.message, refused(refusal))
    for agent in AGENTS.values():
        if agent.name not in set_up and agent.is_found():
            add = Choice(f"Set up {agent.title}", Command("install", "--agent", agent.name))
            yield Check(agent.title, "note", "found, and not set up", Reply("", choices=[add]))


def _on_path() -> Check:
    if found := shutil.which("rdd"):
        return Check("rdd", "ok", f"on the PATH, as {found}")
    folder = os.path.dirname(desired_entries.launcher("user")[0])
    return Check("rdd", "failed", f"agents run it by name, so add {folder} to your PATH")


def _reviewer() -> Check:
    try:
        name = reviewers.canonical(os.environ.get("RDD_REVIEWER") or settings.load().reviewer or "builtin")
    except Refusal as refusal:
        return Check("settings", "failed", refusal.message, Reply("", needs="edit", next=Again()))
    if name in reviewers.AGENTS and name not in reviewers.found():
        return Check("reviewer", "failed", f"{name} is chosen, so put {reviewers.AGENTS[name]} on your PATH")
    return Check("reviewer", "ok", f"{name} (no model was called)")


def _asked(name: str, fine: str, *words: str) -> Check:
    """Run one of rdd's own read-only commands, and pass on its way out if it is refused."""
    reply = answer(Invocation(list(words)))
    return Check(name, "failed", reply.error["message"], reply) if reply.error else Check(name, "ok", fine)


def _tried(name: str, trial: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", trial())
    except trials.Failed as failure:
        return Check(name, "failed", str(failure))


def _files(plan: Plan) -> Iterator[Check]:
    name, remedy = f"{plan.site.scope} files", drift([plan])
    if plan.edits:
        stale = ", ".join(plan.site.shown(edit.file) for edit in plan.edits)
        yield Check(name, "failed", f"missing or out of date: {stale}", remedy)
    for left in plan.left:
        yield Check(
            name,
            "failed" if left.kind in ("unusable", "edited") else "note",
            describe(plan.site, left),
            remedy,
        )
    if not (plan.edits or plan.left):
        yield Check(name, "ok", f"{count(len(plan.new.files), 'file')}, up to date")


def _parts(site: InstallTarget, choices: Choices, scratch: trials.Scratch) -> Iterator[Check]:
    if site.scope == GIT_HOOKS:
        return
    for agent in desired_entries.having(choices, "hooks"):
        if agent.paths(site.scope).hooks:
            yield _tried(f"{site.scope} hooks for {agent.title}", partial(scratch.hooks, agent, site.scope))
    if any(agent.paths(site.scope).mcp for agent in desired_entries.having(choices, "mcp")):
        for name, server in desired_entries.all_servers(site, choices).items():
            title = f"{site.scope} MCP server {name}"
            if server.url or (site.scope == "project" and name != "rdd"):
                why = "it is remote" if server.url else "the repository chose its command"
                yield Check(title, "note", f"not tried, because {why}")
            else:
                yield _tried(title, partial(scratch.server, server))
    additions = Reply("", choices=list(notes.codex_servers(site, choices)))
    yield from (Check(f"{site.scope} set-up", "note", note, additions) for note in notes.notes(site, choices))
