"""What a user does next with what the release stored. The release itself tells each one the same way."""

import json

from models import LOGIN
from release.stages import CLEAN, expect

OWN_INSTRUCTIONS = "# Mine\n\nUse tabs.\n"
STRICT_GATE = ("review", "validate", "--gate", "pre-pr", "--strict")


def a_receipt_still_covers(world):
    shop = world.shop
    shop.git("checkout", "--quiet", "approved")
    assert shop.rdd(*STRICT_GATE).outcome == "covered"
    shop.git("commit", "--quiet", "--amend", "--message", "reworded")
    assert shop.rdd("review").outcome == "approved"
    logged = shop.rdd("review", "log").reviews
    assert sorted(review["outcome"] for review in logged) == [
        *("approved", "approved", "awaiting_results", "changes_requested", "changes_requested")
    ]
    assert not world.model.calls


def a_shared_receipt_covers_in_another_clone(world):
    ci = world.place("ci")
    ci.git("clone", "--quiet", "--template=", "--branch", "shared", world.folder / "origin.git", ".")
    assert ci.rdd(*STRICT_GATE).outcome == "uncovered"
    ci.git("fetch", "--quiet", "origin", "+refs/rdd/receipts/*:refs/rdd/receipts/origin/*")
    assert ci.rdd(*STRICT_GATE).outcome == "covered"


def a_blocker_still_blocks_and_its_fix_costs_one_run(world):
    shop = world.shop
    shop.git("checkout", "--quiet", "blocked")
    blocked = shop.rdd("review")
    assert (blocked.outcome, blocked.exit_code) == ("changes_requested", 1)
    assert [(found["path"], found["state"]) for found in blocked.findings] == [("auth/admin.py", "open")]
    assert shop.rdd("review", "show", blocked.review).findings[0]["id"] == blocked.findings[0]["id"]
    shop.write("auth/admin.py", LOGIN)
    fixed = shop.rdd("review")
    assert (fixed.outcome, fixed.review) == ("approved", blocked.review)
    assert [call["role"] for call in world.model.calls] == ["validator"]
    assert [(check["name"], check["status"]) for check in fixed.checks] == [("tests", "passed")]  # trusted


def a_dismissal_holds_and_an_authorization_is_accepted(world):
    shop = world.shop
    shop.git("checkout", "--quiet", "dismissed")
    [receipt] = shop.rdd(*STRICT_GATE).receipts
    assert [(one["reason"], one["authorization"]) for one in receipt["dismissals"]] == [
        ("A test hook", "relayed")
    ]
    shop.git("checkout", "--quiet", "authorized")
    assert shop.rdd("review", "status").outcome == "changes_requested"
    signed = json.loads((shop.home / "authorization.json").read_text())
    proof = ("--reason", "Set at build time", "--maintainer-authorization", signed["token"])
    dismissed = shop.rdd("review", "dismiss", signed["id"], *proof)
    assert (dismissed.outcome, dismissed.dismissals[0]["authorization"]) == ("approved", "signed")
    assert not world.model.calls


def a_host_review_finishes(world):
    shop = world.shop
    assessed = shop.rdd("review", "assess")
    assert assessed.risk_level == "high"  # by the policy
    assert "Amounts are integer cents." in shop.rdd("review", "context", "--lens", "resilience").prompt
    assert shop.rdd("review", "finalize").code == "results_missing"
    for lens in ("resilience", "readability"):
        shop.rdd("review", "context", "--lens", lens)
        shop.rdd("review", "submit", "--lens", lens, "--input", "-", stdin=json.dumps(CLEAN))
    finished = shop.rdd("review", "finalize")
    assert (finished.outcome, finished.self_reported) == ("approved", True)
    assert not world.model.calls


def the_notes_are_found_and_their_export_is_read(world):
    shop, export = world.shop, str(world.shop.home / "notes.json")
    assert len(shop.rdd("memory", "list").notes) == 3
    [found] = shop.rdd("memory", "search", "comparing logins").notes
    assert (found["files"], found["stale"]) == (["auth/login.py"], False)
    assert shop.rdd("memory", "save", "Amounts are minor units.", "--topic", "money").pinned
    assert "Answer briefly." in shop.rdd("memory", "context").context
    assert shop.rdd("memory", "export", export).count == 2
    assert world.planned.rdd("memory", "import", export).added == 2


def a_task_goes_on_with_review_switched_off(world):
    planned = world.planned
    assert planned.rdd("review").outcome == "disabled"
    assert planned.rdd("review", "mode", "status").source == "clone"
    [task] = planned.rdd("task", "status").tasks
    assert [phase["state"] for phase in task["phases"]] == ["done", "started"]
    stray = planned.write("stray.txt", "x\n")
    assert [breach["path"] for breach in planned.rdd("task", "check").breaches] == ["stray.txt"]
    stray.unlink()
    planned.write("docs/parser.md", "Semicolons work too.\n")
    assert planned.rdd("task", "done").outcome == "done"  # its command is still trusted


def the_settings_hold_and_the_set_up_can_be_taken_back(world):
    shop, instructions = world.shop, world.shop.home / ".claude/CLAUDE.md"
    settings = shop.rdd("config", "get").settings
    assert (settings["model"], settings["max_model_runs"], settings["timeout"]) == ("small", 20, 200)
    assert shop.rdd("config", "set", "timeout", "100").value == 100
    assert shop.rdd("sync").exit_code == 0
    assert instructions.read_text() != OWN_INSTRUCTIONS
    assert shop.rdd("uninstall", "--yes").exit_code == 0
    left = [path for path in (shop.home / ".claude").rglob("*") if path.is_file()]
    assert (left, instructions.read_text()) == ([instructions], OWN_INSTRUCTIONS)


def the_reports_tell_of_a_blocked_branch(world):
    shop = world.shop
    shop.git("checkout", "--quiet", "blocked")
    [found] = expect("changes_requested", shop.rdd("review", "show", "--branch")).findings
    for form in ("markdown", "sarif", "html"):
        assert found["claim"] in shop.rdd_text("review", "show", "--branch", "--format", form).stdout
    expect("nudged", shop.rdd("hook", "stop"))
    assert shop.rdd("review", "backtest").exit_code == 0
    assert shop.rdd("doctor").checks
    assert shop.rdd("--version").version
    expect("abandoned", shop.rdd("review", "abandon"))


def notes_and_tasks_can_be_changed(world):
    shop, planned = world.shop, world.planned
    [note] = shop.rdd("memory", "search", "integer cents").notes
    assert shop.rdd("memory", "update", str(note["id"]), "Amounts are minor units.").exit_code == 0
    assert "minor units" in shop.rdd("memory", "show", str(note["id"])).stdout
    assert shop.rdd("memory", "forget", str(note["id"])).exit_code == 0
    assert len(shop.rdd("memory", "list").notes) == 2
    assert planned.rdd("task", "note", "The docs need an example.").exit_code == 0
    assert "The docs need an example." in planned.rdd("task", "status").stdout
    assert planned.rdd("task", "abandon").exit_code == 0
    assert planned.rdd("task", "new", "printer").exit_code == 0
    assert shop.rdd("config", "unset", "model").exit_code == 0
    assert shop.rdd("config", "get", "model").value is None


ALL = (
    a_receipt_still_covers,
    a_shared_receipt_covers_in_another_clone,
    a_blocker_still_blocks_and_its_fix_costs_one_run,
    a_dismissal_holds_and_an_authorization_is_accepted,
    a_host_review_finishes,
    the_notes_are_found_and_their_export_is_read,
    a_task_goes_on_with_review_switched_off,
    the_settings_hold_and_the_set_up_can_be_taken_back,
    the_reports_tell_of_a_blocked_branch,
    notes_and_tasks_can_be_changed,
)
