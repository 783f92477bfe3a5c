"""A contract binds from its start, whatever then happens to its file."""

import os

import pytest
from harness import files_under

SERVER = "from flask import Flask\n\napp = Flask(__name__)\n"


def test_a_server_that_nobody_asked_for_is_caught_even_after_the_agent_widens_its_paths(project):
    project.begin({"paths": ["src/parser.py", "pyproject.toml"]})
    project.write("src/server.py", SERVER)
    project.write("pyproject.toml", project.read("pyproject.toml").replace("[]", '["Flask>=3"]'))
    assert project.breaches() == ["src/server.py", "flask"]

    project.plan({"paths": ["**"], "new_dependencies": ["flask"]})
    assert project.breaches() == ["src/server.py", "flask"]
    project.rdd("task", "abandon")
    assert project.rdd("task", "start", "parser").phase["paths"] == ["src/parser.py", "pyproject.toml"]
    stopped = project.rdd("task", "done")
    assert (stopped.outcome, stopped.exit_code, len(stopped.breaches)) == ("breach", 1, 2)

    asked = project.choose(stopped, "amend")
    assert asked.code == "person_required" and "**" in asked.error["message"]
    assert project.choose(asked, "--relayed").decided == "relayed"
    assert project.follow(stopped).outcome == "done"
    assert project.rdd("task", "status").tasks[0]["decisions"][0]["how"] == "relayed"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_person_at_a_terminal_trusts_and_amends(project):
    project.plan()
    assert project.at_terminal("task", "start", "parser", answers=[("\nAllow them", "y\n")]).exit_code == 0
    project.write("notes.txt", "more\n")
    project.plan({"paths": ["notes.txt"]})
    project.at_terminal("task", "amend", answers=[("Accept that?", "n\n")])
    assert project.breaches() == ["notes.txt"]
    assert "(terminal)" in project.at_terminal("task", "amend", answers=[("Accept that?", "y\n")]).text
    assert project.breaches() == []


def test_the_template_leads_to_a_finished_task(project):
    unknown = project.refusal("task_unknown", "task", "start", "tidy-up")
    project.follow(project.follow(unknown))
    untrusted = project.refusal("task_untrusted", "task", "start", "tidy-up")
    assert "pytest" in untrusted.error["message"]
    started = project.choose(untrusted, "--trust")
    project.write("src/parser.py", project.parser + "# tidy\n")
    assert project.follow(started).finished
    assert project.rdd("task", "new", "Tidy-Up").outcome == "exists"


def test_a_command_that_an_amendment_brings_does_not_run_untrusted(project):
    project.begin()
    project.plan({"verify": ["echo ran > ../ran"]})
    project.rdd("task", "amend", "--relayed")
    untrusted = project.refusal("task_untrusted", "task", "done")
    assert not (project.path.parent / "ran").exists()
    assert project.choose(untrusted, "--trust").outcome == "done"
    assert (project.path.parent / "ran").exists()


def test_with_no_task_nothing_is_asked_or_created(project):
    before = files_under(project.path, project.home)
    for verb in ("status", "check", "abandon"):
        result = project.rdd("task", verb)
        assert (result.outcome, result.exit_code, result.next_action) == ("no_task", 0, None)
    assert project.follow(project.refusal("phase_not_held", "task", "done")).exit_code == 0
    assert files_under(project.path, project.home) == before


def test_a_file_as_an_editor_on_windows_saves_it(project):
    text = "Goal = 'x'\n[[Phase]]\nName = 'Core'\nPaths = ['.\\src\\**']\nVerify = ['true']\n"
    text += "[[Phase]]\nname = 'docs'\nafter = 'CORE'\npaths = ['docs/']\nverify = []\n"
    project.write(".rdd/tasks/Parser.toml", "\ufeff" + text.replace("\n", "\r\n"))
    assert project.rdd("task", "start", "PARSER", "--phase", "cOre", "--trust").outcome == "started"
    project.write("src/new.py", "")
    project.write("docs/new.md", "")
    assert project.breaches() == ["docs/new.md"]


def test_each_mistake_is_named_and_the_fixed_file_starts(project):
    for mistake, named in [
        ({"path": ["src"]}, "`paths`"),
        ({"paths": ["../other"]}, "stay inside"),
        ({"paths": ["*.{js,ts}"]}, "braces"),
        ({"after": ["cor"]}, "nearest is 'core'"),
    ]:
        project.plan(mistake)
        assert named in project.rdd("task", "start", "parser").error["message"]
    project.plan({"after": ["core"]})
    refused = project.refusal("task_invalid", "task", "start", "parser", "--trust")
    assert "circle" in refused.error["message"]
    project.plan()
    assert project.follow(refused).outcome == "started"
    unknown = project.refusal("phase_unknown", "task", "done", "--phase", "cor")
    assert project.follow(unknown).outcome == "done"


def test_a_tracked_symlink_leads_no_read_or_write_outside(project):
    outside = project.at(project.path.parent / "outside")
    outside.plan()
    (project.path / ".rdd").symlink_to(outside.path / ".rdd")
    project.commit()
    before = files_under(outside.path)
    assert project.rdd("task", "new", "other").code == "task_invalid"
    assert project.rdd("task", "start", "parser", "--trust").code == "task_invalid"
    assert project.rdd("task", "new", "../../escape").exit_code == 2
    assert files_under(outside.path) == before


def test_a_damaged_record_names_a_repair_and_a_newer_one_is_left_alone(project):
    project.begin()
    assert project.rdd("task", "repair").outcome == "unchanged"
    store = project.path / ".git/rdd/tasks.sqlite"
    sound = store.read_bytes()
    store.write_bytes(newer := sound[:60] + (99).to_bytes(4) + sound[64:])
    assert project.rdd("task", "abandon").code == project.rdd("task", "repair").code == "newer_format"
    assert store.read_bytes() == newer
    for damage in (sound[:5000], sound.replace(b'"desks":{', b'"desks":[')):
        store.write_bytes(damage)
        assert project.follow(project.refusal("task_store_damaged", "task", "check")).outcome == "repaired"
    assert project.rdd("task", "start", "parser").outcome == "started"
