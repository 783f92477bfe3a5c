import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from models import ORDINARY

GUARDED = "def delete(request):\n    require_admin(request.user)\n    return erase(request.id)\n"
OPEN = GUARDED.replace("    require_admin(request.user)\n", "")
CLEAN = json.dumps({"inspected": True, "summary": "Read it all.", "findings": []})


@pytest.fixture
def risky(repo):
    repo.commit({"views.py": GUARDED, "api.py": GUARDED + "# api\n"})
    repo.write("views.py", OPEN)
    return repo


def stop(place, *flags, env=None, **payload):
    result = place.rdd_text(
        "hook", "stop", *flags, stdin=json.dumps({"cwd": str(place.path), **payload}), env=env
    )
    assert (result.exit_code, result.stderr) == (0, "")
    return json.loads(result.stdout or "null")


def test_one_nudge_names_commands_that_lead_to_approval(risky):
    nudge = stop(risky)
    assert nudge["decision"] == "block"
    assert "- views.py" in nudge["reason"]
    [hosted] = re.findall(r": (rdd review.*)", nudge["reason"])
    assert risky.rdd("review").outcome == "checked"
    assert stop(risky) is None
    for lens in risky.obey(hosted).selected_lenses:
        risky.hand_in(CLEAN, "--lens", lens)
    assert risky.rdd("review", "finalize").outcome == "approved"
    assert stop(risky, stop_hook_active=True) is None
    risky.commit({"views.py": GUARDED.replace("erase", "purge")})
    risky.write("views.py", OPEN.replace("erase", "purge"))
    assert stop(risky), "the like of an approved change is news again"


def test_the_same_evidence_is_never_said_twice_but_new_evidence_is(risky):
    with ThreadPoolExecutor(4) as pool:
        assert len([said for said in pool.map(lambda _: stop(risky), range(4)) if said]) == 1
    risky.write("views.py", "import os\n\n\n" + OPEN)
    assert stop(risky) is None
    risky.git("stash")
    assert stop(risky) is None
    risky.git("stash", "pop")
    risky.write("api.py", OPEN + "# api\n")
    reason = stop(risky)["reason"]
    assert "api.py" in reason
    assert "views.py" not in reason


def test_it_never_loops_and_keeps_its_one_nudge_for_a_real_stop(risky):
    assert stop(risky, stop_hook_active=True) is None
    assert stop(risky, env={"RDD_INSIDE_REVIEWER": "1"}) is None
    assert stop(risky, "--agent", "cursor", status="aborted", loop_count=0) is None
    assert stop(risky, "--agent", "cursor", status="completed", loop_count=1) is None
    assert (
        "views.py" in stop(risky, "--agent", "cursor", status="completed", loop_count=0)["followup_message"]
    )


def test_prose_is_left_alone_and_ordinary_work_is_named_once_until_it_turns_risky(risky):
    risky.write("views.py", GUARDED)
    risky.write("NOTES.md", "Some words.\n")
    assert stop(risky) is None
    risky.write("views.py", GUARDED.replace("erase", "purge"))
    reason = stop(risky)["reason"]
    assert "medium-risk" in reason and "views.py" in reason and "NOTES.md" not in reason
    risky.write("views.py", GUARDED.replace("erase", "wipe"))
    assert stop(risky) is None
    risky.write("views.py", OPEN)
    assert "is high risk" in stop(risky)["reason"]


def test_where_the_user_named_builtin_checked_is_enough_below_high_risk(risky):
    risky.rdd("config", "set", "reviewer", "builtin")
    risky.write("views.py", GUARDED.replace("erase", "purge"))
    [usual] = re.findall(r": (rdd review.*)", stop(risky)["reason"])
    risky.write("shapes.py", ORDINARY)
    assert risky.obey(usual).outcome == "checked"
    assert stop(risky) is None
    risky.write("views.py", OPEN)
    usual, hosted = re.findall(r": (rdd review.*)", stop(risky)["reason"])
    assert (risky.obey(usual).outcome, risky.obey(hosted).outcome) == ("checked", "awaiting_results")


def begin(place, session_id, source="startup"):
    payload = {"cwd": str(place.path), "session_id": session_id, "source": source}
    assert place.rdd("hook", "session-start", stdin=json.dumps(payload)).failure is None


def test_a_session_is_told_only_of_files_that_changed_since_it_began(risky):
    begin(risky, "../one")
    assert stop(risky, session_id="../one") is None
    risky.git("stash")
    risky.git("stash", "pop")
    risky.write("NOTES.md", "Some words.\n")
    assert stop(risky, session_id="../one") is None
    risky.write("shapes.py", ORDINARY)
    for source in ("startup", "compact", "resume"):
        begin(risky, "../one", source)
    reason = stop(risky, session_id="../one")["reason"]
    assert "shapes.py" in reason and "views.py" not in reason and "high risk" not in reason
    risky.write("views.py", OPEN + "print(1)\n")
    assert "views.py" in stop(risky, session_id="../one")["reason"]


def test_work_that_a_session_committed_is_its_own_and_what_it_found_is_not(risky):
    risky.git("switch", "--create", "topic")
    begin(risky, "one")
    risky.commit({"shapes.py": ORDINARY})
    reason = stop(risky, session_id="one")["reason"]
    assert "shapes.py" in reason and "views.py" not in reason


@pytest.mark.parametrize("session_id", ["never-begun", "resumed", "damaged", ""])
def test_with_no_start_on_record_all_work_counts(risky, session_id):
    begin(risky, "damaged")
    for record in (risky.path / ".git/rdd/hook/sessions").iterdir():
        record.write_text("[")
    begin(risky, "another")
    begin(risky, "resumed", "resume")
    begin(risky, "")
    assert stop(risky, session_id="another") is None
    assert "views.py" in stop(risky, session_id=session_id)["reason"]


def test_with_review_off_it_is_silent(risky):
    risky.rdd("review", "mode", "disable")
    begin(risky, "one")
    assert stop(risky) is None
    assert not (risky.path / ".git/rdd").exists()
    risky.rdd("review", "mode", "enable")
    assert stop(risky)


def test_damage_to_its_own_records_heals(risky):
    risky.write(".git/rdd/hook/said.sqlite", "junk" * 500)
    risky.write(".git/rdd/hook/last-judged", b"\xff")
    assert [bool(stop(risky)) for _ in range(3)] == [False, True, False]


def test_with_nothing_to_say_the_hooks_import_nothing_heavy(risky):
    def imported(event, stdin):
        result = risky.rdd_text("hook", event, stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"})
        return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}

    heavy = {"msgspec", "argparse", "typing", "pathlib", "sqlite3", "hashlib"}
    write = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "a.py"}})
    assert "msgspec" in imported("stop", "{}")
    started_with = risky.run("python", "-X", "importtime", "-c", "pass").stderr.split()
    heavy -= {*started_with}
    assert not (imported("stop", "{}") | imported("pre-tool", write)) & heavy
    begin(risky, "one")
    assert not imported("stop", '{"session_id": "one"}') & heavy
