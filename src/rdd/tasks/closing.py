"""`check` and `done`: judge the work, and close a phase on evidence."""

from collections.abc import Callable

from rdd.git.repo import Repo
from rdd.model.advice import Again, Choice, Command, Refusal
from rdd.model.reply import Line, Reply
from rdd.support.text import count, printable, some
from rdd.tasks import claims, contract, status, verify
from rdd.tasks.contract import Phase
from rdd.tasks.state import Board, Decision, Evidence, Task, open_board
from rdd.tasks.verify import Failure, OldTests, Progress
from rdd.tasks.work import Work, differing, read_files, set_start, writable

_MOST_BREACHES_SHOWN = 30
Decide = Callable[[str], str | None]  # a question for a person, and how they said yes


def check(board: Board, task: Task) -> Reply:
    work = Work(board, task)
    held = task.held_by(board.here)
    phases = held or task.phases(task.closed_by(board.here))
    if breach := _breach(work, phases):
        return breach
    line = f"{count(len(work.written), 'file')} written, all within {_title(task, phases)}."
    lines: list[Line] = [[("✓ ", "bold green"), line], *status.unaccepted_edit(board.repo, task)]
    step = claims.about("done", task, phases[0].name) if held or work.written else None
    return Reply("within_contract", lines, _fields(task, phases) | {"breaches": []}, next=step)


def _title(task: Task, phases: list[Phase]) -> str:
    return f"phase {' and '.join(phase.name for phase in phases)} of task {task.name}"


def _fields(task: Task, phases: list[Phase]) -> dict[str, object]:
    return {"task": task.name, "phases": [phase.name for phase in phases]}


def _breach(work: Work, phases: list[Phase]) -> Reply | None:
    if not (breaches := work.breaches(phases)):
        return None
    task = work.task
    more = len(breaches) - _MOST_BREACHES_SHOWN
    lines: list[Line] = [
        [("✗ ", "bold red"), f"{count(len(breaches), 'breach', 'breaches')} of {_title(task, phases)}:"],
        *(f"  {breach.path} {breach.reason}" for breach in breaches[:_MOST_BREACHES_SHOWN]),
        *[f"  and {more:,} more"] * (more > 0),
        f"It may write {some((glob for phase in phases for glob in phase.paths), 20)}. Undo the rest.",
    ]
    edited = status.unaccepted_edit(work.board.repo, task)
    amend = Command("task", "amend", task.name)
    widen = (
        "Accept the edited contract"
        if edited
        else f"Or edit {contract.FOLDER}/{task.name}.toml and accept it"
    )
    afresh = Choice(
        "If this is other work, start from the files as they are", Command(*amend.words, "--from-here")
    )
    fields = _fields(task, phases) | {"breaches": breaches}
    return Reply("breach", lines + edited, fields, 1, "edit", Again(), [Choice(widen, amend), afresh])


def to_close(board: Board, task: Task, name: str | None) -> list[Phase]:
    """The phase that is named, or the first that is held here, or else those that have gone stale."""
    closed = task.closed_by(board.here)
    if name:
        phase = claims.named_phase(task, name)
        if task.claims.get(phase.name) == board.here or (phase.name in closed and not task.abandoned):
            return [phase]
        message = f"This worktree does not hold phase {phase.name} of task {task.name}."
        raise Refusal("phase_not_held", message, next=claims.about("start", task, phase.name))
    if held := task.held_by(board.here):
        return held[:1]
    if not closed or task.abandoned:
        message = f"This worktree holds no phase of task {task.name}."
        raise Refusal("phase_not_held", message, next=Command("task", "start", task.name))
    return task.phases(list(filter(Work(board, task).edits_since, closed)) or closed[-1:])


def done(repo: Repo, task: Task, phases: list[Phase], accept: Decide | None, progress: Progress) -> Reply:
    with open_board(repo) as board:
        work = Work(board, _unchanged(board, task))
        if breach := _breach(work, phases):
            return breach
        old_test_check = verify.OldTestCheck(work, phases)
    fields = _fields(task, phases)
    failure = verify.in_worktree(repo.root, phases, progress)
    notes = _note_by_products(work, phases)
    if failure:
        lines: list[Line] = [[("✗ ", "bold red"), f"{_title(task, phases).capitalize()} is not done."]]
        lines += [*_shown(failure), *notes]
        return Reply("verify_failed", lines, fields | {"failure": failure}, 1, "edit", Again())
    _require_same_files(work)
    old_tests = old_test_check.run(progress)
    fields["old_tests"] = old_tests
    how = None
    if old_tests.result in ("failed", "inconclusive"):
        question = f"The old tests in {some(old_tests.files)}: {old_tests.result}. Accept the change anyway?"
        if not accept or not (how := accept(question)):
            return _stopped(old_tests, fields)
    with open_board(repo, write=True) as board:
        task = _unchanged(board, work.task)
        _require_same_files(work)
        if how:
            what = f"accepted the change to {some(old_tests.files)} (old tests {old_tests.result})"
            task.decisions.append(Decision(what, how, claims.now()))
        _close(board, task, work, phases, old_tests.result + f", accepted ({how})" * bool(how))
        step = status.next_step(board, task, status.phase_states(board, task))
    proof = status.proof(task.evidence[phases[0].name])
    lines = [[("✓ ", "bold green"), f"Done: {_title(task, phases)}."], f"  {proof}", *notes]
    lines += ["Every phase is done."] * (task.finished and not step)
    return Reply("done", lines, fields | {"finished": task.finished, "accepted": how}, next=step)


def _shown(failure: Failure) -> list[Line]:
    ending = "ran out of time" if failure.timed_out else f"failed with exit code {failure.exit_code}"
    return [f"`{failure.command}` {ending}:", *(f"  {line}" for line in failure.output)]


def _stopped(old_tests: OldTests, fields: dict[str, object]) -> Reply:
    failed, files = old_tests.result == "failed", some(old_tests.files, 20)
    if failed:
        first = f"The tests as they were at the start fail against the new code. Changed since: {files}."
        advice = "Restore the old behaviour, and the tests with it."
    else:
        first = f"The check of the old tests in {files} is inconclusive: {old_tests.reason}."
        advice = "The phase stays open. Put those tests back as they were, or let a person judge the edit."
    lines: list[Line] = [[("✗ ", "bold red"), first]]
    if failure := old_tests.failure:
        lines += [*_shown(failure), *[f"Failing: {some(failure.tests, 20)}"] * bool(failure.tests and failed)]
    plain = ("--accept", "--relayed")
    choices = [
        Choice("Accept the change of behaviour, at a terminal", Again("--accept", without=plain)),
        Choice("If the user accepts it, record that as relayed by an agent", Again(*plain, without=plain)),
    ]
    outcome, exit_code = ("old_tests_failed", 1) if failed else ("inconclusive", 3)
    return Reply(outcome, [*lines, advice], fields, exit_code, "edit", Again(without=plain), choices)


def _note_by_products(work: Work, phases: list[Phase]) -> list[Line]:
    """A report that the commands leave behind is nobody's write."""
    repo, anyones = work.board.repo, writable(work.task.contract.phases)
    created = read_files(repo, work.desk).tree.keys() - work.files.tree.keys() - work.start.keys()
    if not (made := sorted(printable(path) for path in created if not anyones(path))):
        return []
    with open_board(repo, write=True) as board:
        task = _unchanged(board, work.task)
        task.desks[board.here].by_products += made
        board.save(task)
    work.desk.by_products += made
    return [f"The commands created {some(made)}, which the task will not count. git does not ignore it yet."]


def _require_same_files(work: Work) -> None:
    if moved := differing(work.files.tree, read_files(work.board.repo, work.desk).tree):
        message = (
            f"{some(moved)} changed while the commands ran, so their result is not about what is there. "
            "If they write it on every run, have git ignore it."
        )
        raise Refusal("changed_meanwhile", message)


def _unchanged(board: Board, was: Task) -> Task:
    task = board.tasks.get(was.name)

    def terms(task: Task) -> object:
        return task.contract, task.abandoned, task.desks.get(board.here), task.held_by(board.here)

    if not task or terms(task) != terms(was):
        raise Refusal(
            "changed_meanwhile", f"Task {was.name} was changed by another command while this one ran."
        )
    return task


def _close(board: Board, task: Task, work: Work, phases: list[Phase], old_tests: str) -> None:
    files, desk, closing = work.files, task.desks[board.here], writable(phases)
    verified = board.keep_tree(files.tree)
    for phase in phases:
        own, earlier = writable([phase]), task.evidence.pop(phase.name, None)
        wrote = earlier.wrote if earlier else {}
        wrote |= {printable(path): files.tree.get(path) for path in filter(own, work.written)}
        task.claims.pop(phase.name, None)
        desk.begun = [name for name in desk.begun if name != phase.name]
        task.evidence[phase.name] = Evidence(
            board.here,
            verified,
            files.head,
            bool(files.uncommitted),
            wrote,
            phase.verify,
            old_tests,
            claims.now(),
        )
    # What other phases have written here is still theirs to answer for.
    start = {path: version for path, version in work.start.items() if not closing(path)}
    set_start(
        board, task, files, start | {path: version for path, version in files.tree.items() if closing(path)}
    )
    board.sign_in()
    task.retired = False
    board.save(task)
    board.drop_unused()
