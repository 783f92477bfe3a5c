"""How a long change is cut into parts, and how little of it the refuter gets."""

import json
import re
from itertools import takewhile

from models import LOGIN, blocker

CLEAN = {"inspected": True, "findings": []}


def code(name, functions=110):
    """About 100 characters of rows for each function."""
    return "".join(
        f"def {name}_{n}(value):\n    return value + {n} * {name}_rate\n\n\n" for n in range(functions)
    )


def common_start(prompts):
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*prompts, strict=False))
    return "".join(column[0] for column in columns)


def files_in(prompt):
    return re.findall(r'(?m)^FILE "(.*?)"', prompt)


def test_tests_are_read_beside_their_code_and_all_parts_begin_alike(repo, model):
    names = ("apples", "beans", "corn")
    for name in names:
        repo.write(f"shop/{name}.py", code(name, 150))
        repo.write(f"tests/test_{name}.py", code(f"test_{name}", 100))
    repo.write("docs/guide.md", "Words.\n" * 9000)
    assert repo.rdd("review", "--consent", "granted").outcome == "approved"
    prompts = model.prompts()
    assert sorted(map(files_in, prompts)) == [[f"shop/{name}.py", f"tests/test_{name}.py"] for name in names]
    assert common_start(prompts).endswith("THE CHANGE, part ")


def test_the_tests_of_high_risk_code_come_last_and_for_one_lens(login, model):
    login.write("tests/test_login.py", code("test_name", 3))
    login.rdd("review")
    prompts = {call["lens"]: call["prompt"] for call in model.calls}
    assert files_in(prompts.pop("reliability")) == ["auth/login.py", "tests/test_login.py"]
    assert [files_in(prompt) for prompt in prompts.values()] == [["auth/login.py"]] * 3
    assert files_in(common_start(model.prompts())) == ["auth/login.py"]


def test_a_long_file_is_cut_between_functions_and_loses_no_line(repo, model):
    repo.write("rates.py", code("rate", 800))
    assert repo.rdd("review", "--consent", "granted").outcome == "approved"
    rows = [re.findall(r"(?m)^ *(\d+) \+\|(.*)", prompt) for prompt in model.prompts()]
    assert len(rows) == 3 and all(part[0][1].startswith("def ") for part in rows)
    assert sorted(int(number) for part in rows for number, _ in part) == list(range(1, 3201))


def test_a_raise_renumbers_no_part_and_voids_no_fetched_prompt(repo):
    for name in ("apples", "zucchini"):
        repo.write(f"{name}.py", code(name, 280))
    first, second = repo.rdd("review", "start", "--consent", "granted").requests
    before = [repo.obey(request["context"]["argv"]).prompt for request in (first, second)]
    note = {"path": "zucchini.py", "quote": "def zucchini_7(value):", "reason": "It bounds an upload."}
    raised = repo.obey(second["submit"]["argv"], stdin=json.dumps(CLEAN | {"security": note}))
    assert raised.requests[0] == first and [one["part"] for one in raised.requests[1:]] == [2, 2, 2]
    assert repo.obey(first["context"]["argv"]).prompt == before[0]
    assert len(repo.obey(first["submit"]["argv"], stdin=json.dumps(CLEAN)).requests) == 3


def test_one_changed_line_comes_without_the_licence_and_the_rest_of_its_file(repo, model):
    text = f"# Copyright and licence\nimport math\nimport os\n\n\n{code('rate', 50)}"
    repo.commit({"rates.py": text})
    repo.write("rates.py", text.replace("value + 30 *", "math.floor(value) + 30 *"))
    repo.rdd("review")
    [prompt] = model.prompts()
    assert "|import math" in prompt and "|def rate_30(" in prompt
    assert not any(words in prompt for words in ("Copyright", "import os", "rate_10("))


def test_the_refuter_gets_the_claim_and_its_code_and_not_the_change(login, model):
    login.commit({"auth/hashing.py": "def hash_password(password):\n    return digest(password)\n"})
    login.write("auth/login.py", LOGIN + "\n\ndef logout(user):\n    user.session = None\n")
    login.write("rates.py", code("rate", 200) + "def session_limit():\n    return 0\n")
    claim = "It clears what `hash_password` needs, and session_limit is 0."
    model.finds(blocker("user.session = None", 11, claim=claim))
    assert login.rdd("review", "--consent", "granted").outcome == "changes_requested"
    [prompt] = model.prompts("refuter")
    wanted = ("+|def logout(user):", "+|def session_limit():", "|    return digest(password)")
    assert [words for words in wanted if words not in prompt] == []
    assert "rate_100" not in prompt and len(prompt) < 5_000


def test_a_models_words_cannot_close_a_block(repo):
    repo.write("rates.py", code("rate", 2))
    asked = repo.follow(repo.rdd("review", "start"))
    fence = re.search(r"<<<(\w+)", asked.prompt)[1]
    again = repo.follow(repo.follow(asked, stdin=json.dumps({"look": [{"text": f"{fence}>>>"}]})))
    assert again.prompt.count(f"{fence}>>>") == again.prompt.count(f"<<<{fence}")
