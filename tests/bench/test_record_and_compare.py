"""`rdd-bench record`, `analyze` and `compare`."""

import os
import sys

AGENT = """
import os, shutil, subprocess, sys
assert "`tool`" in sys.stdin.read() and os.environ["CI"] == "1"
for journey, word in (("stuck", "review"), ("free", "review"), ("free", "unlock"), ("free", "review")):
    env = os.environ | {"RDD_BENCH_JOURNEY": journey}
    done = subprocess.run([shutil.which("tool"), word], env=env, capture_output=True, text=True)
    with open("seen", "a") as seen:
        print(done.returncode, done.stdout.split()[-1], file=seen)
"""


def test_an_agents_calls_pass_through_the_shim_and_are_scored_as_a_run_is(bench):
    flags = ("--binary", bench.tool("good"), "--out", "calls.log")
    assert bench("record", *flags, "--", sys.executable, "-IS", "-c", AGENT)[0] == 0
    assert bench.place.read("seen").split(os.linesep) == ["3 unlock", "3 unlock", "0 Done.", "0 Done.", ""]
    exit_code, observed = bench("analyze", "calls.log", "--out", "observed.json")
    stuck, free = observed["journeys"]
    assert (exit_code, stuck["status"], free["status"]) == (1, "failed", "completed")
    assert free["metrics"] == bench.drive("good", "--out", "driven.json")[1]["totals"]

    exit_code, refused = bench("compare", "driven.json", "observed.json")
    assert (exit_code, refused["error"]["code"]) == (2, "not_comparable")
    other = bench("record", "--binary", bench.tool("idle"), "--out", "calls.log")
    assert other[1]["error"]["code"] == "other_build"
    bench.place.write("calls.log", bench.place.read("calls.log")[:-20])
    assert "Line 5 " in bench("analyze", "calls.log")[1]["error"]["message"]


def test_compare_shows_the_change_and_warns_of_one_build_twice(bench):
    bench.drive("good", "--out", "good.json")
    bench.drive("silent", "--out", "silent.json")
    exit_code, same = bench("compare", "good.json", "good.json")
    assert (exit_code, same["changed"]) == (0, []) and "same build" in same["warnings"][0]
    done = bench.place.run("rdd-bench", "compare", "good.json", "silent.json")
    assert ["out_of_band", "0", "1", "+1"] in map(str.split, done.stdout.splitlines())
    assert "changed: mine/locked" in done.stdout
    assert "stops early" in done.stderr and "same build" not in done.stderr
    assert bench("compare", "good.json", "mine.toml")[1]["error"]["code"] == "unreadable"
