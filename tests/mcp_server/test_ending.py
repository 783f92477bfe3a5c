import json
import os
import subprocess

import pytest

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@pytest.mark.skipif(os.name == "nt", reason="needs signals and a named pipe")
@pytest.mark.parametrize("ending", ["hang up", "terminate"])
def test_when_the_agent_goes_the_server_ends_and_so_does_its_work(repo, tmp_path, ending):
    os.mkfifo(pipe := tmp_path / "held-open")
    phase = f'[[phase]]\nname = "p"\npaths = ["**"]\nverify = ["(sleep 20; echo survived) > {pipe}"]\n'
    repo.commit({".rdd/tasks/t.toml": 'goal = "g"\n' + phase})
    repo.rdd("task", "start", "t", "--trust")
    repo.write("work.txt", "work")
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["rdd", "mcp"], cwd=repo.path, env=repo.env, bufsize=0, **streams) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

        send(id=1, method="initialize", params=HELLO)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "task_done"})
        with pipe.open() as work:  # opens once the phase's command runs, and ends when that does
            server.stdin.close() if ending == "hang up" else server.terminate()
            assert work.read() == ""
        assert (server.wait(60), server.stderr.read()) == (0, b"")
