"""A review by the calling agent: in pages, and with all lenses at once."""

import json

from models import LOGIN, ORDINARY, blocker

AS_AN_AGENT = {"CLAUDECODE": "1"}
NO_FINDINGS = {"inspected": True, "summary": "It compares passwords.", "findings": []}


def long_code(lines):
    return "".join(f'greeting_{number} = "¡Hola, {number}!"\n' for number in range(lines))


def test_an_agent_is_led_through_pages_that_make_up_the_prompt_and_a_program_is_not(repo):
    repo.write("greetings.py", long_code(1200) + f"faces = '{'😀' * 2500}'\n")
    whole = repo.follow(repo.rdd("review", "start"))
    assert len(whole.prompt) > 45_000 and "submit" in whole.next_argv
    pages = [repo.follow(repo.rdd("review", "start", env=AS_AN_AGENT))]
    while "context" in pages[-1].next_argv:
        pages.append(repo.follow(pages[-1]))
    assert "".join(page.prompt for page in pages) == whole.prompt
    assert [page.page for page in pages] == list(range(1, whole.pages + 1))
    assert max(len(page.stdout) for page in pages) <= 24_000
    printed = repo.rdd_text("review", "context", "--page", "2")
    assert f"Page 2 of {whole.pages}" in printed.stderr and "--page 3" in printed.stderr
    assert repo.follow(repo.refusal("not_requested", "review", "context", "--page", "99")).page == 1


def test_one_reader_answers_all_lenses_from_one_prompt(login):
    started = login.rdd("review", "start")
    asked = login.choose(started, "all")
    assert started.together["submit"]["argv"] == asked.next_argv
    assert asked.prompt.count("Your lens is") == 4
    assert len(asked.prompt) <= 1.3 * len(login.follow(started).prompt)
    findings = [
        blocker("password_hash !=", severity="warning"),
        blocker("return user.session", 7, severity="warning", lens="Resilience"),
    ]
    done = login.follow(login.follow(asked, stdin=json.dumps(NO_FINDINGS | {"findings": findings})))
    assert (done.outcome, done.self_reported) == ("approved", True)
    assert [found["source"] for found in done.findings] == ["risk", "resilience"]
    assert login.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"


def test_after_a_look_a_reader_gets_only_its_answer_and_must_fetch_that(login):
    login.write("auth/login.py", LOGIN + long_code(500))
    login.rdd("review", "start")
    login.hand_in(NO_FINDINGS, "--lens", "risk")
    assert not login.rdd("review", "context", "--lens", "all", "--new").only_new  # it has read nothing yet
    looked = login.hand_in({"look": [{"path": "README.md"}]}, "--lens", "all")
    early = login.rdd("review", "submit", "--lens", "all", "--input", "-", stdin=json.dumps(NO_FINDINGS))
    assert early.code == "not_requested"
    again = login.follow(looked)
    assert again.only_new and "|# Project" in again.prompt and len(again.prompt) < 500
    assert login.follow(login.follow(again, stdin=json.dumps(NO_FINDINGS))).outcome == "approved"


def test_a_look_by_another_reviewer_spares_the_host_nothing(repo, model):
    repo.write("shapes.py", ORDINARY)
    model.script(lens={"look": [{"path": "README.md"}]})
    assert repo.rdd("review").code == "reply_unreadable"
    repo.rdd("review", "start")
    asked = repo.rdd("review", "context", "--new")
    assert not asked.only_new and "width * height" in asked.prompt


def test_after_a_raise_an_agent_gets_the_other_lenses_and_not_the_change_again(repo):
    repo.write("shapes.py", ORDINARY)
    asked = repo.follow(repo.rdd("review", "start", env=AS_AN_AGENT))
    note = {"path": "shapes.py", "quote": "return width * height", "reason": "It bounds an upload."}
    found = blocker("print(area(2, 3))", 5, "shapes.py", severity="warning", claim="It prints on import.")
    reply = json.dumps(NO_FINDINGS | {"security": note, "findings": [found]})
    raised = repo.follow(asked, stdin=reply, env=AS_AN_AGENT)
    for_a_fresh_reader = repo.obey(raised.requests[0]["context"]["argv"]).prompt
    assert "do not repeat\nshapes.py:5: It prints on import." in for_a_fresh_reader
    assert "+|    return width * height" in for_a_fresh_reader
    again = repo.follow(raised)
    assert again.prompt.count("Your lens is") == 3 and "Do not repeat" in again.prompt
    assert "width * height" not in again.prompt
    done = repo.follow(repo.follow(again, stdin=json.dumps(NO_FINDINGS)))
    assert (done.outcome, done.risk_level) == ("approved", "high")


def test_the_line_about_pages_is_a_line_of_its_own_where_both_streams_are_read_as_one(login):
    whole = login.follow(login.rdd("review", "start")).prompt
    printed = login.rdd_text("review", "context", "--page", "1")
    assert printed.stdout == whole and "\nPage 1 of 1" in printed.stdout + printed.stderr


def test_who_reported_a_blocker_refutes_it_without_its_code_again_and_a_look_leaves_none_out(login):
    asked = login.choose(login.rdd("review", "start"), "all")
    reported = login.follow(
        asked, stdin=json.dumps(NO_FINDINGS | {"findings": [blocker("password_hash !=")]})
    )
    assert "return user.session" in login.obey(reported.requests[0]["context"]["argv"]).prompt
    claims = login.follow(reported)
    assert claims.only_new and f"id: {reported.findings[0]['id']}" in claims.prompt
    assert "return user.session" not in claims.prompt
    look = json.dumps({"look": [{"path": "auth/login.py"}]})
    answer = login.follow(login.follow(claims, stdin=look, env=AS_AN_AGENT))
    assert answer.only_new and "return user.session" in answer.prompt
    verdict = {"id": reported.findings[0]["id"], "verdict": "stands", "reason": "The test is inverted."}
    done = login.follow(login.follow(answer, stdin=json.dumps({"verdicts": [verdict]})))
    assert done.outcome == "changes_requested"


def test_a_host_that_refutes_another_reviewers_blocker_gets_its_code(login, model):
    model.script(lens={"inspected": True, "findings": [blocker("password_hash !=")]}, refuter="nonsense")
    assert login.rdd("review").code == "reply_unreadable"
    login.rdd("review", "start")
    asked = login.rdd("review", "context", "--new")
    assert asked.role == "refuter" and not asked.only_new and "return user.session" in asked.prompt
