"""What the hooks and the review ask."""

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
