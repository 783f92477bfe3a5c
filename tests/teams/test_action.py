"""action.yml's own shell steps, on checkouts like those that actions/checkout makes."""

import os
import re
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from action_runner import pull_request_event, run_action
from harness import files_under
from models import ORDINARY

BUILTIN = {"flags": ("--reviewer", "builtin"), "outcome": "checked"}
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the runner's bash is not on the sealed PATH")


def job(team, name, tip, head_repository, install=False):
    """A pull request's job: its trial merge, one commit deep, with no branch and no receipt."""
    context = pull_request_event(tip, head_repository.as_uri())
    return run_action(team.folder / name, team.origin, "refs/pull/1/merge", context, install=install)


def open_pull_request(team, author):
    """Main moves on in the same file, so the trial merge holds bytes that nobody reviewed."""
    team.publish({"shapes.py": f"UNIT = 1\n\n\n{ORDINARY}"})
    team.admin.git("fetch", "--quiet", author.path, "HEAD")
    team.admin.git("merge", "--quiet", "--no-edit", "FETCH_HEAD")
    team.admin.git("push", "--quiet", team.origin, "HEAD:refs/pull/1/merge", "HEAD^2:refs/pull/1/head")
    return author.git("rev-parse", "HEAD")


@pytest.mark.parametrize("install", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_pull_request_fails_until_its_receipts_are_shared(team, install):
    team.publish({"shapes.py": ORDINARY})
    author = team.clone("author")
    team.propose(
        author, {"shapes.py": ORDINARY.replace("2, 3", "4, 5"), "::error::x.py": ORDINARY}, **BUILTIN
    )
    tip = open_pull_request(team, author)
    status, log = job(team, "first", tip, team.origin)
    before, paused, after = re.fullmatch(r"(.*)::stop-commands::(\S+)\n(.*)::\2::\n(.*)", log, re.S).group(
        1, 3, 4
    )
    assert status == 1 and "::error::x.py" in paused and "x.py" not in before + after
    assert "rdd review share" in after
    team.share(author)
    status, log = job(team, "second", tip, team.origin, install)
    assert status == 0 and "✓ covered" in log, log


def test_the_receipts_of_a_fork_are_read_from_the_fork(team):
    team.publish({"shapes.py": ORDINARY})
    fork, author = team.folder / "fork.git", team.clone("author")
    author.git("clone", "--quiet", "--bare", "--template=", team.origin, fork)
    author.git("remote", "set-url", "origin", fork)
    team.propose(author, {"shapes.py": ORDINARY.replace("2, 3", "4, 5")}, **BUILTIN)
    team.share(author)
    assert team.admin.git("ls-remote", team.origin, "refs/rdd/*", "topic") == ""
    tip = open_pull_request(team, author)
    status, log = job(team, "first", tip, fork)
    assert status == 0, log
    status, log = job(team, "second", tip, team.folder / "deleted.git")
    assert status == 1 and "The fork could not be read" in log


def push_to_main(team, name, before):
    context = {"github.event_name": "push", "github.event.before": before}
    return run_action(team.folder / name, team.origin, "refs/heads/main", context)


def test_a_push_to_the_default_branch_is_judged_by_the_policy_from_before_it(team):
    before = team.admin.git("rev-parse", "HEAD")
    outsider = team.clone("outsider")
    outsider.commit({"shapes.py": ORDINARY, ".rdd/policy.toml": team.policy(signers=["outsider"])})
    assert outsider.rdd("review").outcome == "approved"
    team.share(outsider)
    outsider.git("push", "--quiet")
    status, log = push_to_main(team, "pushed", before)
    assert status == 1 and "shapes.py" in log, log
    status, log = run_action(
        team.folder / "by-hand", team.origin, "refs/heads/main", {"github.event_name": "workflow_dispatch"}
    )
    assert status == 1 and "no change to judge" in log


@pytest.mark.slow
def test_a_merge_is_judged_by_the_pull_requests_own_content_in_the_queue_and_once_pushed(team):
    team.publish({"shapes.py": ORDINARY})
    author = team.clone("author")
    team.propose(author, {"shapes.py": ORDINARY.replace("2, 3", "4, 5")}, **BUILTIN)
    open_pull_request(team, author)
    before = team.admin.git("rev-parse", "HEAD^")
    queue = f"refs/heads/gh-readonly-queue/main/pr-1-{before}"
    team.admin.git("push", "--quiet", team.origin, f"HEAD:{queue}")
    event = {"github.event_name": "merge_group", "github.event.merge_group.base_ref": "refs/heads/main"}
    assert run_action(team.folder / "unshared", team.origin, queue, event)[0] == 1
    team.share(author)
    status, log = run_action(team.folder / "queued", team.origin, queue, event)
    assert status == 0, log

    team.admin.git("push", "--quiet", team.origin, "main")
    status, log = push_to_main(team, "merged", before)
    assert status == 0, log
    team.admin.write("smuggled.py", ORDINARY)
    team.admin.git("add", "--all")
    team.admin.git("commit", "--quiet", "--amend", "--no-edit")
    team.admin.git("push", "--quiet", "--force", team.origin, "main")
    status, log = push_to_main(team, "amended", before)
    assert status == 1 and "smuggled.py" in log, log


@pytest.mark.parametrize(
    "event", [pytest.param("pull_request", marks=pytest.mark.slow), "pull_request_target"]
)
def test_a_forks_code_never_reaches_the_reviewer(team, event):
    team.publish({"shapes.py": ORDINARY})
    author = team.clone("author")
    author.commit({"shapes.py": ORDINARY.replace("2, 3", "4, 5")})
    context = pull_request_event(open_pull_request(team, author), (team.folder / "fork.git").as_uri())
    context |= {"github.event_name": event, "inputs.reviewer": team.model.name}
    status, log = run_action(team.folder / "job", team.origin, "refs/pull/1/merge", context)
    assert status == 1 and "never reviewed" in log and team.model.calls == []


class PrivateGit(BaseHTTPRequestHandler):
    """Serves the server's `folder` to the job's token alone."""

    def serve(self):
        if self.headers["Authorization"] != "Basic " + b64encode(b"x-access-token:of-the-job").decode():
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()
            return
        path, _, query = self.path.partition("?")
        request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command}
        request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "PATH": os.environ["PATH"]}
        request |= {"GIT_PROJECT_ROOT": str(self.server.folder), "GIT_HTTP_EXPORT_ALL": "1"}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = subprocess.run(["git", "http-backend"], input=body, env=request, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer.stdout)

    do_GET = do_POST = serve


def test_a_private_repository_is_fetched_though_the_checkout_kept_no_login(team):
    team.publish({"shapes.py": ORDINARY})
    author = team.clone("author")
    author.commit({"notes.md": "Notes.\n"})
    event = pull_request_event(open_pull_request(team, author), team.origin.as_uri())
    with HTTPServer(("127.0.0.1", 0), PrivateGit) as server:
        server.folder, url = team.origin.parent, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        event |= {"github.server_url": url, "github.token": "of-the-job"}
        private = f"{url}/{team.origin.name}"
        status, log = run_action(
            team.folder / "job", team.origin, "refs/pull/1/merge", event, fetch_from=private
        )
        server.shutdown()
    assert status == 0, log
    assert not any(b"of-the-job" in data for data in files_under(team.folder / "job").values())


@pytest.mark.slow
def test_a_job_of_dependabot_names_its_own_secrets_and_passes_with_a_reviewer(team):
    team.publish({"shapes.py": ORDINARY, "requirements.txt": "httpx==0.27.0\n"})
    author = team.clone("author")
    author.commit({"requirements.txt": "httpx==0.28.1\n"})
    event = pull_request_event(open_pull_request(team, author), team.origin.as_uri())

    def job(name, reviewer):
        context, env = event | {"inputs.reviewer": reviewer}, {"GITHUB_ACTOR": "dependabot[bot]"}
        return run_action(team.folder / name, team.origin, "refs/pull/1/merge", context, env)

    status, log = job("first", "command:false")
    assert status == 1 and "only Dependabot secrets" in log, log
    assert job("second", team.model.name)[0] == 0
