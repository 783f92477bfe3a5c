"""The reasons for a plan outlive a context window."""

import json


def session_start(place):
    return place.run("rdd", "hook", "session-start", stdin=json.dumps({"cwd": str(place.path)})).stdout


def test_a_note_reaches_whoever_resumes_the_task(project):
    project.plan()
    unstarted = project.refusal("phase_not_held", "task", "note", "Too early", "--task", "parser")
    project.choose(project.follow(unstarted), "--trust")
    project.rdd("task", "note", "Split, not regex: it is faster.\x1b[2J", "--task", "parser")
    assert project.rdd("task", "note", " ").code == "note_invalid"
    other = project.worktree("other")
    other.rdd("task", "note", "-", stdin="\ufeffNext: quotes.\r\nThe staging password = 'hunter22'\r\n")

    [task] = other.rdd("task", "status").tasks
    assert [(note["text"][:13], note["phases"]) for note in task["notes"]] == [
        ("Split, not re", ["core"]),
        ("Next: quotes.", []),
    ]
    for text in (project.rdd_text("task", "status").stdout, session_start(project)):
        assert (
            text.index("it is faster") < text.index("Next: quotes.") and task["notes"][0]["at"][:10] in text
        )
        assert "hunter22" not in text and "\x1b" not in text


def test_a_session_gets_the_latest_notes_and_hears_of_the_rest(project):
    project.begin(
        {"verify": ["rdd task note 'From within the commands'"]}, {"name": "docs", "paths": ["docs/"]}
    )
    for name in ("First", "Second"):
        project.rdd("task", "note", name + " x" * 900)
    assert project.rdd("task", "done").outcome == "done"
    told = session_start(project)
    assert "The latest 2 of its 3 notes" in told and "From within" in told and "First" not in told
