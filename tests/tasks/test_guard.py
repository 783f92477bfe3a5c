"""What the hooks and the review ask."""

import json

from rdd.git.repo import find
from rdd.tasks import guard, is_active


def denial(place, path):
    return guard.denial(find(str(place.path)), [str(place.path / path)])


def test_a_write_outside_the_lane_or_into_anothers_is_denied(project):
    project.commit({".gitignore": "build/\n"})
    other = project.worktree("other")
    project.git("worktree", "add", "--quiet", "inner")
    assert denial(project, "src/server.py") is None
    project.begin()
    (project.path / "tests/link").symlink_to("../README.md")
    for allowed in (
        "src/parser.py",
        "tests/a/b.py",
        "build/x",
        "../notes",
        ".rdd/tasks/parser.toml",
        "inner/x",
    ):
        assert denial(project, allowed) is None
    for denied in (
        "src/server.py",
        "tests/../README.md",
        "tests/link",
        ".rdd/policy.toml",
        ".git/info/exclude",
    ):
        assert "outside phase core of task parser" in denial(project, denied)
    assert denial(project, ".git/rdd/tasks.sqlite")
    assert str(project.path) in denial(other, "tests/test_new.py")
    assert denial(other, "src/server.py") is None
    assert denial(other, project.path / "src/server.py")

    repo = find(str(project.path))
    assert "Parse semicolons too" in guard.session_note(repo)
    project.rdd("task", "abandon")
    assert not is_active(repo) and not guard.session_note(repo) and not denial(project, "src/server.py")


def test_the_goal_applies_until_other_work_follows(project):
    repo, other = find(str(project.path)), find(str(project.worktree("other").path))
    project.begin()
    project.write(".rdd/tasks/parser.toml", 'goal = "Anything goes"\n')
    project.write("src/parser.py", "")
    expected = "Goal: Parse semicolons too\nNot a goal: No network code"
    assert (guard.brief(repo), guard.brief(other)) == (expected, None)
    project.rdd("task", "done")
    project.write("src/parser.py", "# corrected after a review\n")
    assert (guard.brief(other), guard.brief(repo)) == (None, expected)
    project.rdd("task", "done")
    project.commit()
    assert guard.brief(repo) == expected and is_active(repo)
    project.write("src/parser.py", "# next week's work\n")
    assert guard.brief(repo) is None and not is_active(repo)


def test_a_damaged_record_stops_no_hook(project):
    project.begin()
    project.write(".git/rdd/tasks.sqlite", "overwritten" * 100)
    repo = find(str(project.path))
    assert (denial(project, "server.py"), guard.brief(repo)) == (None, None)
    assert "cannot be read" in guard.session_note(repo)


def test_the_lenses_get_the_frozen_goal_and_no_other_review_hears_of_a_task(project, model):
    def review_of(line):
        seen = len(model.calls)
        project.write("src/parser.py", project.parser + line)
        reviewed = project.rdd("review")
        assert reviewed.outcome == "approved" and "rdd task" not in reviewed.text
        (call,) = model.calls[seen:]
        return call["prompt"]

    assert "non-goals" not in review_of("BEFORE = 1\n")
    project.commit()
    project.plan()
    project.commit()
    project.rdd("task", "start", "parser", "--trust")
    project.write(
        ".rdd/tasks/parser.toml", project.read(".rdd/tasks/parser.toml").replace("No network", "No")
    )
    project.commit()
    prompt = review_of("DURING = 1\n")
    assert "Goal: Parse semicolons too" in prompt and "Not a goal: No network code" in prompt
    project.rdd("task", "done")
    assert "Not a goal: No network code" in review_of("JUST_AFTER = 1\n")
    project.commit()
    assert "semicolons" not in review_of("UNRELATED = 1\n")


def test_the_pre_tool_hook_denies_with_a_way_out_that_works(project):
    project.begin()
    call = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "src/server.py"}})
    denied = project.rdd_text("hook", "pre-tool", "--agent", "claude", stdin=call).text
    assert "deny" in denied and "outside phase core" in denied
    project.plan({"paths": ["src/"]})
    project.choose(project.obey(denied.split("`")[1]), "--relayed")
    assert project.rdd_text("hook", "pre-tool", "--agent", "claude", stdin=call).text == ""
