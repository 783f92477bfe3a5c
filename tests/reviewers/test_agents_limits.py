"""What an agent denies or cuts is allowed for. tests/real_agents runs the real ones."""

from faults.rig import bound_by_permissions, posix_only, read_only

pytestmark = posix_only


def test_codexs_sandbox_is_named_and_the_same_command_works_outside_it(login, model):
    login.rdd("memory", "save", "An old fact.")
    sandboxed = bound_by_permissions(login)
    with read_only(login.path / ".git"), read_only(login.home):
        refusals = [
            sandboxed.rdd(*words, env={"CODEX_THREAD_ID": "1"})
            for words in (["review"], ["memory", "save", "A new fact."])
        ]
    for refused in refusals:
        assert refused.code == "io_failed" and "Codex's sandbox" in refused.error["message"]
        assert "disk" not in refused.error["message"]
    assert [login.follow(refused).outcome for refused in refusals] == ["approved", "saved"]


def test_copilot_gets_pages_that_it_does_not_cut(login):
    login.write("shapes.py", "".join(f"AREA_{number} = {number} * 99999999\n" for number in range(900)))
    first_page = login.rdd("review", "start").together["context"]["argv"]
    assert len(login.obey(first_page, env={"COPILOT_CLI": "1"}).stdout) < 20_000
    assert len(login.obey(first_page).stdout) > 20_480
