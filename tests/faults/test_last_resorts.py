"""What any command may answer: a bug, an interruption, or data from a newer version."""

import json
import shlex
from pathlib import Path

import harness
import pytest
from faults.rig import STORE, before_git, is_covered, planted, posix_only, scratch_left, users_files

pytestmark = posix_only

BUG = """
import zlib
def fail(*_):
    raise ValueError("met with password = 'hunter2-is-9-long'")
zlib.compress = fail
"""
NEWER_RDD = """
from rdd.store import ledger
ledger.migrations = lambda repo, known=ledger.migrations: [*known(repo), ["CREATE TABLE novelty (body)"]]
"""


def test_a_bug_leaves_a_log_without_secrets_and_no_half_review(login, model):
    buggy = planted(login, BUG)
    done, text = buggy.run("rdd", "review", "--json"), buggy.run("rdd", "review")
    reply = json.loads(done.stdout)
    assert (done.returncode, text.returncode, reply["error"]["code"]) == (70, 70, "internal_error")
    for message in (reply["error"]["message"], text.stderr):
        reason, _, rest = message.partition(". The details are in ")
        log = Path(rest.split("\n")[0]).read_text()
        assert reason.endswith("a bug in rdd (ValueError)") and "Traceback" not in message
        assert "Traceback" in log and "met with" in log and "hunter2" not in log
    assert not is_covered(login)
    assert login.obey(reply["next_argv"]).outcome == "approved"
    # The harness fails on exit code 70, so that it cannot keep this record itself.
    harness.REFUSALS.update({"internal_error read", "internal_error followed"})


@pytest.mark.parametrize("name", ["TERM", "HUP"])
def test_a_request_to_stop_is_obeyed_and_the_same_command_goes_on(login, model, name):
    before = users_files(login)
    stopped = before_git(login, f'case "$*" in *update-index*) kill -s {name} $PPID;; esac')
    refused = stopped.refusal("interrupted", "review")
    assert scratch_left(login) == [] and users_files(login) == before
    assert login.follow(refused).outcome == "approved"


def test_a_file_in_the_place_of_the_store_is_named(login, model):
    login.write(".git/rdd", "mine")
    refused = login.refusal("io_failed", "review")
    assert ".git/rdd" in refused.error["message"] and login.read(".git/rdd") == "mine" and not model.calls
    (login.path / ".git/rdd").unlink()
    assert login.follow(refused).outcome == "approved"


def test_a_store_from_a_newer_rdd_is_untouched_and_counts_after_the_upgrade(login, model, tmp_path):
    assert planted(login, NEWER_RDD).rdd("review").outcome == "approved"
    old, site = planted(login, ""), login.at(tmp_path / "planted")
    origin = {"url": login.path.as_uri(), "dir_info": {}}
    record = {"METADATA": "Name: rdd-review\n", "INSTALLER": "uv", "direct_url.json": json.dumps(origin)}
    for name, text in record.items():
        site.write(f"rdd_review-0.1.0.dist-info/{name}", text)
    installer = f"#!/bin/sh\necho {shlex.quote(NEWER_RDD)} > '{site.path}/sitecustomize.py'"
    login.write(tmp_path / "bin/uv", installer).chmod(0o755)

    before = (login.path / STORE).read_bytes()
    refused = old.refusal("newer_format", "review")
    assert old.rdd("review", "validate", "--gate", "post-apply", "--strict").exit_code
    assert old.rdd("review", "validate", "--gate", "post-apply").exit_code == 0
    assert (login.path / STORE).read_bytes() == before
    assert old.follow(refused).outcome == "upgraded"
    assert is_covered(old) and len(model.calls) == 4
