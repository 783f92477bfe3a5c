"""Try each part of the set-up for real, and name a fix for what fails. It changes nothing."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from functools import partial

from msgspec import Struct, field

from rdd import reviewers
from rdd.agents import manual_steps, trials
from rdd.agents.desired_entries import agents_with, all_servers, launcher
from rdd.agents.install_target import InstallTarget, every_target
from rdd.agents.interface import InstallScope
from rdd.agents.plan import InstallPlan, WhyLeft
from rdd.agents.record import Component, InstallChoices
from rdd.agents.table import AGENTS
from rdd.agents.trials import TrialFailed, Trials
from rdd.app import memory, review
from rdd.app.install import Remedy, remedy_for_pending
from rdd.app.reviewing.options import usual_options
from rdd.config import policy, settings
from rdd.git.repo import Repo, find_if_any
from rdd.memory.project import Project
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.change import Scope
from rdd.proofs import sandbox
from rdd.store.switch import Switch
from rdd.support.text import count
from rdd.syntax import grammars


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAILED = "failed"


class Diagnosis(Struct):
    name: str
    health: Health
    detail: str
    remedy: Remedy = field(default_factory=lambda: Remedy(needs="world", next=Again()))


class DoctorResult(Struct):
    diagnoses: list[Diagnosis]

    @property
    def failures(self) -> list[Diagnosis]:
        return [diagnosis for diagnosis in self.diagnoses if diagnosis.health is Health.FAILED]

    @property
    def remedy(self) -> Remedy:
        """The first fix that can run at once, or else the first of all; and every choice, once."""
        remedies = [failure.remedy for failure in self.failures] or [Remedy()]
        first = next((remedy for remedy in remedies if remedy.next and not remedy.needs), remedies[0])
        offered = (choice for diagnosis in self.diagnoses for choice in diagnosis.remedy.choices)
        choices = {choice.command.words: choice for choice in offered}
        return Remedy(first.needs, first.next, list(choices.values()))


def examine(cwd: str | None) -> DoctorResult:
    try:
        repo = find_if_any(cwd)
    except Refusal as refusal:
        return DoctorResult([_refused("git", refusal)])
    parser = _parser()
    diagnoses = [_on_path(), parser, _reviewer(), _tried("your notes", partial(_read_notes, repo, cwd))]
    diagnoses.append(_proofs())
    if repo and os.path.lexists(os.path.join(repo.root, policy.PATH)):
        diagnoses.append(_tried("the policy", partial(_read_policy, repo)))
    if repo and parser.health is Health.OK:
        diagnoses.append(_tried("this repository", partial(_read_reviews, repo)))
    with trials.in_scratch_folder() as scratch:
        diagnoses.append(_tried("memory", scratch.memory))
        diagnoses += _set_ups(repo, scratch)
    return DoctorResult(diagnoses)


def _parser() -> Diagnosis:
    try:
        grammars.load_all()
    except (ImportError, ValueError) as error:
        detail = f"tree-sitter, which reads the code, cannot be loaded: {error}. Install rdd again"
        return Diagnosis("parser", Health.FAILED, detail)
    return Diagnosis("parser", Health.OK, "tree-sitter and its grammars load")


def _proofs() -> Diagnosis:
    with suppress(Refusal):  # a mistake in the settings has a diagnosis of its own
        if not settings.load().proofs:
            turn_on = Choice("Run proofs again", Command("config", "unset", "proofs"))
            detail = "shown and not run, as the setting `proofs` is off"
            return Diagnosis("proofs", Health.NOTE, detail, Remedy(choices=[turn_on]))
    if reason := sandbox.why_unavailable():
        return Diagnosis("proofs", Health.NOTE, f"shown and not run. {reason.removesuffix('.')}", Remedy())
    return Diagnosis("proofs", Health.OK, "bubblewrap runs them in a sandbox")


def _read_notes(repo: Repo | None, cwd: str | None) -> str:
    memory.newest(Project(repo, cwd), 10, only_personal=False)
    return "they can be read"


def _read_policy(repo: Repo) -> str:
    """The one in the working tree. A review reads the published one, and would not notice a new mistake."""
    try:
        text = InstallTarget.for_project(repo).read(policy.PATH) or ""
    except ValueError as error:
        raise TrialFailed(f"{policy.PATH} cannot be used: {error}") from None
    policy.parse(text.encode(errors="surrogateescape"), policy.PATH)
    return f"{policy.PATH} is valid"


def _read_reviews(repo: Repo) -> str:
    if Switch(repo).off_in:
        return "review is switched off"
    review.status(repo, Scope(), usual_options())
    return "its change, policy and reviews can be read"


def _on_path() -> Diagnosis:
    found = shutil.which("rdd")
    if found:
        return Diagnosis("rdd", Health.OK, f"on the PATH, as {found}")
    folder = os.path.dirname(launcher(InstallScope.USER)[0])
    return Diagnosis("rdd", Health.FAILED, f"agents run it by name, so add {folder} to your PATH")


def _reviewer() -> Diagnosis:
    try:
        name = reviewers.canonical(os.environ.get("RDD_REVIEWER") or settings.load().reviewer or "builtin")
    except Refusal as refusal:
        return Diagnosis("settings", Health.FAILED, refusal.message, Remedy(needs="edit", next=Again()))
    if name in reviewers.AGENTS and name not in reviewers.found():
        detail = f"{name} is chosen, so put {reviewers.AGENTS[name]} on your PATH"
        return Diagnosis("reviewer", Health.FAILED, detail)
    return Diagnosis("reviewer", Health.OK, f"{name} (no model was called)")


def _set_ups(repo: Repo | None, scratch: Trials) -> Iterator[Diagnosis]:
    set_up: set[str] = set()
    for target in every_target(repo):
        try:
            record = target.load_record()
            set_up |= record.choices.agents.keys()
            if record.choices:
                yield from _files(InstallPlan(target, record, record.choices))
            if record.choices.agents:
                yield from _hooks(target, record.choices, scratch)
                yield from _servers(target, record.choices, scratch)
                yield from _manual_steps(target, record.choices)
        except Refusal as refusal:
            yield _refused(f"{target.scope} set-up", refusal)
    for agent in AGENTS.values():
        if agent.name not in set_up and agent.is_found():
            add = Choice(f"Set up {agent.title}", Command("install", "--agent", agent.name))
            yield Diagnosis(agent.title, Health.NOTE, "found, and not set up", Remedy(choices=[add]))


def _files(plan: InstallPlan) -> Iterator[Diagnosis]:
    name = f"{plan.target.scope} files"
    remedy = remedy_for_pending([plan])
    if plan.writes:
        stale = ", ".join(plan.target.shown(write.file) for write in plan.writes)
        yield Diagnosis(name, Health.FAILED, f"missing or out of date: {stale}", remedy)
    for left in plan.left:
        health = Health.FAILED if left.why in (WhyLeft.UNUSABLE, WhyLeft.EDITED) else Health.NOTE
        yield Diagnosis(name, health, plan.describe(left), remedy)
    if not (plan.writes or plan.left):
        yield Diagnosis(name, Health.OK, f"{count(len(plan.new.files), 'file')}, up to date")


def _hooks(target: InstallTarget, choices: InstallChoices, scratch: Trials) -> Iterator[Diagnosis]:
    for agent in agents_with(choices, Component.HOOKS):
        if agent.paths(target.scope).hooks:
            yield _tried(
                f"{target.scope} hooks for {agent.title}", partial(scratch.hooks, agent, target.scope)
            )


def _servers(target: InstallTarget, choices: InstallChoices, scratch: Trials) -> Iterator[Diagnosis]:
    if not any(agent.paths(target.scope).mcp for agent in agents_with(choices, Component.MCP)):
        return
    for name, server in all_servers(target, choices).items():
        title = f"{target.scope} MCP server {name}"
        if server.url:
            yield Diagnosis(title, Health.NOTE, "not tried, because it is remote")
        elif target.is_project and name != "rdd":
            yield Diagnosis(title, Health.NOTE, "not tried, because the repository chose its command")
        else:
            yield _tried(title, partial(scratch.server, server))


def _manual_steps(target: InstallTarget, choices: InstallChoices) -> Iterator[Diagnosis]:
    remedy = Remedy(choices=list(manual_steps.server_commands(target, choices)))
    for note in manual_steps.notes(target, choices):
        yield Diagnosis(f"{target.scope} set-up", Health.NOTE, note, remedy)


def _tried(name: str, trial: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(name, Health.OK, trial())
    except TrialFailed as failure:
        return Diagnosis(name, Health.FAILED, str(failure))
    except Refusal as refusal:
        return _refused(name, refusal)
    except OSError as error:
        return Diagnosis(
            name, Health.FAILED, f"cannot use {error.filename or 'a file'}: {error.strerror or error}"
        )


def _refused(name: str, refusal: Refusal) -> Diagnosis:
    return Diagnosis(
        name, Health.FAILED, refusal.message, Remedy(refusal.needs, refusal.next, refusal.choices)
    )
