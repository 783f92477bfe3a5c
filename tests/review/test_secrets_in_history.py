"""A secret that a later commit took out is still published by a push."""

import json

import pytest

TOKEN, SECOND, THIRD = (
    f"ghp_{start}Kd93LmQz7Xw2Rt5Vb1Nc6Hy4Jf0Gs8PeUi" for start in ("a8", "b7", "c6")
)  # made up
FROM_THE_ENVIRONMENT = "import os\n\nKEY = os.environ['KEY']\n"


def gate(place, name="pre-push", **options):
    return place.rdd("review", "validate", "--gate", name, "--strict", **options)


def in_history(result):
    return [found for found in result.findings if found["rule"] == "secret-in-history"]


def history_of(place):
    return place.git("log", "--patch", "--diff-merges=first-parent", "HEAD")


def test_the_gates_name_the_commit_and_their_advice_removes_it(published):
    published.git("switch", "--quiet", "--create", "topic")
    kept = published.commit({"notes.md": "Notes.\n"})
    leaking = published.commit({"keys.py": f"KEY = '{TOKEN}'\n"}, "Add the client")
    published.commit({"keys.py": FROM_THE_ENVIRONMENT})
    published.write("notes.md", "Notes that are not committed.\n")
    assert gate(published, "pre-pr").exit_code == 1
    stopped = gate(published)
    [found] = in_history(stopped)
    assert (stopped.outcome, stopped.exit_code, found["path"]) == ("uncovered", 1, "keys.py")
    assert leaking[:7] in found["claim"] and TOKEN not in stopped.text
    assert published.choose(stopped, "reset").exit_code == 0
    assert published.git("rev-parse", "HEAD") == kept
    assert published.read("notes.md") == "Notes that are not committed.\n"
    published.git("commit", "--quiet", "--all", "--message", "Add the client")
    assert TOKEN not in history_of(published) and "os.environ" in history_of(published)
    assert published.rdd("review").outcome == "checked"
    assert published.rdd("review", "validate", "--gate", "pre-push").outcome == "covered"


def test_merges_messages_and_wide_text_count_and_what_is_published_does_not(published):
    published.commit({"old.md": f"{THIRD}\n"})
    published.git("push", "--quiet")
    published.git("switch", "--quiet", "--create", "topic")
    published.git("mv", "old.md", "moved.md")
    published.commit({"tests/keys.py": f"{TOKEN[:-1]}x\n", "wide.md": f"\n{TOKEN}\n".encode("utf-16")})
    published.git("switch", "--quiet", "main")
    published.commit({"theirs.md": "Theirs.\n"})
    published.git("push", "--quiet")
    published.git("switch", "--quiet", "topic")
    published.git("merge", "--quiet", "--no-commit", "main")
    merge = published.commit({"merged.md": f"{SECOND}\n"})
    published.git("rm", "--quiet", "moved.md", "merged.md", "wide.md", "tests/keys.py")
    published.commit(message=f"Stop using {SECOND[:-1]}y")
    stopped = gate(published)
    places = {(found["path"], found["line"]): found["claim"] for found in in_history(stopped)}
    assert places.keys() == {("wide.md", 2), ("merged.md", 1), ("tests/keys.py", 1), ("(commit message)", 1)}
    assert merge[:7] in places["merged.md", 1] and SECOND[:-1] not in stopped.text
    published.choose(stopped, "reset")
    assert published.git("status", "--short") == "D old.md"  # main's own file is not made the author's


@pytest.mark.parametrize("detached", [False, True])
def test_a_secret_in_the_first_commit_can_be_taken_back_too(folder, detached):
    folder.git("init", "--quiet")
    folder.commit({"notes.md": f"{TOKEN}\n"})
    folder.commit({"notes.md": "Notes.\n"})
    if detached:
        folder.git("switch", "--quiet", "--detach")
    assert folder.choose(gate(folder), "git").exit_code == 0
    folder.git("commit", "--quiet", "--message", "start")
    assert TOKEN not in history_of(folder) and "Notes." in history_of(folder)
    assert gate(folder).outcome == "covered"


def test_a_review_finds_it_under_uncommitted_work_and_a_dismissal_outlives_an_amend(published):
    published.commit({"notes.md": f"{TOKEN}\n"})
    assert [found["rule"] for found in published.rdd("review").findings] == ["secret"]
    published.write("notes.md", "Notes.\n")
    blocked = published.rdd("review")
    [found] = in_history(blocked)
    assert blocked.outcome == "changes_requested"
    published.rdd("review", "dismiss", found["id"], "--reason", "It is revoked.", "--relayed")
    published.git("commit", "--quiet", "--amend", "--message", "Another hash")
    published.commit()
    assert gate(published).outcome == "covered"


def test_the_search_takes_one_git_process_and_none_for_a_lone_commit(published, tmp_path):
    def searches():
        trace = tmp_path / published.git("rev-parse", "HEAD")
        gate(published, env={"GIT_TRACE2_EVENT": str(trace)})
        events = map(json.loads, trace.read_text().splitlines())
        return sum("log" in event["argv"] for event in events if event["event"] == "start")

    published.commit({"notes.md": "One.\n"})
    assert searches() == 0
    for number in range(3):
        published.commit({"notes.md": f"{number}\n"})
    assert searches() == 1
