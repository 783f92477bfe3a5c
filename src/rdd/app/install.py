"""Set up the user's agents, keep them up to date, and take it all back."""

import copy
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from rdd import reviewers
from rdd.agents import backups, manual_steps, servers, sources, writer
from rdd.agents.install_target import InstallTarget, every_target
from rdd.agents.interface import InstallScope
from rdd.agents.plan import InstallPlan, WhyLeft, WritePlan
from rdd.agents.record import Component, InstallChoices
from rdd.agents.table import AGENTS
from rdd.app.reviewing.options import usual_reviewer
from rdd.config import settings
from rdd.git.repo import find, find_if_any
from rdd.model.advice import Again, Choice, Command, Refusal

Confirm = Callable[[Sequence[WritePlan]], bool]  # asks a person whether to go ahead


class SetupOptions(Struct, kw_only=True):
    """Empty lists mean all; no scope means the user's for `install`, and all that exist for the others."""

    cwd: str | None = None
    scope: InstallScope | None = None
    agents: list[str] = []
    components: list[Component] = []
    git_hooks: bool = False
    persona: str | None = None
    servers: list[str] = []
    force: bool = False
    dry_run: bool = False

    def name_components(self, words: list[str]) -> None:
        """To the user, the git hooks are one more component. They belong to a clone, not to an agent."""
        self.git_hooks = InstallScope.GIT_HOOKS in words
        self.components = [component for component in Component if component in words]

    @property
    def names_components(self) -> bool:
        return bool(self.components) or self.git_hooks

    @property
    def only_git_hooks(self) -> bool:
        return self.git_hooks and not self.components


class SetupOutcome(StrEnum):
    INSTALLED = "installed"
    SYNCED = "synced"
    UNINSTALLED = "uninstalled"
    RESTORED = "restored"
    UNCHANGED = "unchanged"
    INCOMPLETE = "incomplete"  # a file could not be used, and the others are done
    DRY_RUN = "dry_run"
    DECLINED = "declined"
    NOT_INSTALLED = "not_installed"
    UP_TO_DATE = "up_to_date"
    OUT_OF_DATE = "out_of_date"


class Remedy(Struct):
    """The way out, as a reply gives it."""

    needs: str | None = None
    next: Command | None = None
    choices: list[Choice] = []


class SetupResult(Struct):
    outcome: SetupOutcome
    plans: Sequence[WritePlan] = ()
    backup: Path | None = None
    notes: list[str] = []  # steps that are left to the user
    server_commands: list[Choice] = []
    choices: InstallChoices | None = None  # after an install for agents


def install(options: SetupOptions, confirm: Confirm | None) -> SetupResult:
    target = _install_target(options)

    def make_plans() -> list[InstallPlan]:
        plans = []
        if not options.only_git_hooks:
            record = target.load_record(afresh_if_damaged=options.force)
            choices = _with_additions(options, target, record.choices)
            plans.append(InstallPlan(target, record, choices, options.force))
        if options.git_hooks:
            hooks = InstallTarget.for_git_hooks(find(options.cwd))
            record = hooks.load_record(afresh_if_damaged=options.force)
            plans.append(InstallPlan(hooks, record, InstallChoices(git_hooks=True), options.force))
        return plans

    result = _carry_out(make_plans, SetupOutcome.INSTALLED, options.dry_run, confirm)
    for plan in result.plans:
        if isinstance(plan, InstallPlan) and plan.target is target:
            result.choices = plan.new.choices
            result.notes += manual_steps.notes(target, result.choices)
            result.server_commands += manual_steps.server_commands(target, result.choices)
    return result


def installed_choices(options: SetupOptions) -> InstallChoices:
    """What `install` would add to."""
    return _install_target(options).load_record(afresh_if_damaged=options.force).choices


def reviewers_on_offer() -> list[str]:
    """The agents that could review, unless the user has named a reviewer."""
    try:
        return [] if usual_reviewer(settings.load()) else reviewers.found()
    except Refusal:  # broken settings are no reason to fail an install
        return []


def says_where_to_install(options: SetupOptions) -> bool:
    """False if `install` would pick the agents by itself, from those that it finds."""
    return (
        bool(options.agents) or options.only_git_hooks or _only_adjusts(options, installed_choices(options))
    )


def sync(options: SetupOptions) -> SetupResult:
    if not _sync_plans(options):
        return SetupResult(SetupOutcome.NOT_INSTALLED)
    return _carry_out(lambda: _sync_plans(options), SetupOutcome.SYNCED, options.dry_run, confirm=None)


def check(options: SetupOptions) -> SetupResult:
    """Whether `sync` has work to do."""
    plans = _sync_plans(options)
    if not plans:
        return SetupResult(SetupOutcome.NOT_INSTALLED)
    if count_writes(plans) or _leave(plans, WhyLeft.UNUSABLE, WhyLeft.EDITED):
        return SetupResult(SetupOutcome.OUT_OF_DATE, plans)
    return SetupResult(SetupOutcome.UP_TO_DATE, plans)


def uninstall(options: SetupOptions, confirm: Confirm | None) -> SetupResult:
    def make_plans() -> list[InstallPlan]:
        records = [(target, target.load_record()) for target in _targets(options)]
        return [InstallPlan(target, old, _with_removals(options, old.choices)) for target, old in records]

    return _carry_out(make_plans, SetupOutcome.UNINSTALLED, options.dry_run, confirm)


def count_writes(plans: Sequence[WritePlan]) -> int:
    return sum(len(plan.writes) for plan in plans)


def result_of_writing(plans: Sequence[WritePlan], done: SetupOutcome, backup: Path) -> SetupResult:
    if _leave(plans, WhyLeft.UNUSABLE):
        done = SetupOutcome.INCOMPLETE
    elif not count_writes(plans):
        done = SetupOutcome.UNCHANGED
    return SetupResult(done, plans, backup if backup.exists() else None)


def remedy_for_pending(plans: Sequence[WritePlan], scope: InstallScope | None = None) -> Remedy:
    """How to bring about plans that were only looked at."""
    flags = ["--scope", scope] if scope else []
    remedy = Remedy(choices=_overwrite_offers(plans, Command("sync", *flags, "--force")))
    if count_writes(plans):
        remedy.next = Command("sync", *flags)
    elif _leave(plans, WhyLeft.UNUSABLE):
        remedy.needs, remedy.next = "edit", Command("sync", *flags)
    elif remedy.choices:
        remedy.needs = "person"
    return remedy


def remedy_for_applied(plans: Sequence[WritePlan]) -> Remedy:
    """How to finish plans that were carried out."""
    offers = _overwrite_offers(plans, Again("--force"))
    if _leave(plans, WhyLeft.UNUSABLE):
        return Remedy("edit", Again(), offers)
    return Remedy(choices=offers)


def _overwrite_offers(plans: Sequence[WritePlan], command: Command) -> list[Choice]:
    if _leave(plans, WhyLeft.EDITED, WhyLeft.MAY_BE_TRACKED):
        return [Choice("Write over them, with a backup", command)]
    return []


def _leave(plans: Sequence[WritePlan], *reasons: WhyLeft) -> bool:
    return any(left.why in reasons for plan in plans for left in plan.left)


def _carry_out(
    make_plans: Callable[[], list[InstallPlan]], done: SetupOutcome, dry_run: bool, confirm: Confirm | None
) -> SetupResult:
    plans = make_plans()
    if dry_run:
        return SetupResult(SetupOutcome.DRY_RUN, plans)
    if confirm and count_writes(plans) and not confirm(plans):
        return SetupResult(SetupOutcome.DECLINED)
    with writer.alone():
        backup = backups.new_folder()
        plans = make_plans()  # again: an agent may have saved its settings in the meantime
        for plan in plans:
            writer.apply(plan, backup)
    result = result_of_writing(plans, done, backup)
    result.notes = sorted({note for plan in plans for note in manual_steps.notes_on_changes(plan)})
    return result


def _install_target(options: SetupOptions) -> InstallTarget:
    if options.scope is InstallScope.PROJECT:
        return InstallTarget.for_project(find(options.cwd))
    return InstallTarget.for_user()


def _targets(options: SetupOptions) -> list[InstallTarget]:
    return [_install_target(options)] if options.scope else every_target(find_if_any(options.cwd))


def _sync_plans(options: SetupOptions) -> list[InstallPlan]:
    records = [(target, target.load_record()) for target in _targets(options)]
    return [InstallPlan(target, old, old.choices, options.force) for target, old in records if old.choices]


def _only_adjusts(options: SetupOptions, before: InstallChoices) -> bool:
    """Whether the options are about the agents that are set up already."""
    return bool(before.agents and (options.names_components or options.persona or options.servers))


def _with_additions(options: SetupOptions, target: InstallTarget, before: InstallChoices) -> InstallChoices:
    choices = copy.deepcopy(before)
    for name in options.agents or _agents_by_default(options, before):
        if not target.is_project:
            _remember_profile(target, choices, name)
        choices.agents[name] = _components(options, had=choices.agents.get(name, []))
    if options.persona:
        sources.choose_persona(target, choices, options.persona, options.cwd or ".")
    for server in options.servers:
        servers.choose(target, choices, server)
    return choices


def _agents_by_default(options: SetupOptions, before: InstallChoices) -> list[str]:
    if _only_adjusts(options, before):
        names = [name for name in AGENTS if name in before.agents]
    else:
        names = [name for name, agent in AGENTS.items() if name in before.agents or agent.is_found()]
    if not names:
        offers = [Choice(f"Set up {agent.title}", Again("--agent", name)) for name, agent in AGENTS.items()]
        raise Refusal("no_agent_found", "No coding agent was found on the PATH or at home.", choices=offers)
    return names


def _components(options: SetupOptions, had: list[str]) -> list[str]:
    wanted = {*had, *options.components} or set(Component)
    if options.servers:
        wanted.add(Component.MCP)
    if options.persona:
        wanted.add(Component.INSTRUCTIONS)
    return [component.value for component in Component if component in wanted]


def _remember_profile(target: InstallTarget, choices: InstallChoices, name: str) -> None:
    """Record where a variable has moved the agent's folder, so that a shell without it can still sync."""
    folders = set(choices.moved.get(name, []))
    if not folders and choices.agents.get(name):
        folders.add("")  # it is set up in its usual folder already
    moved_to = AGENTS[name].here().moved_to
    folders.add(target.name(Path(moved_to)) if moved_to else "")
    if any(folders):
        choices.moved[name] = sorted(folders)


def _with_removals(options: SetupOptions, before: InstallChoices) -> InstallChoices:
    choices = copy.deepcopy(before)
    for name in options.agents or before.agents:
        kept = [
            component for component in choices.agents.pop(name, []) if component not in options.components
        ]
        if kept and options.names_components:
            choices.agents[name] = kept
    choices.moved = {name: folders for name, folders in choices.moved.items() if name in choices.agents}
    removes_everything = not (options.agents or options.names_components)
    if options.git_hooks or removes_everything:
        choices.git_hooks = False
    return choices
