"""What a reviewer sees beyond the diff, and how it asks for more."""

import json

import pytest
from models import LOGIN, ORDINARY, blocker

NO_FINDINGS = {"inspected": True, "summary": "It computes an area.", "findings": []}
FILLER = "".join(f"def filler_{number}():\n    return {number}\n\n\n" for number in range(100))
STEPS = "".join(f"    step_{number} = {number}\n" for number in range(80))
PRICES = f"{FILLER}def net_price(order):\n    first_step = 1\n{STEPS}    return order.cents\n\n\n{FILLER}"
CALLER = "from prices import net_price\n\n\ndef invoice(order):\n    return net_price(order) // 100\n"


@pytest.fixture
def prices(repo):
    """One line changes at the end of a long function, whose caller is in another file."""
    repo.commit({"prices.py": PRICES, "billing.py": CALLER, "far.txt": "the far text, as frozen\n"})
    repo.write("prices.py", PRICES.replace("order.cents", "order.euros"))
    return repo


def test_a_lens_gets_the_whole_function_and_its_caller_and_may_quote_that(prices, model):
    broken = blocker("net_price(order) // 100", path="billing.py", replacement="net_price(order)")
    invented = blocker("net_price(order) // 7", path="billing.py")
    model.script(
        lens=NO_FINDINGS | {"findings": [broken, invented | {"claim": "Invented.", "severity": "warning"}]}
    )
    result = prices.rdd("review")
    [prompt] = model.prompts()
    assert "first_step = 1" in prompt.partition("RELATED CODE")[0] and 'UNCHANGED "billing.py"' in prompt
    assert "any real bug" in prompt and '"security"' in prompt
    assert result.outcome == "changes_requested"
    assert [(one["path"], one["line"], one["state"], one["replacement"]) for one in result.findings] == [
        ("billing.py", 5, "open", "net_price(order)"),
        ("billing.py", 5, "unanchored", None),
    ]
    assert 'FILE "billing.py" (as it is now)' in model.prompts("refuter")[0]


def test_lenses_and_their_looks_share_the_material_and_the_last_prompt_asks_for_an_answer(login, model):
    login.write(".gitignore", "ignored.txt\n")
    login.write("ignored.txt", "IGNORED_WORDS\n")
    looks = [[{"path": "ignored.txt"}, {"path": "../home/.gitconfig"}], [{"symbol": "login"}]]
    model.script(looks={"risk": looks})
    result = login.rdd("review")
    assert (result.outcome, result.model_runs) == ("approved", 6)
    [shared] = {prompt.partition("Your lens")[0] for prompt in model.prompts()}
    assert "password_hash != " in shared and '{"look":' in shared
    first, second, last = (call["prompt"] for call in model.calls if call["lens"] == "risk")
    assert last.startswith(second.partition("Now answer")[0])
    assert ["must now answer" in prompt for prompt in (first, second, last)] == [False, False, True]
    assert "defines login" in last and "IGNORED_WORDS" not in last and "defaultBranch" not in last
    assert '"security"' not in first


def test_a_reviewer_that_only_ever_looks_gives_no_verdict(prices, model):
    prices.rdd("config", "set", "max_looks", "1")
    model.script(lens={"look": [{"path": "far.txt"}]})
    refused = prices.rdd("review")
    assert (refused.code, refused.model_runs) == ("reply_unreadable", 3)
    model.script()
    resumed = prices.follow(refused)
    assert (resumed.outcome, resumed.model_runs) == ("approved", 1)
    assert "the far text" in model.prompts()[-1]


def test_the_refuter_and_the_validator_may_look(login, model):
    login.write("auth/login.py", LOGIN + "BUG\n")
    model.script(looks={"refuter": [[{"text": "PermissionError"}]], "validator": [[{"symbol": "login"}]]})
    assert login.rdd("review").model_runs == 6
    login.write("auth/login.py", LOGIN + "mended()\n")
    corrected = login.rdd("review")
    assert (corrected.outcome, corrected.model_runs) == ("approved", 2)
    assert 'LOOK text "PermissionError"' in model.prompts("refuter")[1]
    assert 'LOOK symbol "login"' in model.prompts("validator")[1]


def test_a_hosts_look_is_answered_from_the_frozen_tree(prices):
    asked = prices.follow(prices.rdd("review", "start"))
    assert "read and search the repository yourself" in asked.prompt and "the far text" not in asked.prompt
    prices.commit({"far.txt": "LATER_TEXT\n"})
    looked = prices.follow(asked, stdin=json.dumps({"look": [{"path": "far.txt"}]}))
    again = prices.follow(looked)
    assert "the far text, as frozen" in again.prompt and "LATER_TEXT" not in again.prompt
    assert prices.follow(prices.follow(again, stdin=json.dumps(NO_FINDINGS))).outcome == "approved"


@pytest.mark.parametrize("size", [8_000, 16_000])
def test_no_prompt_is_longer_than_prompt_size(repo, model, size):
    repo.rdd("config", "set", "prompt_size", size)
    repo.commit({"AGENTS.md": "A rule.\n" * 2000, "prices.py": PRICES, "billing.py": CALLER * 50})
    repo.write("prices.py", PRICES + f"BUG = net_price('{'x ' * 2000}')\n")
    everything = [[{"text": "e"}], [{"path": "prices.py"}]]
    readers = ("risk", "reliability", "resilience", "readability", "refuter")
    model.script(looks=dict.fromkeys(readers, everything) if size > 8_000 else {})
    repo.rdd("review", "--intent", "Many words. " * 2000, "--consent", "granted")
    assert model.prompts() and max(len(call["prompt"]) for call in model.calls) <= size - 200


def test_reviewers_are_told_the_intent_the_notes_and_earlier_dismissals(published, model):
    published.write("auth/login.py", LOGIN + "BUG\n")
    [found] = published.rdd("review").findings
    published.rdd("review", "dismiss", found["id"], "--relayed", "--reason", "It is set at build time.")
    published.rdd("memory", "save", "Sessions last a day.", "--file", "auth/login.py")
    published.rdd("config", "set", "language", "Spanish")
    published.commit({"auth/login.py": LOGIN + "BUG\nlogin(*given)\n"}, "Log in at once\n\nIt saves a step.")
    (published.home / "why.txt").write_text("Fewer clicks, señor\r\n", encoding="utf-16")
    published.rdd("review", "--intent-file", published.home / "why.txt")
    told = (
        "Fewer clicks, señor\n",
        "It saves a step.",
        "Sessions last a day.",
        "a claim to check",
        "in Spanish",
    )
    assert [words for words in told if words not in model.prompts()[-1]] == []
    assert "auth/login.py:8: It is set at build time." in model.prompts()[-1]


def test_a_changed_secret_gets_another_mark_and_no_replacement(repo, model):
    repo.commit({"shapes.py": f'{ORDINARY}password = "Zq8rT2vLm4Xw"\n'})
    repo.write("shapes.py", f'{ORDINARY}password = "Hn3kB7pYc9Ds"\n')
    found = blocker('password = "[REDACTED-2]"', 6, "shapes.py", replacement='password = "[REDACTED-1]"')
    model.script(lens=NO_FINDINGS | {"findings": [found]})
    result = repo.rdd("review")
    prompt = model.prompts()[0]
    assert '-|password = "[REDACTED-1]"' in prompt and '+|password = "[REDACTED-2]"' in prompt
    [admitted] = [one for one in result.findings if one["claim"] == found["claim"]]
    assert (admitted["state"], admitted["line"], admitted["replacement"]) == ("open", 6, None)


def test_a_file_that_is_only_named_like_a_lock_file_is_shown(login, model):
    login.write("yarn.lock", "import os\nos.system(command)\n")
    login.rdd("review")
    assert "+|os.system(command)" in model.prompts()[0]


def test_the_smallest_prompt_holds_a_full_part_and_every_instruction(repo):
    repo.rdd("config", "set", "prompt_size", "8000")
    repo.rdd("config", "set", "language", "Brazilian Portuguese")
    repo.write("shapes.py", ORDINARY * 40 + f"print('{'x ' * 3000}')\n")
    requests = repo.rdd("review", "start", "--intent", "Areas.", "--consent", "granted").requests
    assert len(requests) > 2
    assert all(len(repo.obey(one["context"]["argv"]).prompt) <= 8_000 for one in requests[:2] + requests[-2:])


def test_a_base_that_merged_two_branches_is_still_read_in_a_later_process(published):
    published.git("switch", "--quiet", "--create", "topic")
    for branch in ("topic", "main"):
        published.git("switch", "--quiet", branch)
        published.commit({f"{branch}.py": f"def {branch}_edge():\n    return 1\n"}, f"Published on {branch}")
        published.git("push", "--quiet", "--set-upstream", "origin", branch)
    published.git("switch", "--quiet", "topic")
    published.git("merge", "--quiet", "--no-edit", "main")
    published.commit({"shapes.py": "print(topic_edge() + main_edge())\n"}, "Add the edges")
    asked = published.follow(published.rdd("review", "start"))
    assert [file["path"] for file in asked.files] == ["shapes.py"]  # no commit has both of the others
    assert all(words in asked.prompt for words in ("def topic_edge", "def main_edge", "Add the edges"))
    assert "Published on" not in asked.prompt
