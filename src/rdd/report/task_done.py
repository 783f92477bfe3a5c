"""The replies of `task check` and `task done`."""

from rdd.app.task_done import Closing, ContractCheck
from rdd.model.advice import Action, Again, Choice
from rdd.model.reply import Line, Reply
from rdd.report.task import proof, unaccepted_edit
from rdd.support.text import count, some
from rdd.tasks import claims
from rdd.tasks.contract import FOLDER
from rdd.tasks.old_tests import OldTests
from rdd.tasks.state import Task
from rdd.tasks.verify import Failure

_MOST_BREACHES_SHOWN = 30
_GOOD, _BAD = ("✓ ", "bold green"), ("✗ ", "bold red")


def checked(check: ContractCheck) -> Reply:
    if check.breaches:
        return _breach(check)
    task, written = check.task, count(len(check.written), "file")
    said, step = f"{written} written, all within {_title(check)}.", None
    if check.unstarted:
        name = check.unstarted[0].name
        said = f"{written} written, all within task {task.name}. Phase {name} is being worked on: start it."
        step = claims.about("start", task, name)
    elif check.holds_a_phase or check.written:
        step = claims.about("done", task, check.phases[0].name)
    lines: list[Line] = [[_GOOD, said]]
    if check.edited:
        lines.append(unaccepted_edit(task))
    return Reply("within_contract", lines, _fields(check) | {"breaches": []}, next=step)


def closed(closing: Closing) -> Reply:
    if closing.check.breaches:
        return _breach(closing.check)
    if closing.failure:
        return _verify_failed(closing, closing.failure)
    if closing.closed:
        return _done(closing, closing.closed)
    assert closing.old_tests, "nothing else keeps a phase open"
    return _stopped_by_old_tests(closing.check, closing.old_tests)


def _breach(check: ContractCheck) -> Reply:
    task, breaches = check.task, check.breaches
    lines: list[Line] = [[_BAD, f"{count(len(breaches), 'breach', 'breaches')} of {_title(check)}:"]]
    lines += [f"  {breach.path} {breach.reason}" for breach in breaches[:_MOST_BREACHES_SHOWN]]
    if len(breaches) > _MOST_BREACHES_SHOWN:
        lines.append(f"  and {len(breaches) - _MOST_BREACHES_SHOWN:,} more")
    allowed = some((glob for phase in check.phases for glob in phase.paths), 20)
    lines.append(f"It may write {allowed}. Undo the rest.")
    widen = f"Or edit {FOLDER}/{task.name}.toml and accept it"
    if check.edited:
        lines.append(unaccepted_edit(task))
        widen = "Accept the edited contract"
    name = {"name": task.name}
    choices = [
        Choice(
            f"For the files of phase {phase.name}, start that phase", claims.about("start", task, phase.name)
        )
        for phase in check.unstarted
    ]
    choices += [
        Choice(widen, Action("task amend", name)),
        Choice(
            "If this is other work, start from the files as they are",
            Action("task amend", name, from_here=True),
        ),
    ]
    fields = _fields(check) | {"breaches": breaches}
    return Reply("breach", lines, fields, exit_code=1, needs="edit", next=Again(), choices=choices)


def _verify_failed(closing: Closing, failure: Failure) -> Reply:
    lines: list[Line] = [[_BAD, f"{_title(closing.check).capitalize()} is not done."]]
    lines += [*_output(failure), *_remarks(closing)]
    fields = _fields(closing.check) | {"failure": failure, "nothing_changed": closing.changed_nothing}
    return Reply("verify_failed", lines, fields, exit_code=1, needs="edit", next=Again())


def _stopped_by_old_tests(check: ContractCheck, old_tests: OldTests) -> Reply:
    files, failure = some(old_tests.files, 20), old_tests.failure
    if old_tests.result == "failed":
        outcome, exit_code = "old_tests_failed", 1
        headline = f"The tests as they were at the start fail against the new code. Changed since: {files}."
        advice = "Restore the old behaviour, and the tests with it."
    else:
        outcome, exit_code = "inconclusive", 3
        headline = f"The check of the old tests in {files} is inconclusive: {old_tests.reason}."
        advice = "The phase stays open. Put those tests back as they were, or let a person judge the edit."
    lines: list[Line] = [[_BAD, headline]]
    if failure:
        lines += _output(failure)
    if failure and failure.tests and old_tests.result == "failed":
        lines.append(f"Failing: {some(failure.tests, 20)}")
    flags = ("--accept", "--relayed")
    choices = [
        Choice("Accept the change of behaviour, at a terminal", Again("--accept", without=flags)),
        Choice("If the user accepts it, record that as relayed by an agent", Again(*flags, without=flags)),
    ]
    fields = _fields(check) | {"old_tests": old_tests}
    return Reply(outcome, [*lines, advice], fields, exit_code, "edit", Again(without=flags), choices)


def _done(closing: Closing, task: Task) -> Reply:
    check = closing.check
    evidence = task.evidence[check.phases[0].name]
    lines: list[Line] = [[_GOOD, f"Done: {_title(check)}."], f"  {proof(evidence)}", *_remarks(closing)]
    if task.finished and not closing.next_step:
        lines.append("Every phase is done.")
    fields = _fields(check) | {
        "old_tests": closing.old_tests,
        "finished": task.finished,
        "accepted": closing.accepted,
        "nothing_changed": closing.changed_nothing,
    }
    return Reply("done", lines, fields, next=closing.next_step)


def _remarks(closing: Closing) -> list[Line]:
    check = closing.check
    remarks: list[Line] = []
    if closing.changed_nothing:
        was_closed = check.phases[0].name in check.task.evidence
        since = "it was last verified" if was_closed else "it started"
        remarks.append([("! ", "yellow"), f"Nothing was changed in this phase's paths since {since}."])
    if closing.by_products:
        created = some(closing.by_products)
        remarks.append(
            f"The commands created {created}, which the task will not count. git does not ignore it yet."
        )
    return remarks


def _output(failure: Failure) -> list[Line]:
    ending = "ran out of time" if failure.timed_out else f"failed with exit code {failure.exit_code}"
    return [f"`{failure.command}` {ending}:", *(f"  {line}" for line in failure.output)]


def _title(check: ContractCheck) -> str:
    return f"phase {' and '.join(phase.name for phase in check.phases)} of task {check.task.name}"


def _fields(check: ContractCheck) -> dict[str, object]:
    return {"task": check.task.name, "phases": [phase.name for phase in check.phases]}
