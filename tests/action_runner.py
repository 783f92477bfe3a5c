"""Run action.yml's own shell steps as GitHub's runner would, on a checkout like actions/checkout's."""

import os
import re
import shutil
import sys
from pathlib import Path

import yaml
from harness import Place, sealed_environment

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def pull_request_event(tip, head_url):
    return {
        "github.event_name": "pull_request",
        "github.base_ref": "main",
        "github.event.pull_request.number": "1",
        "github.event.pull_request.head.sha": tip,
        "github.event.pull_request.head.repo.clone_url": head_url,
    }


def evaluate(expression, context):
    """The only form that the action uses: the first of some names that has a value."""
    names = re.fullmatch(r"\$\{\{ (.+) \}\}", expression)[1].split(" || ")
    return next((context[name] for name in names if context.get(name)), "")


def check_out(folder, origin, ref):
    runner = Place(folder / "work", sealed_environment(folder))
    runner.git("init", "--quiet", "--template=")
    runner.git("remote", "add", "origin", origin.as_uri())
    runner.git("fetch", "--quiet", "--no-tags", "--depth=1", "origin", ref)
    runner.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
    assert runner.git("rev-parse", "--is-shallow-repository") == "true"
    return runner


def run_action(folder, origin, ref, event, env=None, install=False, fetch_from=None):
    """Returns the exit code of the step that ended the job, and the log."""
    runner = check_out(folder, origin, ref)
    checked_out = runner.git("rev-parse", "HEAD")
    if fetch_from:
        runner.git("remote", "set-url", "origin", fetch_from)
    context = {
        "github.ref": ref,
        "github.sha": checked_out,
        "github.server_url": "https://github.example",
        "github.event.repository.default_branch": "main",
        "github.event.repository.clone_url": origin.as_uri(),
        "steps.python.outputs.python-path": sys.executable,
    } | event
    for name, given in ACTION["inputs"].items():
        default = given["default"]
        context.setdefault(f"inputs.{name}", evaluate(default, context) if "${{" in default else default)
    outputs = folder / "outputs"
    runner.env |= {"RUNNER_TEMP": runner.env["TMPDIR"], "GITHUB_ACTION_PATH": str(ROOT), "CI": "true"}
    runner.env |= {"GITHUB_OUTPUT": str(outputs), "GITHUB_REF": ref} | (env or {})
    if install:  # with the user's own package index, and no other rdd in reach
        runner.env = os.environ | runner.env | {"HOME": str(Path.home()), "PATH": str(folder / "bin")}
        del runner.env["XDG_CONFIG_HOME"]
        assert not shutil.which("rdd", path=runner.env["PATH"])

    log = ""
    for step in ACTION["runs"]["steps"]:
        if "run" not in step or (step["name"] == "Install rdd" and not install):
            continue
        if "if" in step and context.get(re.fullmatch(r"(\S+) == 'true'", step["if"])[1]) != "true":
            continue
        outputs.write_text("")
        variables = {name: evaluate(expression, context) for name, expression in step.get("env", {}).items()}
        bash = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")
        done = runner.run(*bash, step["run"], env=variables, timeout=600)
        log += done.stdout + done.stderr
        if done.returncode:
            break
        for name, _, value in (line.partition("=") for line in outputs.read_text().splitlines()):
            context[f"steps.{step['id']}.outputs.{name}"] = value
    assert runner.git("rev-parse", "HEAD") == checked_out and not runner.git("status", "--porcelain")
    assert len(runner.git("worktree", "list").splitlines()) == 1
    assert runner.git("rev-parse", "origin/main") == runner.git("ls-remote", origin, "heads/main").split()[0]
    return done.returncode, log
