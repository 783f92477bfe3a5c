"""What a proof cannot do. Each test aims at its own files, or its own listener on loopback."""

import socket
import time
from pathlib import Path

import pytest
from harness import files_under

from rdd.proofs import limits, run


def test_it_reads_neither_the_home_nor_ignored_files_nor_git(repo, frozen):
    repo.commit({".gitignore": "notes.txt\nbuild/\n"})
    places = [repo.write("notes.txt", "mine"), repo.write("build/out.txt", "mine"), repo.home / ".gitconfig"]
    (repo.path / "shortcut").symlink_to(repo.home / ".gitconfig")
    repo.commit()
    places += [repo.path / "shortcut", repo.path / ".git/config", repo.path / "README.md"]
    assert all(place.is_file() for place in places)

    seen = frozen().shell(
        "\n".join(f'test -e "{place}" && basename "{place}"' for place in places) + "\nls -A ~"
    )

    assert seen == "README.md"


def test_it_gets_no_variable(frozen, monkeypatch):
    monkeypatch.setenv("FAVOURITE", "marmalade")

    assert frozen().shell("(env; cat /proc/*/environ /proc/*/cmdline) 2>&1 | grep -c m[a]rmalade") == "0"


def test_it_reaches_no_listener_but_its_own(frozen, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as local:
        name = f"\0rdd-test-{server.getsockname()[1]}"
        local.bind(name)
        local.listen()
        socket.create_connection(server.getsockname()).close()
        ran = frozen().run(
            "import os, socket\n"
            f"assert socket.socket().connect_ex({server.getsockname()})\n"
            f"assert socket.socket(socket.AF_UNIX).connect_ex({name!r})\n"
            "assert not os.path.exists('/run') and not os.path.exists('/var/run')\n"
            "own = socket.create_server(('localhost', 0))\n"
            "socket.create_connection(own.getsockname())\n"
            "print('PROOF: RIGHT')"
        )

    assert ran.said == "right", ran.output


def test_no_write_lasts(repo, frozen, tmp_path):
    repo.commit({".gitignore": "node_modules/\n"})
    repo.write("node_modules/left/index.js", "old")
    change = frozen()
    change.shell("true")
    before = files_under(tmp_path)

    written = (
        "echo new | tee README.md added ~/added /tmp/added && cat README.md; rm -rf node_modules/left 2>&-"
    )
    assert change.shell(written) == "new\nnew"

    assert files_under(tmp_path) == before
    assert change.shell("cat README.md node_modules/left/index.js; ls ~") == "# Project\nold"


def _is_running(word):
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if word.encode() in path.read_bytes().split(b"\0"):
                return True
        except OSError:
            continue
    return False


@pytest.mark.parametrize(("ending", "said"), [("echo PROOF: RIGHT", "right"), ("wait", "broken")])
def test_no_process_is_left_behind(frozen, monkeypatch, ending, said):
    monkeypatch.setattr(run, "MOST_SECONDS", 4)
    seconds = f"100.{time.time_ns()}"

    ran = frozen().run(f"trap '' TERM; setsid sleep {seconds} & sleep 0.2; {ending}", "p.sh", ["sh", "p.sh"])

    assert ran.said == said
    assert ("stopped after 4 seconds" in ran.output) == (said == "broken")
    deadline = time.monotonic() + 5
    while _is_running(seconds):
        assert time.monotonic() < deadline


@pytest.mark.parametrize(
    ("text", "stop"),
    [
        ("held = b'x' * 150_000_000", "more than 100 MiB"),
        ("f = open('/tmp/big', 'wb')\nfor _ in range(150): f.write(bytes(10**6))", "more than 100 MiB"),
        ("f = open('big', 'wb')\nfor _ in range(150): f.write(bytes(10**6))", "more than 100 MiB"),
        ("for _ in range(30): subprocess.Popen(['sleep', '60'])", "more than 20 processes"),
        ("for _ in range(20): print('line ' * 200_000)", "printing more than 16 MiB"),
    ],
)
def test_it_is_stopped_at_its_limits(frozen, monkeypatch, text, stop):
    monkeypatch.setattr(limits, "MOST_MEMORY", 100 * 2**20)
    monkeypatch.setattr(limits, "MOST_PROCESSES", 20)

    ran = frozen().run(f"import subprocess, time\n{text}\ntime.sleep(30)\nprint('PROOF: RIGHT')")

    assert ran.said == "broken"
    assert stop in ran.output


def test_it_is_not_root_and_has_a_filter_on_its_calls(frozen):
    seen = frozen().shell("id -un; grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status | cut -f2")

    assert [word.lstrip("0") for word in seen.split()] == ["proof", "", "1", "2"]
