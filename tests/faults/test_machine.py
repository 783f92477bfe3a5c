"""A full disk, folders that may not be written, a clock set back, dead streams and an untimely interrupt."""

import json
import os
import subprocess

import pytest
from agents.stories import lived_in, picture
from faults.rig import (
    after_shell,
    at_nth_call,
    before_git,
    bound_by_permissions,
    is_covered,
    needs_strace,
    planted,
    posix_only,
    read_only,
    scratch_left,
    small_files,
    users_files,
)
from harness import SCRIPTS, files_under
from models import BUGGY_LOGIN, LOGIN

pytestmark = posix_only
INSTALL = ("install", "--agent", "claude")
# Text that does not pack, so that the store has to grow for it.
BULKY_LOGIN = LOGIN + "".join(f"# {pow(7, number, 10**60)}\n" for number in range(100, 700))


@pytest.fixture
def earlier(login, model):
    """The login change has a receipt, and a second one waits."""
    login.env["RDD_REVIEWER"] = model.name.replace(":", """:bash -c 'ulimit -S -f hard; exec "$@"' - """, 1)
    assert login.rdd("review").outcome == "approved"
    login.write("auth/token.py", BULKY_LOGIN)
    return login


def recovers(place, refused, before):
    assert (refused.exit_code, refused.needs) == (3, "world"), refused
    assert place.rdd("review", "validate", "--gate", "post-apply").uncovered == ["auth/token.py"]
    assert place.follow(refused).outcome == "approved"
    assert users_files(place) == before and scratch_left(place) == []


@pytest.mark.parametrize(("kib", "code"), [(0, "io_failed"), (8, "git_failed"), (64, "io_failed")])
def test_a_full_disk_stops_a_review_before_it_pays(earlier, model, kib, code):
    before, full = users_files(earlier), small_files(earlier, kib)
    assert full.run("cat", stdin="x" * 99_999).returncode == 0  # pipes still work
    assert full.run("sh", "-c", "cat > ../probe", stdin="x" * 99_999).returncode
    refused = full.rdd("review")
    assert (refused.code, len(model.calls)) == (code, 4), refused
    recovers(earlier, refused, before)


@pytest.mark.slow
@needs_strace
@pytest.mark.parametrize(("calls", "stride"), [("pwrite64", 13), ("fsync,fdatasync", 2)])
def test_the_disk_fills_up_at_any_write_of_the_store(earlier, calls, stride):
    saved, refusals = files_under(earlier.path / ".git/rdd"), 0
    before = users_files(earlier)
    for nth in range(1, 1000, stride):
        for path, data in saved.items():
            path.write_bytes(data)
        result = at_nth_call(earlier, calls, "error=ENOSPC", f"{nth}+").rdd("review")
        if not result.code:
            break
        recovers(earlier, result, before)
        refusals += 1
    assert refusals > 3 and is_covered(earlier)


def test_a_full_disk_leaves_settings_notes_and_the_switch_as_they_were(repo):
    lived_in(home := repo.at(repo.home))
    repo.rdd("memory", "save", "an old fact")
    repo.rdd("config", "set", "timeout", "7")
    before, full = picture(home), small_files(repo, 0)
    commands = [INSTALL, ("memory", "save", "new"), ("config", "set", "timeout", "8")]
    refusals = [full.rdd(*words) for words in (*commands, ("review", "mode", "disable"))]
    assert [refused.code for refused in refusals] == ["io_failed"] * 4, refusals
    assert picture(home) == before
    assert [note["text"] for note in repo.rdd("memory", "list").notes] == ["an old fact"]
    assert [repo.follow(refused).exit_code for refused in refusals] == [0] * 4


def test_with_a_read_only_git_folder_receipts_are_read_and_nothing_is_paid_for(earlier, model):
    before, bound = users_files(earlier), bound_by_permissions(earlier)
    with read_only(earlier.path / ".git"):
        assert bound.run("git", "add", "--all").returncode
        assert bound.rdd("review", "assess").risk_level == "high"
        assert bound.rdd("review", "validate", "--gate", "post-apply").uncovered == ["auth/token.py"]
        assert bound.rdd("memory", "save", "a fact").exit_code == 0
        assert bound.rdd_text("hook", "stop").exit_code == 0
        refused = bound.refusal("io_failed", "review")
    assert ".git/rdd" in refused.error["message"] and len(model.calls) == 4
    recovers(earlier, refused, before)


def test_a_review_that_resumes_with_a_read_only_git_folder_pays_for_nothing(login, model):
    model.script(fail=["risk", "reliability", "resilience", "readability"])
    assert login.rdd("review").code == "reviewer_failed"
    model.script()
    calls, bound = len(model.calls), bound_by_permissions(login)
    with read_only(login.path / ".git"):
        assert bound.rdd("review").code == "io_failed"
    assert len(model.calls) == calls


def test_with_an_unwritable_home_a_review_works_and_the_rest_says_why_not(login, model):
    lived_in(home := login.at(login.home))
    login.rdd("memory", "save", "an old fact")
    before, bound = picture(home), bound_by_permissions(login)
    with read_only(login.home):
        assert bound.run("git", "config", "--global", "a.b", "c").returncode
        assert bound.rdd("review").outcome == "approved"
        assert bound.rdd("memory", "search", "fact").outcome == "found"
        assert bound.rdd("review", "mode", "disable", "--scope", "clone").exit_code == 0
        commands = [INSTALL, ("memory", "save", "new"), ("review", "mode", "disable")]
        refusals = [bound.rdd(*words) for words in commands]
    assert all(str(login.home) in refused.error["message"] for refused in refusals), refusals
    assert picture(home) == before
    assert [login.follow(refused).exit_code for refused in refusals] == [0] * 3


CLOCK = """
import datetime, msgspec, time
from rdd.memory import note
then, strftime = time.time() - {days} * 86400, time.strftime
time.time = lambda: then
time.strftime = lambda layout, *when: strftime(layout, *when or [time.localtime(then)])
class Past(datetime.datetime):
    now = staticmethod(lambda zone=None, real=datetime.datetime: real.fromtimestamp(then, zone))
decoder = msgspec.json.Decoder(note.Note)  # since Python 3.14, its annotations would later mean Past
note.datetime = Past
"""


def days_ago(place, days):
    return planted(place, CLOCK.format(days=days))


def test_a_clock_set_back_changes_no_verdict_and_no_order(login, model):
    first = login.rdd("review")
    login.write("auth/token.py", BUGGY_LOGIN)
    assert (second := days_ago(login, 400).rdd("review")).outcome == "changes_requested"
    login.write("auth/token.py", LOGIN)
    assert (fixed := days_ago(login, 800).rdd("review")).outcome == "approved" and fixed.model_runs == 1
    newest, oldest = login.rdd("review", "log").reviews
    assert (newest["review"], oldest["review"]) == (second.review, first.review)
    assert newest["created"] < oldest["created"] and newest["outcome"] == "approved"
    assert is_covered(login)


def test_after_a_clock_is_set_back_an_old_export_does_not_undo_an_edit(repo):
    today = repo.rdd("memory", "save", "an old fact", "--topic", "fact").updated
    repo.rdd("memory", "export", "../notes.json")
    past = days_ago(repo, 400)
    assert past.rdd("memory", "save", "another fact").updated < today
    assert past.rdd("memory", "save", "a new fact", "--topic", "fact").outcome == "updated"
    repo.rdd("memory", "import", "../notes.json")
    assert [note["text"] for note in repo.rdd("memory", "list").notes] == ["a new fact", "another fact"]


def test_after_a_clock_is_set_back_the_oldest_backup_is_the_one_to_go(folder):
    lived_in(folder.at(folder.home))
    fewer = "from rdd.agents import writer; writer.KEPT_BACKUPS = 2"
    runs = enumerate([INSTALL, ("uninstall", "--yes"), INSTALL])
    backups = [planted(folder, CLOCK.format(days=days) + fewer).rdd(*words).backup for days, words in runs]
    assert [os.path.exists(backup) for backup in backups] == [False, True, True]


@pytest.mark.parametrize("redirection", [">&-", "<&- >&- 2>&-", "2>/dev/full", ">/dev/full 2>&1"])
def test_a_review_that_nobody_can_read_still_counts_and_keeps_its_exit_code(login, model, redirection):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    login.write("auth/login.py", BUGGY_LOGIN)
    deaf = after_shell(login, f"exec {redirection}")
    assert deaf.rdd_text("review").exit_code == 1
    assert deaf.rdd_text("hook", "stop").exit_code == 0
    assert ((result := login.rdd("review")).outcome, result.model_runs) == ("changes_requested", 0)


def test_output_that_was_lost_on_a_full_disk_is_no_success(repo):
    repo.rdd("memory", "save", "a fact")
    result = after_shell(small_files(repo, 0), "exec > ../notes.json").rdd_text("memory", "export")
    assert result.exit_code == 3 and "could not write" in result.stderr


def test_a_pipe_whose_reader_has_gone_stops_neither_a_review_nor_a_task(login, model):
    phase = {"name": "all", "paths": ["**"], "verify": ["true"]}
    fields = "".join(f"{key} = {json.dumps(value)}\n" for key, value in phase.items())
    login.write(".rdd/tasks/login.toml", f'goal = "Log in"\n[[phase]]\n{fields}')
    reader, writer = os.pipe()
    os.close(reader)
    for words in (["task", "start", "login", "--trust"], ["task", "done"], ["review"]):
        streams = {"stdin": subprocess.DEVNULL, "stdout": writer, "stderr": writer}
        assert subprocess.call([SCRIPTS / "rdd", *words], cwd=login.path, env=login.env, **streams) == 0
    os.close(writer)
    assert is_covered(login)
    assert login.rdd("task", "status", "login").tasks[0]["phases"][0]["state"] == "done"


def test_under_nohup_a_review_outlives_its_terminal(login, model):
    hung_up = before_git(login, 'case "$*" in *update-index*) kill -s HUP $PPID;; esac')
    assert after_shell(hung_up, "trap '' HUP").rdd("review").outcome == "approved"


INTERRUPT_BEFORE_WATCHDOG = """
import os, signal, subprocess
class Interrupted(subprocess.Popen):
    def __init__(self, command, **options):
        if "kill -s KILL" in command[-1]:
            with open({started!r}):  # opens once the child runs
                os.kill(os.getpid(), signal.SIGTERM)
        super().__init__(command, **options)
subprocess.Popen = Interrupted
"""


@pytest.mark.skipif(os.name == "nt", reason="needs signals and named pipes")
def test_an_interrupt_just_after_a_child_starts_ends_it_too(repo, tmp_path):
    os.mkfifo(started := tmp_path / "started")
    os.mkfifo(held_open := tmp_path / "held-open")
    verify = f"(true > {started}; sleep 20; echo survived) > {held_open}"
    repo.commit(
        {".rdd/tasks/t.toml": f'goal = "g"\n[[phase]]\nname = "p"\npaths = ["**"]\nverify = ["{verify}"]\n'}
    )
    repo.rdd("task", "start", "t", "--trust")
    repo.write("work.txt", "work")
    finish = planted(repo, INTERRUPT_BEFORE_WATCHDOG.format(started=str(started))).start("task", "done")
    assert held_open.read_text() == ""
    assert finish().code == "interrupted"
