"""A secret that is planted in any format gets out by no route. Every value here is made up."""

import json
import random
import shlex
import sys

import pytest
from leaks.planted import ANYWHERE, CONFIGURATION, chosen, generated, pieces
from models import LOGIN, LOGIN_BEFORE, blocker

STORIES = range(4)  # together they use each place once
FORMATS = ("text", "markdown", "html", "sarif", "patch")


def assert_hidden(secrets, **texts):
    for route, text in texts.items():
        lines = "\n".join(dict.fromkeys(text.split("\n")))  # prompts repeat most of theirs
        for secret in secrets:
            for piece in filter(lines.__contains__, pieces(secret)):
                line = next(line for line in lines.split("\n") if piece in line)
                pytest.fail(f"{secret} got out by {route}: {line[:3000]}")


def all_reports(repo):
    words = [("show", "--format", format) for format in FORMATS]
    words += [("show", "--json"), ("show", "--branch", "--format", "html"), ("show", "--branch", "--json")]
    words += [("status",), ("assess", "--json"), ("log", "--json"), ("validate", "--gate", "post-apply")]
    return "\n".join(repo.rdd_text("review", *one).text for one in words)


@pytest.mark.parametrize("story", STORIES)
def test_no_route_carries_a_planted_secret(published, model, story):
    repo, rolls = published, random.Random(story)
    places = [(*place, rolls.choice([chosen, chosen, generated])) for place in CONFIGURATION]
    places = [*places, *((*place, generated) for place in ANYWHERE)][story :: len(STORIES)]
    files = {
        f"{role}/{number}/{path}": (text, make(rolls))
        for number, (path, text, make) in enumerate(places)
        for role in ("stays", "edited", "deleted", "renamed")
    }
    secrets = [secret for _, secret in files.values()]
    repeated = " ".join(secrets)
    check = f"print(open('said.out').read()); print(open({next(iter(files))!r}).read()); exit(1)"
    policy = f"[[check]]\nname = 'tests'\nrun = {json.dumps(shlex.join([sys.executable, '-c', check]))}\n"
    contents = {path: text.replace("§", secret) for path, (text, secret) in files.items()}
    repo.commit(contents | {".rdd/policy.toml": policy, "src/uses.py": f"login({secrets[0]!r})\n"})
    repo.git("push", "--quiet")

    repo.git("switch", "--quiet", "--create", "topic")
    for path, (text, _) in files.items():
        if path.startswith("edited"):
            secrets.append(generated(rolls))
            repo.write(path, text.replace("§", secrets[-1]))
        elif path.startswith("deleted"):
            (repo.path / path).unlink()
        elif path.startswith("renamed"):
            (repo.path / path).rename(repo.path / f"{path.replace('/', '_')}.py")
    repo.commit({"auth/login.py": f"{LOGIN}connect({secrets[0]!r})\n"}, f"Use {secrets[1]}")
    repo.write("said.out", repeated)
    note = repo.rdd("memory", "save", f"It was {secrets[2]}", "--file", "auth/login.py")
    assert note.exit_code == 0, note

    looks = [{"path": path} for path in files if path.startswith("stays")]
    looks += [{"symbol": "login"}, {"text": "connect"}, {"text": "ass"}]
    halves = [repeated[: len(repeated) // 2].rpartition(" ")[0], " ".join(secrets[len(files) // 2 - 1 :])]
    finding = blocker(f"connect({secrets[0]!r})", 8, claim=halves[0], fix=halves[1], replacement="connect()")
    verdicts = {"looks": {"risk": [looks], "refuter": [looks]}}
    model.script(risk={"inspected": True, "summary": repeated, "findings": [finding]}, **verdicts)
    result = repo.rdd("review", "--trust", "--consent", "granted", "--intent", f"Rotate {repeated}")

    prompts = "\n".join(call["prompt"] for call in model.calls)
    assert [found["state"] for found in result.findings if found["source"] == "risk"] == ["open"]
    assert [check["status"] for check in result.checks] == ["failed"]
    for route in ("WHAT YOU ASKED TO SEE", "RELATED CODE", "Rotate [RED", "Commit: Use [RED", "It was [RED"):
        assert route in prompts
    assert model.prompts("refuter") and "tests: failed" in prompts
    assert_hidden(secrets, prompts=prompts, reply=result.text, reports=all_reports(repo))


def test_a_host_that_read_the_files_itself_can_quote_them_and_leaks_nothing(repo):
    repo.commit({".gitignore": ".env\n", "config.yml": "db:\n  password: swordfish\n"})
    repo.commit({"auth/login.py": LOGIN_BEFORE})
    repo.write(".env", "MAPS=Kettle&Comet77\n")
    repo.write("auth/login.py", LOGIN)
    repo.rdd("review", "start")
    repo.rdd("review", "context", "--lens", "all")
    claim = "With Kettle&Comet77 or Ember_Walnut_9 or Violin_7_Horse, anyone is admin."
    findings = [
        blocker("password: swordfish", 2, "config.yml", severity="warning", claim=claim),
        blocker("password: swordfish, or so", 2, "config.yml", severity="warning"),
    ]
    reply = json.dumps({"inspected": True, "summary": "Read it.", "findings": findings})
    env = {"DB_PASSWORD": "Ember_Walnut_9", "DATABASE_URL": "postgres://me:Violin_7_Horse@db"}
    repo.rdd("review", "submit", "--lens", "all", "--input", "-", stdin=reply, env=env)
    result = repo.rdd("review", "finalize")
    assert (result.findings[0]["state"], result.findings[0]["quote"]) == ("open", "password: [REDACTED]")
    assert "anyone is admin" in result.findings[0]["claim"]
    secrets = ["swordfish", "Kettle&Comet77", "Ember_Walnut_9", "Violin_7_Horse"]
    assert_hidden(secrets, reports=result.text + all_reports(repo))


def test_a_search_cannot_test_a_guess_at_a_value_that_is_hidden_elsewhere(login, model):
    login.commit({"app.properties": "db.password=Blue_Horse_42\n", "src/db.py": "use('Blue_Horse_42')\n"})
    login.write("auth/login.py", LOGIN_BEFORE)
    model.script(looks={"risk": [[{"text": "Blue_Ho"}, {"symbol": "Blue_Horse_42"}]]})
    login.rdd("review")
    prompts = "".join(model.prompts())
    assert 'LOOK text "Blue_Ho"\nNothing matches' in prompts and "Horse_42" not in prompts


def test_a_name_in_the_evidence_of_risk_is_no_part_of_a_secret(repo, model):
    repo.commit({"app.yml": "a: 1\n", ".env": "A=1\n"})
    repo.write("app.yml", "a: 1\npwd: adminLoginToken\n")
    repo.write(".env", "A=decrypt-sessionCookie!\n")
    text = repo.rdd("review").text + "".join(model.prompts()) + all_reports(repo)
    assert_hidden(["adminLoginToken", "sessionCookie"], all=text)


def test_of_a_notebooks_output_only_the_token_is_kept(repo, model):
    token = "ghp_" + "k3J9vQ7mZ2xW8pL5nR4tY6uB1cD0eF9gH2iS"
    output = {"output_type": "stream", "text": [f"A. Person earns 51000, and has {token}"]}
    cell = {"cell_type": "code", "source": ["print(row)"], "outputs": [output]}
    repo.write("study.ipynb", json.dumps({"cells": [cell]}))
    assert repo.rdd("review").outcome == "changes_requested"
    assert model.prompts() and "51000" not in "".join(model.prompts())


def test_a_very_long_line_is_not_cut_inside_a_secret(repo, model):
    repo.commit({"app.properties": "db.password=Blue_Horse_42\n"})
    repo.write("src/packed.js", "f(" + "1," * 995 + '"Blue_Horse_42");\n')
    repo.rdd("review")
    assert "[REDACTED-1]" in model.prompts()[0] and "Blue_" not in model.prompts()[0]


def test_a_path_that_looks_generated_still_places_its_finding(repo, model):
    path = "auth/3f9a1c2b4d5e6f70a1/login.conf"
    repo.write(path, "allow BUG\n")
    repo.rdd("review")
    assert [found["path"] for found in repo.rdd("review", "show").findings] == [path]
