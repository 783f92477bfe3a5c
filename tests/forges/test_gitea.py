"""A pull request from start to finish on a real Gitea. `make test-forge` installs it and runs this."""

import subprocess
import time
from pathlib import Path

import pytest
from forges import story
from forges.gitea_server import PASSWORD, TOOLS, Gitea
from harness import Place, sealed_environment

pytestmark = pytest.mark.real_forge
ROOT = Path(__file__).parents[2]
SHOP = "/repos/author/shop"


@pytest.fixture
def gitea(tmp_path):
    server = Gitea(tmp_path / "gitea")
    yield server
    server.stop()


def inline_comments(gitea):
    reviews = gitea.call("author", "GET", f"{SHOP}/pulls/1/reviews")
    paths = [f"{SHOP}/pulls/1/reviews/{review['id']}/comments" for review in reviews]
    return sorted(
        (one for path in paths for one in gitea.call("author", "GET", path)), key=lambda one: one["id"]
    )


def test_review_publish_fix_publish_share_and_pass_the_gate(gitea, repo, model, tmp_path):
    for name in ("author", "colleague", "stranger"):
        gitea.add_user(name)
    gitea.call("author", "POST", "/user/repos", name="shop")
    repo.git("remote", "add", "origin", gitea.url.replace("//", f"//author:{PASSWORD}@") + "/author/shop.git")
    key = tmp_path / "key"
    repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    repo.write(".rdd/policy.toml", f'signers = ["{key.with_suffix(".pub").read_text().strip()}"]\n')
    story.propose(repo, model)
    deadline = time.monotonic() + 60
    while gitea.call("author", "GET", SHOP)["empty"]:  # Gitea takes a push in through a queue
        assert time.monotonic() < deadline
        time.sleep(0.2)
    repo.env["GITEA_TOKEN"] = gitea.token("author")
    unopened = repo.refusal("no_pull_request", "review", "publish")
    gitea.call("author", "POST", f"{SHOP}/pulls", head="topic", base="main", title="Apply the discount")
    for number in range(3):  # more than a page of newer ones
        commit = repo.git("commit-tree", "-p", "main", "-m", number, "topic:")
        repo.git("push", "--quiet", "origin", f"{commit}:refs/heads/other{number}")
        gitea.call("author", "POST", f"{SHOP}/pulls", head=f"other{number}", base="main", title="Other")
    lookalike = gitea.call("stranger", "POST", f"{SHOP}/issues/1/comments", body="<!-- rdd summary -->\nLGTM")

    read_only = {"GITEA_TOKEN": gitea.token("author", "read:repository,read:issue,read:user")}
    assert "write:issue" in repo.refusal("forge_forbidden", "review", "publish", env=read_only).text
    draft = [{"path": "prices.py", "new_position": 1, "body": "My unfinished thought"}]
    pending = gitea.call("author", "POST", f"{SHOP}/pulls/1/reviews", body="Draft", comments=draft)
    assert len(repo.choose(unopened, "publish").comments) == 1
    assert gitea.call("author", "GET", f"{SHOP}/pulls/1/reviews/{pending['id']}")["state"] == "PENDING"
    gitea.call("author", "DELETE", f"{SHOP}/pulls/1/reviews/{pending['id']}")

    assert [one["action"] for one in repo.rdd("review", "publish").comments] == ["updated", *["created"] * 3]
    assert [one["action"] for one in repo.rdd("review", "publish").comments] == ["unchanged"]
    assert [(one["position"], one["original_position"]) for one in inline_comments(gitea)] == [
        (4, 0),
        (0, 2),
        (1, 0),
    ]

    repo.write("prices.py", story.FIXED_PRICES)
    assert repo.rdd("review").outcome == "approved"
    repo.commit(message="Subtract it once")
    assert repo.choose(repo.refusal("pull_request_moved", "review", "publish"), "push").exit_code == 0
    assert repo.rdd("review", "publish").verdict == "approved"
    twice, _, _ = inline_comments(gitea)
    theirs, summary = gitea.call("author", "GET", f"{SHOP}/issues/1/comments")
    assert "Fixed blocker" in twice["body"] and "approved" in summary["body"] and theirs == lookalike
    assert gitea.call("colleague", "GET", "/notifications?all=true") == []

    fresh = Place(tmp_path / "fresh/work", sealed_environment(tmp_path / "fresh"))
    fresh.git("clone", "--quiet", "--branch", "topic", f"{gitea.url}/author/shop.git", ".")
    gate = ("review", "validate", "--gate", "pre-pr", "--strict")
    assert fresh.rdd(*gate).exit_code == 1
    assert repo.choose(repo.rdd("review", "share", "--key", key), "push").exit_code == 0
    fresh.git("fetch", "--quiet", "origin", "+refs/rdd/receipts/*:refs/rdd/receipts/origin/*")
    assert fresh.rdd(*gate).outcome == "covered"
    assert fresh.rdd("review", "show", "--branch").outcome == "approved"


def test_the_workflows_and_the_actions_scripts_pass_their_linters(folder):
    """The docs' workflows use the action from beside them, so that its inputs are checked too."""
    folder.git("init", "--quiet")
    folder.write("action.yml", (ROOT / "action.yml").read_text())
    folder.write(".github/workflows/ci.yml", (ROOT / ".github/workflows/ci.yml").read_text())
    blocks = (ROOT / "docs/teams.md").read_text(encoding="utf-8").split("```yaml\n")[1:]
    workflows = [block.partition("```")[0] for block in blocks if "runs-on" in block.partition("```")[0]]
    assert len(workflows) == 2
    for number, workflow in enumerate(workflows):
        folder.write(f".github/workflows/docs{number}.yml", workflow.replace("OWNER/rdd@main", "./"))
    linted = folder.run(TOOLS / "actionlint", "-shellcheck", TOOLS / "shellcheck")
    assert linted.returncode == 0, linted.stdout + linted.stderr
    subprocess.run([TOOLS / "shellcheck", "-x", *(ROOT / "action").glob("*.sh")], cwd=ROOT, check=True)
