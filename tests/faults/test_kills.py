"""kill -9 at seeded moments. RDD_TEST_KILLS sets how many; each story gets its share."""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from functools import partial

import pytest
from agents.stories import lived_in, picture
from faults.rig import (
    STORE,
    at_nth_call,
    is_covered,
    needs_strace,
    planted,
    posix_only,
    scratch_left,
    users_files,
)
from harness import Place, sealed_environment
from models import BUGGY_LOGIN, LOGIN, LOGIN_BEFORE, Model
from release.views import views
from release.world import STORED, World

pytestmark = posix_only
KILLS = int(os.environ.get("RDD_TEST_KILLS", "5"))

# A step starts a process or changes something on disk. The kill comes `delay` after step `last`, which
# may be inside a commit, and before the step that follows: so there is always work left undone.
KILLER = """
import os, signal, sqlite3, sys, threading
def step():
    global taken
    os.write(log, b".")
    taken += 1
    if taken == {last}:
        threading.Timer({delay}, os.kill, (os.getpid(), signal.SIGKILL)).start()
    elif taken > {last}:
        os.kill(os.getpid(), signal.SIGKILL)
def on_event(name, details):
    writes = name == "open" and isinstance(details[2], int) and details[2] & os.O_CREAT
    if writes or name in ("subprocess.Popen", "os.rename", "os.mkdir"):
        step()
def connect(*words, real=sqlite3.connect, **options):
    database = real(*words, **options)
    database.set_trace_callback(lambda sql: sql.startswith(("BEGIN", "INSERT", "COMMIT")) and step())
    return database
sys.dont_write_bytecode, sqlite3.connect = True, connect
taken, log = 0, os.open({log!r}, os.O_WRONLY | os.O_CREAT)
sys.addaudithook(on_event)
"""


def kept(place, kind):
    """Read from a copy, so that rdd is the first to meet a journal that a kill left."""
    copy = place.home.parent / f"store-copy-{kind}"
    with suppress(FileNotFoundError, sqlite3.OperationalError):  # no store or table yet
        shutil.copytree(place.path / ".git/rdd", copy)
        with closing(sqlite3.connect(copy / "reviews.sqlite3")) as database:
            return database.execute("SELECT count(*) FROM facts WHERE kind = ?", [kind]).fetchone()[0]
    return 0


def review(repo, model, kill):
    repo.write("auth/login.py", LOGIN)
    before = users_files(repo)
    kill("review")
    runs, receipts = kept(repo, "Run"), kept(repo, "Approval")
    assert is_covered(repo) == bool(receipts) and (runs == 4 or not receipts)
    result = repo.rdd("review")
    assert (result.outcome, result.model_runs) == ("approved", 4 - runs)
    assert "Waiting" not in result.stderr
    assert users_files(repo) == before


def blocked_review(repo, model, kill):
    repo.write("auth/login.py", BUGGY_LOGIN)
    before = users_files(repo)
    kill("review")
    runs = kept(repo, "Run")
    assert not is_covered(repo)
    result = repo.rdd("review")
    assert (result.outcome, result.model_runs) == ("changes_requested", 5 - runs)
    assert users_files(repo) == before


def correction(repo, model, kill):
    repo.write("auth/token.py", LOGIN)
    assert repo.rdd("review").outcome == "approved"
    repo.write("auth/login.py", BUGGY_LOGIN)
    assert repo.rdd("review").outcome == "changes_requested"
    repo.write("auth/login.py", LOGIN)
    before = users_files(repo)
    kill("review")
    validated, approved = kept(repo, "Run") == 10, kept(repo, "Approval") == 2
    gate = repo.rdd("review", "validate", "--gate", "post-apply")
    assert gate.uncovered == ([] if approved else ["auth/login.py"])  # the earlier receipt stands
    result = repo.rdd("review")
    assert (result.outcome, result.model_runs) == ("approved", int(not validated))
    assert users_files(repo) == before


def migration(repo, model, kill):
    """Of a store with a blocker, which the release left."""
    world = World(repo.home.parent / "released").unpack(STORED / "547ce11/ChangesRequested")
    released = (world.shop.path / STORE).read_bytes()
    kill("review", "status", place=Place(world.shop.path, world.shop.env))
    assert views(world.shop) == json.loads((STORED / "547ce11/views.json").read_text())["ChangesRequested"]
    assert rows_of(world.shop.path / f"{STORE}.format-1") == rows_of(world.shop.write("../before", released))


def rows_of(store):
    with closing(sqlite3.connect(store)) as database:
        return list(database.iterdump())


def mode(repo, model, kill):
    repo.rdd("review", "mode", "disable", "--scope", "clone")
    repo.rdd("review", "mode", "enable")
    kill("review", "mode", "disable")
    assert repo.rdd("review", "mode", "status").off_in in (["clone"], ["global", "clone"])
    assert repo.rdd("review", "mode", "disable").off_in == ["global", "clone"]


def install(repo, model, kill):
    lived_in(home := repo.at(repo.home))
    before, words = picture(home), ("install", "--agent", "claude", "--agent", "codex")
    kill(*words)
    assert repo.rdd(*words).exit_code == 0
    assert repo.rdd("sync", "--check").exit_code == 0
    assert repo.rdd("uninstall", "--yes").exit_code == 0
    assert picture(home) == before


def memory(repo, model, kill):
    repo.rdd("memory", "save", "an old fact", "--topic", "fact")
    kill("memory", "save", "a new fact", "--topic", "fact")
    found = [note["text"] for note in repo.rdd("memory", "search", "fact").notes]
    assert found in (["an old fact"], ["a new fact"])
    assert repo.rdd("memory", "repair").outcome == "healthy"
    assert repo.rdd("memory", "save", "a new fact", "--topic", "fact").exit_code == 0


STORIES = [review, migration, correction, mode, install, memory, blocked_review]


class Finished(Exception):
    """The command came to its end before the kill."""


def tell(story, folder, doomed):
    """Run `story` in a new repository. `doomed` gives the place where its command is killed."""
    repo, model = Place(folder / "work", sealed_environment(folder)), Model(folder / "model")
    repo.env["RDD_REVIEWER"] = model.name
    repo.git("init", "--quiet", "--template=")
    repo.commit({"auth/login.py": LOGIN_BEFORE})

    def kill(*words, place=repo):
        done = doomed(place).run("rdd", *words, "--json")
        if done.returncode != -signal.SIGKILL:
            assert done.returncode in (0, 1), done
            raise Finished
        assert not done.stdout

    story(repo, model, kill)
    assert scratch_left(repo) == []


def killer(folder, last, delay=0):
    return lambda repo: planted(repo, KILLER.format(last=last, delay=delay, log=str(folder / "steps")))


@pytest.fixture(scope="session")
def steps_of(tmp_path_factory):
    """How many steps a story's command takes when it is left alone."""
    counted = {}

    def steps(story):
        if story not in counted:
            folder = tmp_path_factory.mktemp("rehearsal")
            with pytest.raises(Finished):
                tell(story, folder, killer(folder, sys.maxsize))
            counted[story] = (folder / "steps").stat().st_size
        return counted[story]

    return steps


@pytest.mark.parametrize("seed", range(KILLS))
def test_after_a_kill_the_next_command_goes_on(tmp_path, steps_of, seed):
    story, dice = STORIES[seed % len(STORIES)], random.Random(seed)
    last, delay = dice.randrange(1, steps_of(story)), dice.uniform(0, 0.002)
    tell(story, tmp_path, killer(tmp_path, last, delay))


@pytest.mark.slow
@needs_strace
@pytest.mark.parametrize("story", [review, migration, correction, memory])
@pytest.mark.parametrize(("calls", "stride"), [("pwrite64", 17), ("fsync,fdatasync", 2)])
def test_a_kill_inside_a_commit(tmp_path, story, calls, stride):
    """The kernel delivers it in the nth write or sync, while the file is half old and half new."""
    with pytest.raises(Finished):
        for nth in range(1, 1000, stride):
            tell(story, tmp_path / str(nth), partial(at_nth_call, calls=calls, fault="signal=KILL", nth=nth))
    assert nth > 1
