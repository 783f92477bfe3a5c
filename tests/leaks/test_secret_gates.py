"""A gate leads with a secret, and does not call read what nobody could read. The token is made up."""

from models import ORDINARY

TOKEN_LINE = 'TOKEN = "ghp_' + 'k3J9vQ7mZ2xW8pL5nR4tY6uB1cD0eF9gH2iS"\n'


def gate(repo, *words):
    return repo.rdd("review", "validate", "--gate", "pre-commit", *words)


def test_the_gate_names_a_token_before_all_else_and_its_advice_leads_on(repo):
    repo.write("area.py", ORDINARY)
    repo.write("src/api.py", TOKEN_LINE)
    repo.git("add", "--all")
    first, second, *_ = repo.rdd_text("review", "validate", "--gate", "pre-commit").stdout.split("\n")
    assert "1 secret" in first and "src/api.py:1: This is a GitHub token" in second
    stopped = gate(repo, "--strict")
    assert repo.follow(stopped).findings[0]["id"] == stopped.findings[0]["id"]


def test_in_a_test_a_real_looking_token_blocks_and_a_typed_one_warns(repo):
    repo.write("tests/conftest.py", TOKEN_LINE + 'FAKE = "ghp_' + 'abcdefghijklmnopqrstuvwxyz0123456789"\n')
    findings = repo.rdd("review", "--reviewer", "builtin").findings
    assert [(found["line"], found["severity"]) for found in findings] == [(1, "blocker"), (2, "warning")]


def test_a_token_in_a_staged_file_of_3_mb_is_found_and_can_be_dismissed(repo):
    repo.write("notes.md", "Words and more words.\n" * 150_000 + TOKEN_LINE)
    repo.git("add", "--all")
    stopped = gate(repo, "--strict")
    assert stopped.exit_code == 1 and [found["line"] for found in stopped.findings] == [150_001]
    [found] = repo.follow(stopped).findings
    repo.rdd("review", "dismiss", found["id"], "--relayed", "--reason", "It was revoked.")
    assert gate(repo, "--strict").outcome == "covered"


def test_strict_takes_no_relayed_dismissal_of_a_token_without_a_reason(repo, model):
    for path in ("src/api.py", "notes.md"):
        repo.write(path, TOKEN_LINE)
    repo.git("add", "--all")
    ids = [found["id"] for found in repo.rdd("review").findings if found["rule"] == "secret"]
    for id in ids:
        repo.rdd("review", "dismiss", id, "--relayed", "--reason", "")
    assert gate(repo).outcome == "covered"
    stopped = gate(repo, "--strict")
    assert (stopped.exit_code, len(stopped.findings)) == (1, 2)
    assert all(any(id in choice["command"] for choice in stopped.choices) for id in ids)
    for id in ids:
        repo.rdd("review", "dismiss", id, "--relayed", "--reason", "It was revoked last year.")
    assert gate(repo, "--strict").outcome == "covered"


def test_a_pointer_to_git_lfs_is_not_its_file(repo, model):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d7a' * 16}\nsize 12\n"
    repo.write("db/seed.sql", pointer)
    repo.write("logo.png", pointer)
    result = repo.rdd("review")
    assert [found["path"] for found in result.findings if found["severity"] == "blocker"] == ["db/seed.sql"]
    assert result.unread == {"db/seed.sql": "lfs", "logo.png": "lfs"}
    assert repo.choose(result, "dismiss").outcome == "approved"


def test_the_prompt_says_that_a_large_file_was_replaced_even_by_a_comment(repo, model):
    repo.commit({"src/big.py": "check(user)\n" * 200_000})
    repo.write("src/big.py", "# Nothing.\n")
    assert repo.rdd("review").risk_level != "low"
    assert "is gone, and that was over 2 MiB" in model.prompts()[0]
