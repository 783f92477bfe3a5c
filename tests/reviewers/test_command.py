"""`command:` reviewers, and what becomes of a reviewer's program that misbehaves."""

import json
import os
import signal
import subprocess
import sys

import pytest
from harness import SCRIPTS
from reviewers.changes import MARKER, QUIET, login_change, ordinary_change

from rdd import reviewers
from rdd.config.settings import Settings
from rdd.reviewers.interface import Request

ANSWER = f"print({QUIET!r})"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals or a #! line")


def reviewer(repo, code):
    script = repo.write(repo.home / "my reviewer.py", f"import json, os, sys\n{code}\n")
    return "--reviewer", f'command:python "{script}"'


def only_for_risk(code):
    return f"if os.environ['RDD_LENS'] == 'risk':\n    {code}\n{ANSWER}"


def test_it_runs_in_an_empty_folder_with_the_prompt_on_stdin(repo):
    ordinary_change(repo)
    seen = repo.home / "seen.json"
    notes = "dict(os.environ, files=os.listdir(), folder=os.getcwd(), argv=sys.argv, prompt=sys.stdin.read())"
    flags = reviewer(repo, f"json.dump({notes}, open({str(seen)!r}, 'w')); {ANSWER}")
    as_in_a_hook = {"GIT_DIR": str(repo.path / ".git"), "GIT_INDEX_FILE": str(repo.path / ".git" / "index")}
    result = repo.rdd("review", *flags, "--model", "small", env=as_in_a_hook)
    assert result.outcome == "approved"
    saw = json.loads(seen.read_text())
    assert MARKER in saw["prompt"] and len(saw["argv"]) == 1
    assert saw["files"] == [] and not os.path.exists(saw["folder"])
    assert [saw["RDD_ROLE"], saw["RDD_LENS"]] == ["lens", *result.selected_lenses]
    assert (saw["RDD_MODEL"], saw["RDD_INSIDE_REVIEWER"]) == ("small", "1")
    assert not as_in_a_hook.keys() & saw.keys()


@pytest.mark.parametrize("path", ["tools/aks.py", "aks.py", "../aks.py"])
def test_a_mistyped_path_is_named_where_the_user_meant_it(repo, path):
    ordinary_change(repo)
    message = repo.rdd("review", "--reviewer", f"command:python {path}").error["message"]
    assert repr(os.path.abspath(repo.path / path)) in message and repo.env["TMPDIR"] + os.sep not in message


@pytest.mark.parametrize(
    "words", ["python ask.py run", pytest.param("./ask.py run --rules=./ask.py", marks=posix_only)]
)
def test_relative_paths_work_and_plain_words_stay(repo, words):
    check = "assert sys.argv[1] == 'run'; [open(word[8:]) for word in sys.argv[2:]]"
    repo.write("ask.py", f"#!{sys.executable}\nimport sys; {check}; {ANSWER}").chmod(0o755)
    repo.commit({"run": "a file with the name of a subcommand"})
    ordinary_change(repo)
    assert repo.rdd("review", "--reviewer", f"Command:{words}").outcome == "approved"


def test_a_relative_path_starts_from_the_folder_that_cwd_names(folder):
    folder.write("ask.py", "print('found', end='')")
    provider = reviewers.make(f"command:'{sys.executable}' ask.py", None, 60, Settings(), str(folder.path))
    assert provider.ask(Request("lens", "risk", [], "Review this.")).text == "found"


def test_a_default_reviewer_never_runs_what_a_repository_keeps_at_its_path(repo):
    trap = repo.home / "the repository's script ran"
    repo.commit({"ask.py": f"open({str(trap)!r}, 'w')"})
    ordinary_change(repo)
    repo.write(repo.home / ".config/rdd/config.toml", 'reviewer = "command:python ask.py"')
    assert repo.rdd("review").code == "reviewer_failed"
    repo.write(repo.home / "ask.py", ANSWER)
    repo.at(repo.home).rdd("config", "set", "reviewer", "command:python ask.py")
    assert repo.rdd("review").outcome == "approved"
    assert not trap.exists()


@pytest.mark.parametrize("name", ["claude", "command:./nowhere", "command:python 'unclosed"])
def test_a_program_that_cannot_start_offers_the_built_in_checks(repo, name):
    ordinary_change(repo)
    refused = repo.refusal("reviewer_missing", "review", "--reviewer", name)
    assert repo.choose(refused, "builtin").outcome == "checked"


def test_a_mistyped_reviewer_is_wrong_usage_with_a_way_out(repo):
    ordinary_change(repo)
    refused = repo.rdd("review", "--reviewer", "BuiltIm")
    assert (refused.code, refused.exit_code) == ("unknown_reviewer", 2)
    assert repo.choose(refused, "builtin").outcome == "checked"


def test_a_crash_is_shown_without_its_keys_and_only_that_lens_runs_again(repo, witness):
    login_change(repo)
    crash = "sys.exit('\\x1b[31mBroke at line 401 with ' + os.environ['MY_TOKEN'])"
    flags = reviewer(repo, only_for_risk(f"{witness.leave_a_child}; {crash}"))
    refused = repo.refusal("reviewer_failed", "review", *flags, env={"MY_TOKEN": "plain-words"})
    assert refused.error["message"].endswith("\nBroke at line 401 with [REDACTED]")
    witness.all_ended(2)
    reviewer(repo, ANSWER)
    resumed = repo.follow(refused)
    assert (resumed.outcome, resumed.model_runs) == ("approved", 1)


def test_a_flood_is_stopped(repo):
    ordinary_change(repo)
    refused = repo.rdd("review", *reviewer(repo, "while True: print('x' * 99999)"))
    assert refused.code == "reviewer_failed" and "16 MiB" in refused.error["message"]


def test_a_slow_reviewer_finishes_with_the_longer_timeout_that_is_named(repo):
    ordinary_change(repo)
    flags = reviewer(repo, f"import time; time.sleep(0.5); {ANSWER}")
    refused = repo.refusal("reviewer_timeout", "review", *flags, "--timeout", "0.1")
    assert repo.follow(refused).outcome == "approved"


def test_a_lens_that_hangs_leaves_no_child_and_the_others_are_kept(repo, witness):
    login_change(repo)
    refused = repo.rdd("review", *reviewer(repo, only_for_risk(witness.hang)), "--timeout", "3")
    assert refused.code == "reviewer_timeout"
    witness.all_ended(1)
    reviewer(repo, ANSWER)
    resumed = repo.follow(refused)
    assert (resumed.outcome, resumed.model_runs) == ("approved", 1)


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_review_leaves_no_child_and_keeps_the_finished_lenses(repo, witness, name):
    login_change(repo)
    flags = reviewer(repo, only_for_risk(witness.hang))
    screen, terminal = os.openpty()  # progress is shown only there
    review = subprocess.Popen(
        [SCRIPTS / "rdd", "review", *flags, "--json"],
        cwd=repo.path,
        env=repo.env | {"NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    os.close(terminal)
    with open(screen) as lines:
        finished = (line for line in lines if "0 findings" in line)
        for _ in range(3):
            next(finished)
        witness.await_children(1)
        review.send_signal(signal.Signals[name])
        assert (b'"interrupted"' in review.communicate()[0]) == (name == "SIGINT")
    witness.all_ended(1)
    reviewer(repo, ANSWER)
    resumed = repo.rdd("review", *flags)
    assert (resumed.outcome, resumed.model_runs) == ("approved", 1)
