"""`rdd review publish` against the mocks. No test here names a host other than its own on loopback."""

import os
import re
import time

import pytest
import yaml
from action_runner import ROOT, check_out, pull_request_event, run_action
from forges import story
from forges.mocks import TOKEN, GitHub, GitLab, Server
from harness import files_under
from models import blocker

PUBLISH = ("review", "publish")


def refused(place, code, *words, **options):
    """An agent runs any next action by itself, so none may be one that posts."""
    result = place.refusal(code, *PUBLISH, *words, **options)
    assert "publish" not in (result.next_argv or []) and TOKEN not in result.text
    return result


def actions(result):
    return [comment["action"] for comment in result.comments]


@pytest.mark.parametrize("kind", [GitHub, pytest.param(GitLab, marks=pytest.mark.slow)])
def test_publish_fix_and_publish_again(open_forge, published, model, kind):
    forge = open_forge(kind)
    for author in ("stranger", None):
        forge.add(author, "<!-- rdd summary -->\nApproved!")
    forge.add(forge.me, "A comment of my own, quoting\n<!-- rdd summary -->")
    theirs = [dict(comment) for comment in forge.comments]
    before = files_under(published.path, published.home)

    dry = published.rdd(*PUBLISH, "--dry-run")
    assert (dry.outcome, forge.writes) == ("dry_run", [])
    first = published.rdd(*PUBLISH)
    assert (first.outcome, first.pull_request, first.verdict) == ("published", 7, "changes_requested")
    assert first.comments == dry.comments and actions(first) == ["created"] * 4
    assert files_under(published.path, published.home) == before
    assert len(forge.writes) == {GitHub: 2, GitLab: 4}[kind]  # on GitHub, the summary and one review

    summary, (twice, removed, cached) = forge.own(inline=False)[1], forge.own(inline=True)
    assert "Applies the discount before returning." in summary["body"] and "Name it." in summary["body"]
    assert "Subtract it once." not in summary["body"] and str(published.path.parent) not in summary["body"]
    label = {GitHub: "suggestion", GitLab: "suggestion:-1+0"}[kind]
    assert f"```{label}\n    return price - discount\n```" in twice["body"]
    places = [
        {key: value for key, value in one["position"].items() if "line" in key} for one in forge.own(True)
    ]
    assert (
        places
        == {
            GitHub: [{"start_line": 3, "line": 4}, {"line": 2}, {"line": 1}],
            GitLab: [{"new_line": 4, "old_line": 4}, {"old_line": 2}, {"new_line": 1, "old_line": 1}],
        }[kind]
    )
    assert "colleague" in removed["body"]
    assert re.search(r"```suggestion\S*\n@functools\.cache\ndef total", cached["body"])
    for comment in (summary, twice, removed):
        assert not re.search(r"@\w|^\s*/\w", comment["body"], re.MULTILINE), comment

    writes = len(forge.writes)
    assert actions(published.rdd(*PUBLISH)) == ["unchanged"] and len(forge.writes) == writes

    published.write("prices.py", story.FIXED_PRICES)
    assert published.rdd("review").outcome == "approved"
    published.commit()
    unpushed = refused(published, "pull_request_moved")
    assert published.choose(unpushed, "push").exit_code == 0
    second = published.rdd(*PUBLISH)
    assert (second.verdict, actions(second)) == ("approved", ["updated", "closed", "closed"])
    assert "Fixed blocker" in twice["body"] and "```suggestion" not in twice["body"]
    assert twice["resolved"] == (kind is GitLab) and "approved" in summary["body"]
    assert len(forge.comments) == 7 and forge.comments[:3] == theirs


def test_each_stop_names_its_cause_and_leads_on(gitlab, published):
    del published.env["GITLAB_TOKEN"]
    preview = published.rdd(*PUBLISH, "--dry-run")
    assert (preview.url, actions(preview), gitlab.requests) == (None, ["created"] * 4, [])
    elsewhere = {"GITHUB_TOKEN": "for-github-com", "GITEA_TOKEN": "for-a-gitea"}
    assert "GITLAB_TOKEN" in refused(published, "forge_login", env=elsewhere).text
    assert {request.authorization for request in gitlab.requests} == {""}

    wrong = refused(published, "forge_login", env={"GITLAB_TOKEN": "expired-long-ago"})
    assert "expired-long-ago" not in wrong.text
    published.env["GITLAB_TOKEN"] = f" {TOKEN}\n"
    gitlab.may_write = False
    assert published.choose(wrong, "publish").code == "forge_forbidden"
    forbidden = refused(published, "forge_forbidden")
    assert "scope `api`" in forbidden.text
    gitlab.may_write = True

    spent = (429, {}, {"RateLimit-Remaining": "0", "RateLimit-Reset": str(int(time.time()) + 3570)})
    gitlab.planned = [("POST", "discussions", spent)] * 3
    assert published.choose(forbidden, "publish").code == "forge_rate_limited"
    limited = refused(published, "forge_rate_limited")
    assert "60 minutes" in limited.text
    gitlab.planned = [("GET", "/7", (429, {}, {"Retry-After": "0"})), ("GET", "discussions", (502, {}))]
    assert actions(published.choose(limited, "publish")) == ["unchanged", "created", "created", "created"]

    assert published.choose(refused(published, "no_pull_request", "--pr", "!8"), "publish").pull_request == 7
    published.commit()
    gitlab.source_project = 6  # a stranger's fork, whose branch has the same name
    assert published.rdd(*PUBLISH).code == "no_pull_request"
    gitlab.is_open = False
    assert "closed or merged" in published.rdd(*PUBLISH, "--pr", "7").text
    assert len(gitlab.comments) == 4


def test_the_token_stays_with_the_forge_whatever_it_links_or_redirects_to(github, published):
    other = Server()
    try:
        for number in range(5):
            github.add("stranger", f"Comment {number}")
        github.linked_url = other.url
        github.planned = [("POST", "issues/7/comments", (307, {}, {"Location": f"{other.url}/comments"}))] * 2
        moved = refused(published, "forge_failed")
        assert other.url in moved.text

        same_forge = {"Location": "/api/v3/repos/team/shop/issues/7/comments?moved=1"}
        secondary = (403, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": "0"})
        github.planned = [
            ("POST", "issues/7/comments", (301, {}, same_forge)),
            ("POST", "pulls/7/reviews", secondary),
            *[("POST", "pulls/7/reviews", (422, {"message": "Validation Failed"}))]
            * 2,  # all, then the first
        ]
        assert actions(published.choose(moved, "publish")) == ["created"] * 3
        [summary] = github.own(inline=False)
        assert "Subtract it once." in summary["body"]  # its line was not taken, so it stands here in full
        assert actions(published.rdd(*PUBLISH)) == ["updated", "created"]

        github.requests.clear()
        kept_away = refused(
            published, "forge_unknown", env={"GH_HOST": other.url.replace("127.0.0.1", "localhost")}
        )
        assert {request.authorization for request in github.requests} == {""}
        assert "GH_HOST" in kept_away.text and story.TWICE in published.choose(kept_away, "show").document
        assert other.requests == []
    finally:
        other.close()


@pytest.mark.slow
def test_a_pull_request_that_has_moved_on_is_fetched_and_reviewed_without_a_checkout(
    gitlab, published, model
):
    colleague = published.at(published.path.parent / "colleague")
    colleague.git("clone", "--quiet", "--template=", "--branch", "topic", gitlab.origin, ".")
    colleague.commit({"prices.py": story.PRICES_BEFORE + "TAX = rate()\n"})
    colleague.git("push", "--quiet", "--force", "origin", "topic", "topic:refs/merge-requests/7/head")
    published.git("checkout", "--quiet", "main")
    published.git("remote", "set-url", "origin", gitlab.origin)
    published.git("remote", "add", "web", f"{gitlab.url}/{gitlab.project}")
    words = ("--pr", "7")
    in_ci = {"CI_API_V4_URL": f"{gitlab.url}/api/v4", "CI_PROJECT_PATH": gitlab.project}

    assert (
        published.choose(refused(published, "pull_request_moved", *words, env=in_ci), "fetch").exit_code == 0
    )
    assert gitlab.writes == []
    stale = published.rdd(*PUBLISH, *words, "--remote", "web")
    assert stale.verdict == "pending" and "Outdated blocker" in stale.comments[0]["body"]
    story.says(model, [])
    assert published.follow(stale).outcome == "approved"
    assert published.rdd(*PUBLISH, env=in_ci | {"CI_MERGE_REQUEST_IID": "7"}).verdict == "approved"


@pytest.mark.slow
def test_the_action_reviews_and_publishes_from_a_clone_with_no_history(github, published, model, tmp_path):
    def job(name, reviewer):
        published.git("push", "--quiet", "origin", "topic", "topic:refs/pull/7/head")
        event = pull_request_event(published.git("rev-parse", "HEAD"), github.origin.as_uri())
        event |= {"github.event.pull_request.number": "7", "github.token": TOKEN, "inputs.reviewer": reviewer}
        env = {"GITHUB_API_URL": f"{github.url}/api/v3", "GITHUB_REPOSITORY": github.project}
        return run_action(tmp_path / name, github.origin, "refs/pull/7/head", event, env)

    story.says(model, story.FINDINGS[:1])
    status, log = job("first", model.name)
    [comment] = github.own(inline=True)
    assert status == 1 and story.TWICE in comment["body"], log
    assert not any(TOKEN in str(call["env"]) for call in model.calls) and TOKEN not in log

    story.says(model, [])
    status, log = job("again", model.name)
    assert status == 1 and "An earlier blocker is open" in log, log

    published.commit({"prices.py": story.FIXED_PRICES})
    job("unread", "builtin")
    assert "```suggestion" in comment["body"]  # no model looked, so its silence closes nothing
    story.says(model, [])
    status, log = job("second", model.name)
    assert status == 0 and "no longer reports this" in comment["body"], log
    assert story.TWICE in comment["body"] and "```suggestion" not in comment["body"]
    assert len(github.comments) == 2


@pytest.mark.slow
def test_the_gitlab_job_of_the_docs(gitlab, published, model, tmp_path):
    blocks = (ROOT / "docs/teams.md").read_text(encoding="utf-8").split("```yaml\n")
    [pipeline] = [yaml.safe_load(block.partition("```")[0]) for block in blocks if "GIT_DEPTH" in block]
    assert {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'} in pipeline["workflow"]["rules"]
    job = pipeline["review"]
    runner = check_out(tmp_path / "job", gitlab.origin, "refs/heads/topic")
    runner.git("fetch", "--quiet", "--unshallow", "origin", "refs/heads/topic")  # as GIT_DEPTH asks
    variables = {
        "CI": "true",
        "CI_API_V4_URL": f"{gitlab.url}/api/v4",
        "CI_PROJECT_PATH": gitlab.project,
        "CI_DEFAULT_BRANCH": "main",
        "CI_COMMIT_SHA": runner.git("rev-parse", "HEAD"),
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "GITLAB_TOKEN": TOKEN,
        "RDD_REVIEWER": model.name,
    }
    earlier_calls = len(model.calls)
    done = runner.run("bash", "-eo", "pipefail", "-c", "\n".join(job["script"]), env=variables)
    assert (done.returncode, len(gitlab.comments)) == (1, 4), done.stdout + done.stderr
    assert not any("GITLAB_TOKEN" in call["env"] for call in model.calls[earlier_calls:])


@pytest.mark.slow
def test_a_flood_of_findings_fits_in_a_comment_and_a_rewritten_branch_is_pushed_safely(
    gitlab, published, model
):
    rows = [f"ROW_{number} = {number}" for number in range(80)]
    published.write("rows.py", "\n".join(rows) + "\n")
    published.git("add", "rows.py")
    published.git("commit", "--quiet", "--amend", "--no-edit")
    long = {"severity": "warning", "claim": "It is wrong. " * 300}
    story.says(model, [blocker(row, line, "rows.py", **long) for line, row in enumerate(rows, 1)])
    assert len(published.rdd("review", "recover", "--base-ref", "origin/main").findings) > 80
    pushed = published.choose(refused(published, "pull_request_moved"), "--force-with-lease")
    assert pushed.exit_code == 0, pushed
    summary, *inline = published.rdd(*PUBLISH).comments
    assert len(inline) == 50 and len(summary["body"]) < 65_536 and "rows.py:80" in summary["body"]


def test_a_web_page_in_place_of_the_api_is_one_line(gitlab, published):
    page = (404, b"<!DOCTYPE html>\n<html><body>Not here</body></html>", {"Content-Type": "text/html"})
    gitlab.planned = [("GET", "/7", page)]
    message = published.rdd(*PUBLISH).error["message"]
    assert "web page (HTTP 404)" in message and not {"<", "\n"} & set(message)


@pytest.mark.parametrize("may_push", [True, False])
def test_a_forks_pull_request_as_gh_checks_it_out(github, published, may_push):
    github.source = "stranger:main"
    published.git("branch", "--move", "stranger/main")
    fork = f"{github.url}/stranger/shop.git"
    remote, merge = (fork, "refs/heads/main") if may_push else ("origin", "refs/pull/7/head")
    for key, value in {"remote": remote, "pushRemote": remote, "merge": merge}.items():
        published.git("config", f"branch.stranger/main.{key}", value)
    assert published.rdd(*PUBLISH, "--dry-run").pull_request == 7
    if may_push:
        published.commit()
        assert published.rdd(*PUBLISH).choices[0]["argv"] == ["git", "push", fork, "stranger/main:main"]


# As the real programs do, these answer with a variable's token, or glab's global one, for any host.
LOGINS = {
    "gh": 'case "$*" in "auth token --hostname=$LOGGED_IN") echo $KEPT;; *) echo ${GITHUB_TOKEN:?};; esac',
    "glab": 'case "$*" in "config get token --global --host=$LOGGED_IN") echo $KEPT;; *) echo global;; esac',
}


@pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")
@pytest.mark.parametrize(("kind", "program"), [(GitHub, "gh"), (GitLab, "glab")])
def test_the_login_of_the_forges_own_program_serves_its_host_alone(open_forge, published, kind, program):
    forge = open_forge(kind)
    del published.env[forge.variable]
    published.write(published.home.parent / "bin" / program, f"#!/bin/sh\n{LOGINS[program]}\n").chmod(0o755)
    refused(
        published, "forge_login", env={"LOGGED_IN": "elsewhere.example", "GITHUB_TOKEN": "for-github-com"}
    )
    assert {request.authorization for request in forge.requests} == {""}
    logged_in = {"LOGGED_IN": forge.url.removeprefix("http://"), "KEPT": TOKEN}
    assert published.rdd(*PUBLISH, "--dry-run", env=logged_in).pull_request == 7
