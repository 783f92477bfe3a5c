"""Whatever a child does, it ends within the limits and leaves nothing behind."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rdd.support import process


def run(code, timeout=60, **options):
    return process.run(
        [sys.executable, "-c", code], cwd=".", env=dict(os.environ), timeout=timeout, **options
    )


def test_a_large_input_is_echoed_whole_and_need_not_be_read():
    data = "é" * 1_500_000
    echo = "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)"
    assert run(echo, stdin=data.encode()) == (0, data, "", False, False)
    assert run("raise SystemExit(4)", stdin=data.encode()).exit_code == 4


def test_a_string_runs_in_the_shell():
    done = process.run("echo one&& exit 3", cwd=".", env=dict(os.environ), timeout=60)
    assert (done.exit_code, done.stdout.strip()) == (3, "one")


def test_a_grandchild_that_holds_the_pipe_is_ended_after_success(witness):
    assert run(f"{witness.leave_a_child}; print(end='done')") == (0, "done", "", False, False)
    witness.all_ended(1)


def test_a_flood_stops_the_whole_family(witness):
    done = run(f"{witness.leave_a_child}\nwhile True: print('x' * 99999)")
    assert done.flooded and not done.timed_out and len(done.stdout) < process.MOST_OUTPUT + 100_000
    witness.all_ended(1)


def test_with_keep_tail_no_output_is_too_much():
    done = run(f"print('x' * {process.MOST_OUTPUT + 1}, end='the end')", keep_tail=True)
    assert (done.exit_code, done.flooded, len(done.stdout)) == (0, False, process.TAIL)
    assert done.stdout.endswith("the end")


def test_a_timeout_ends_a_child_that_ignores_the_request_to_stop(witness):
    deaf = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    done = run(f"{deaf}; {witness.leave_a_child}; time.sleep(600)", timeout=1)
    assert done.timed_out and done.exit_code
    witness.all_ended()


def test_stop_all_ends_the_children_of_every_thread(witness):
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(run, witness.hang) for _ in range(2)]
        witness.await_children(2)
        process.stop_all()
        assert all(run.result().exit_code and not run.result().timed_out for run in runs)
    witness.all_ended(2)


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_child_outlives_its_parent(witness, name):
    child = [sys.executable, "-c", witness.hang]
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"from rdd.support import process; process.run({child!r}, cwd='.', env={{}}, timeout=600)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as parent:
        witness.await_children(1)
        parent.send_signal(signal.Signals[name])
    witness.all_ended(1)
