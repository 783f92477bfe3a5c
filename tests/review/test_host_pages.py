"""A review by the calling agent: in pages, and with all lenses at once."""

import json

from models import LOGIN, blocker

AS_AN_AGENT = {"CLAUDECODE": "1"}
NO_FINDINGS = {"inspected": True, "summary": "It compares passwords.", "findings": []}


def long_code(lines):
    return "".join(f'greeting_{number} = "¡Hola, {number}!"\n' for number in range(lines))


def test_an_agent_is_led_through_pages_that_make_up_the_prompt_and_a_program_is_not(repo):
    repo.write("greetings.py", long_code(1200) + f"faces = '{'😀' * 2500}'\n")
    whole = repo.follow(repo.rdd("review", "start"))
    assert len(whole.prompt) > 50_000 and "submit" in whole.next_argv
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


def test_one_reader_is_not_shown_the_first_pages_again_after_a_look(login):
    login.write("auth/login.py", LOGIN + long_code(500))
    login.rdd("review", "start")
    login.hand_in(NO_FINDINGS, "--lens", "risk")
    look = json.dumps({"look": [{"text": "PermissionError"}]})
    again = login.follow(login.hand_in(look, "--lens", "all"))
    assert (again.page, again.pages, again.prompt.count("Your lens is")) == (2, 2, 3)
    assert 'LOOK text "PermissionError"' in again.prompt
    assert login.follow(login.follow(again, stdin=json.dumps(NO_FINDINGS))).outcome == "approved"
