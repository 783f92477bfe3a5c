"""Only `done` closes a phase, and its evidence is about one exact content."""

DOCS = {"name": "docs", "after": ["core"], "paths": ["docs/"]}


def test_a_phase_closes_on_evidence_and_an_edit_makes_that_stale(project):
    project.begin({"verify": ["grep -q semicolon src/parser.py"]}, DOCS)
    failed = project.follow(project.refusal("phase_waiting", "task", "start", "parser", "--phase", "docs"))
    assert (failed.outcome, failed.exit_code) == ("verify_failed", 1)
    assert project.states() == {"core": "started", "docs": "waiting"}

    project.write("src/parser.py", "# semicolon\n")
    done = project.follow(failed)
    project.commit()
    assert project.states() == {"core": "done", "docs": "ready"}
    project.write("src/parser.py", "# semicolon, later\n")
    assert project.states() == {"core": "stale", "docs": "ready"}
    started = project.follow(project.follow(project.follow(done)))

    project.write("docs/parser.md", "How to parse\n")
    assert project.follow(started).finished
    assert project.states() == {"core": "done", "docs": "done"}
    project.write("server.py", "")
    assert project.states() == {"core": "stale", "docs": "stale"}
    assert project.breaches() == ["server.py"]


def test_a_write_between_two_phases_is_not_forgotten_unless_a_person_says_so(project):
    project.begin({}, DOCS)
    done = project.rdd("task", "done")
    project.write("server.py", "")
    breach = project.follow(project.follow(done))
    assert breach.outcome == "breach"
    project.choose(project.choose(breach, "--from-here"), "--relayed")
    project.follow(project.follow(breach))
    project.write("src/parser.py", "")
    assert project.breaches() == ["src/parser.py"]


def test_two_phases_in_one_worktree_each_answer_for_their_own_lane(project):
    project.begin({"paths": ["src/"]}, {"name": "tests", "paths": ["tests/"]})
    not_held = project.refusal("phase_not_held", "task", "done", "--phase", "tests")
    project.follow(not_held)
    project.write("src/parser.py", "")
    project.write("tests/test_parser.py", "")
    assert project.follow(project.rdd("task", "done", "--phase", "core")).outcome == "inconclusive"


def test_a_second_task_is_no_way_to_widen_the_first(project):
    project.begin()
    project.plan({"paths": ["server/"]}, name="server")
    assert project.follow(project.refusal("worktree_busy", "task", "start", "server")).outcome == "done"
    assert project.rdd("task", "start", "server").outcome == "started"


def test_a_result_is_not_tied_to_content_that_moved_while_the_commands_ran(project):
    project.begin(
        {"verify": ["cat ../formatted > src/parser.py; echo $$ > report.xml; echo 2 > ../formatted"]}
    )
    project.write("../formatted", "1\n")
    moved = project.refusal("changed_meanwhile", "task", "done")
    assert "src/parser.py changed" in moved.error["message"]
    assert project.follow(moved).outcome == "done"
    assert project.states() == {"core": "done"}


def test_a_task_that_is_abandoned_while_its_commands_run_is_not_closed(project):
    project.begin({"verify": ["rdd task abandon"]})
    assert project.rdd("task", "done").code == "changed_meanwhile"


def test_a_command_that_hangs_is_ended_and_its_secrets_are_not_shown(project):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    project.begin({"verify": ["cat ../token; sleep 100"], "timeout": 0.3})
    project.write("../token", f"using {token}\n")
    failed = project.rdd("task", "done")
    assert failed.failure["timed_out"] and "using" in failed.text and token not in failed.text


def test_a_repository_with_no_commit_and_odd_file_names(folder):
    folder.git("init", "--quiet")
    folder.choose(folder.rdd("task", "new", "first", "--goal", 'Say "hi"\nin two lines'), "--trust")
    for name in ("münze/größe.py", "-rf.py", "app/[id].tsx", "line\nbreak", "latin\udce9.py"):
        folder.write(name, "x\n")
    folder.commit()
    assert folder.rdd("task", "done").finished
    assert folder.rdd("task", "status").tasks[0]["state"] == "finished"


def test_work_on_the_next_phase_leads_to_starting_it(project):
    project.begin({}, {"name": "site", "after": ["core"], "paths": ["site/"]}, DOCS)
    assert "Nothing was changed" in project.rdd_text("task", "done").stdout
    project.write("docs/parser.md", "How to parse\n")
    checked = project.rdd("task", "check")
    refused = project.rdd("task", "done")
    assert (checked.exit_code, refused.code, checked.next_argv) == (0, "phase_not_held", refused.next_argv)
    started = project.follow(refused)
    assert started.phase["name"] == "docs"

    project.write("site/index.html", "")  # while `docs` is held this is a breach, with the same way out
    project.choose(project.follow(started), "site")
    done = project.follow(started)
    assert (done.outcome, done.nothing_changed) == ("done", False)
