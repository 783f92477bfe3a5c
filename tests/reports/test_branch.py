"""`rdd review show --branch`: every review behind the branch's content."""

import json

from harness import files_under
from models import BUGGY_LOGIN, LOGIN, ORDINARY, blocker

from rdd.app.reported import public_name

BRANCH = ("review", "show", "--branch")
FORMATS = ("text", "json", "markdown", "sarif", "html")


def says(model, summary, *findings):
    model.script(lens={"inspected": True, "summary": summary, "findings": list(findings)})


def test_it_keeps_the_fate_of_each_finding_through_later_reviews_and_a_squash(published, model, tmp_path):
    published.git("checkout", "--quiet", "-b", "other")
    published.commit({"other.py": ORDINARY})
    says(
        model, "Other work.", blocker("width * height", 2, "other.py", severity="warning", claim="Not ours.")
    )
    published.rdd("review")

    published.git("checkout", "--quiet", "-b", "topic", "main")
    published.commit({"auth/login.py": BUGGY_LOGIN})
    timing, bug = blocker("user.password_hash !="), blocker("or BUG", 7, claim="It has no session.")
    says(model, "Compares hashes directly.", timing, bug)
    ids = {found["claim"]: found["id"] for found in published.rdd("review").findings}
    blocked = published.rdd(*BRANCH)
    assert (blocked.outcome, blocked.open_blockers, blocked.files[0]["lenses"]) == ("changes_requested", 2, 4)
    published.rdd("review", "dismiss", ids[timing["claim"]], "--relayed", "--reason", "Both are hashes")
    published.commit({"auth/login.py": LOGIN})
    assert published.rdd("review").outcome == "approved"

    published.commit({"shapes.py": ORDINARY, "README.md": "# Shapes\n"})
    warnings = [
        blocker("width * height", 2, "shapes.py", severity="warning", claim="It may be negative."),
        blocker("print(area(2, 3))", 5, "shapes.py", severity="warning", claim="It prints on import."),
    ]
    says(model, "Adds an area.", *warnings)
    published.rdd("review")
    published.commit({"shapes.py": "UNIT = 1\n" + ORDINARY.replace("print(area(2, 3))", "SIX = area(2, 3)")})
    published.git("push", "--quiet", "--set-upstream", "origin", "topic")
    partly = published.rdd(*BRANCH)
    assert (partly.outcome, [file["covered"] for file in partly.files]) == ("pending", [True, True, False])
    says(model, "Names the result.")
    assert published.follow(partly).outcome == "approved"
    published.git("reset", "--quiet", "--soft", "main")
    published.commit()

    before = files_under(published.path, published.home)
    shown = {name: published.rdd_text(*BRANCH, "--format", name).stdout for name in FORMATS}
    assert files_under(published.path, published.home) == before
    report = json.loads(shown["json"])
    assert (report["outcome"], report["risk_level"], len(report["reviews"])) == ("approved", "high", 3)
    assert {found["claim"]: (found["state"], found["line"]) for found in report["findings"]} == {
        "It leaks through timing.": ("dismissed", 5),
        "It has no session.": ("fixed", 7),
        "It may be negative.": ("open", 3),
        "It prints on import.": ("outdated", 5),
    }
    assert {file["path"]: file["lenses"] for file in report["files"]}["auth/login.py"] == 4
    for text in shown.values():
        for said in ("Compares hashes directly.", "Adds an area.", "Both are hashes", "It has no session."):
            assert said in text
        assert "scripted" in text and str(tmp_path) not in text and "Not ours." not in text
    assert shown["markdown"].index("Compares hashes") < shown["markdown"].index(
        report["reviews"][0]["review"]
    )

    published.git("checkout", "--quiet", "main")
    assert published.follow(published.rdd(*BRANCH, "topic")).findings == report["findings"]
    published.rdd("review", "mode", "disable")
    off = published.rdd(*BRANCH, "--tip", "topic")
    assert off.outcome == "disabled" and "approved" not in off.stdout and "true" not in json.dumps(off.files)


def test_a_command_is_named_without_its_authors_paths_or_flags():
    assert public_name("command:/home/ann/bin/review --config=/home/ann/x /home/ann") == "command:review"
    assert public_name("command:'/home/A B/python3' -u /home/A\\ B/ask.py key") == "command:python3 ask.py"
    assert public_name('command:"C:\\Users\\A B\\node.exe" C:\\Users\\ann\\r.js') == "command:node.exe r.js"
    assert public_name("claude") == "claude"


def test_a_secret_in_an_earlier_commit_stays_open_until_that_commit_is_gone(published):
    published.git("checkout", "--quiet", "-b", "topic")
    published.commit({"notes.md": "Use ghp_" + "k3J9vQ7mZ2xW8pL5nR4tY6uB1cD0eF9gH2iS\n"})
    published.commit({"notes.md": "Use your own token.\n"})
    assert published.rdd("review").outcome == "changes_requested"
    assert published.rdd(*BRANCH).open_blockers == 1
    published.git("reset", "--quiet", "--soft", "main")
    published.commit()
    assert published.rdd(*BRANCH).outcome == "passed"


def test_high_risk_that_no_model_read_is_not_sent_round_the_builtin_checks_again(login):
    assert login.rdd("review").outcome == "checked"
    unread = login.rdd(*BRANCH)
    assert unread.outcome == "pending" and login.follow(unread).outcome == "awaiting_results"


def test_a_clone_of_one_branch_is_not_compared_with_itself(published, tmp_path):
    published.commit({"shapes.py": ORDINARY})
    published.git("push", "--quiet", "origin", "HEAD:refs/heads/topic")
    clone = published.at(tmp_path / "clone")
    clone.git("clone", "--quiet", "--depth=1", "--branch=topic", (tmp_path / "origin.git").as_uri(), ".")
    assert clone.choose(clone.rdd(*BRANCH), "fetch").exit_code == 0
    assert [file["path"] for file in clone.rdd(*BRANCH).files] == ["shapes.py"]
