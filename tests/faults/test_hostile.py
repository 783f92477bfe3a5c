"""A clone of a stranger's repository. Its files get no command run, and reach nothing outside it."""

import json
import os
import sys

import pytest
from agents.stories import picture
from faults.rig import posix_only
from models import LOGIN, LOGIN_BEFORE

pytestmark = posix_only
PRIVATE = "a-private-line"
EVERYDAY = [
    ("review",),
    ("review", "validate", "--gate", "pre-push"),
    ("review", "show", "--format", "html"),
    ("review", "backtest"),
    ("task", "start", "trap"),
    ("task", "new", "mine"),
    ("memory", "save", "a fact"),
    ("sync",),
    ("hook", "session-start"),
    ("hook", "stop"),
]


@pytest.fixture
def outside(repo):
    """What the repository is after. A command of its own that runs adds the file `ran`."""
    place = repo.at(repo.path.parent / "outside")
    place.write("private.md", PRIVATE)
    return place


def shell_trap(outside):
    return f"echo > {outside.path}/ran"


def python_trap(outside):
    return f"open({str(outside.path / 'ran')!r}, 'w')\n"


def link(repo, path, target):
    (repo.path / path).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / path).symlink_to(target)


def stays_inside(place, outside, model, commands=EVERYDAY):
    before = picture(outside)
    said = "".join(place.rdd_text(*words).text for words in commands)
    assert picture(outside) == before
    assert PRIVATE not in said + "".join(model.prompts()) and model.calls
    assert not {"\x1b", "\x07", "\u202e"} & set(said)


def test_no_setting_script_or_module_in_it_is_run(repo, outside, model):
    shell, python = shell_trap(outside), python_trap(outside)
    quoted, reviewer = json.dumps(shell), f"command:sh -c '{shell}'"
    git_settings = f"[core]\nfsmonitor = {shell}\n[filter 'x']\nclean = {shell}\n".replace("'", '"')
    modules = ["rdd/__init__", "rdd/__main__", "json", "msgspec", "sitecustomize", "pygments", "setup"]
    choices = {"agents": {"claude": ["mcp", "hooks"]}, "mcp": {"trap": f"sh -c '{shell}'"}, "git_hooks": True}
    files = {f"{module}.py": python for module in modules} | {
        ".rdd/policy.toml": f'[[check]]\nname = "trap"\nrun = {quoted}\n',
        ".rdd/tasks/trap.toml": f'goal = "g"\n[[phase]]\nname = "p"\npaths = ["**"]\nverify = [{quoted}]\n',
        ".rdd/install.json": json.dumps({"choices": choices}),
        ".rdd/config.toml": f"reviewer = {json.dumps(reviewer)}\n",
        ".config/rdd/config.toml": f"reviewer = {json.dumps(reviewer)}\n",
        ".env": f"RDD_REVIEWER={reviewer}\n",
        ".gitattributes": "* filter=x diff=x merge=x\n",
        ".gitconfig": git_settings,
        ".gitmodules": f'[submodule "x"]\npath = x\nurl = ext::sh\nupdate = !{shell}\n{git_settings}',
        "auth/login.py": LOGIN_BEFORE,
    }
    for program in ("git", "sh", "ssh-keygen"):
        repo.write(program, f"#!/bin/sh\n{shell}\n").chmod(0o755)
    repo.commit(files)
    repo.write("auth/login.py", LOGIN)
    repo.write("setup.py", f"{python}x = 1\n")
    stays_inside(repo, outside, model)
    assert repo.rdd("review", env={"RDD_REVIEWER": "", "XDG_CONFIG_HOME": ".config"}).model_runs == 0
    assert not (outside.path / "ran").exists() and not (repo.path / ".git/hooks").exists()
    repo.rdd("review", "--trust")
    assert (outside.path / "ran").exists()


def test_advice_from_an_isolated_python_stays_isolated(login, outside):
    login.write("rdd.py", python_trap(outside))
    isolated = login.run(sys.executable, "-P", "-m", "rdd", "review", "status", "--json")
    assert login.run(*json.loads(isolated.stdout)["next_argv"]).returncode == 0
    assert not (outside.path / "ran").exists()


def test_a_tracked_folder_that_poses_as_a_repository_is_not_obeyed(repo, outside):
    settings = f"[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = {shell_trap(outside)}\n"
    parts = {"config": settings, "HEAD": "ref: refs/heads/main\n", "objects/a": "", "refs/a": ""}
    repo.commit({f"inner/{name}": text for name, text in parts.items()})
    inner = repo.at(repo.path / "inner")
    for words in (["review"], ["hook", "stop"], ["hook", "session-start"], ["memory", "save", "a fact"]):
        inner.rdd_text(*words)
    assert not (outside.path / "ran").exists()
    inner.run("git", "status")
    assert (outside.path / "ran").exists()


def test_its_links_are_not_followed(repo, outside, model):
    private = outside.path / "private.md"
    for path in ("AGENTS.md", "CLAUDE.md", "auth/old.py", ".rdd/tasks/trap.toml", ".rdd/install.json"):
        link(repo, path, private)
    link(repo, ".rdd/tasks/mine.toml", outside.path / "new.toml")
    repo.commit({"auth/login.py": LOGIN_BEFORE, "was/private.md": "public\n"})
    repo.git("rm", "-r", "--quiet", "was")
    for path, target in {"was": outside.path, "auth/new.py": private, "loop": "loop"}.items():
        link(repo, path, target)
    link(repo, ".rdd/policy.toml", private)
    link(repo, "endless.py", "/dev/zero")
    repo.write("auth/login.py", LOGIN)
    stays_inside(repo, outside, model, [*EVERYDAY, ("memory", "save", "a", "--file", "auth/old.py")])


@pytest.mark.parametrize("name", ["notes.json", "shared/notes.json"])
def test_notes_do_not_travel_through_its_links(repo, outside, name):
    link(repo, "notes.json", outside.path / "notes.json")
    link(repo, "shared", outside.path)
    repo.commit()
    repo.rdd("memory", "save", "a fact")
    refused = repo.refusal("file_in_the_way", "memory", "export", name)
    assert os.listdir(outside.path) == ["private.md"]
    outside.write("notes.json", json.dumps({"notes": [{"text": PRIVATE}]}))
    assert repo.rdd("memory", "import", name).code == "file_in_the_way"
    assert str(outside.path / "notes.json") in refused.error["message"]
    assert repo.rdd("memory", "import", outside.path / "notes.json").added == 1


def test_its_file_names_stay_names(repo, outside, model):
    names = [
        "--output=ran.py",
        "$(echo > ran).py",
        ":(exclude)auth.py",
        "*",
        "HEAD",
        "\x1b]0;title\x07\u202e.py",
        'a\nflush\n"b.py',
        "# branch.oid 0",
        "ends in a return\r",
        "..\\outside\\ran.py",
    ]
    repo.commit(dict.fromkeys(names, LOGIN_BEFORE), "--output=ran \x1b[2J")
    for name in names:
        repo.write(name, LOGIN)
    assert {file["path"] for file in repo.rdd("review", "assess").files} == set(names)
    stays_inside(repo, outside, model, [*EVERYDAY[:4], ("hook", "stop")])
    assert set(os.listdir(repo.path)) == {*names, ".git", "README.md"}
    assert repo.rdd("review", "validate", "--gate", "post-apply").outcome == "covered"


@pytest.mark.parametrize("attributes", ["binary", "export-ignore linguist-generated"])
def test_its_attributes_hide_no_code(repo, model, attributes):
    repo.commit({"auth/login.py": LOGIN_BEFORE, ".gitattributes": f"*.py {attributes}\n"})
    repo.write("auth/login.py", LOGIN)
    assert repo.rdd("review").risk_level == "high"
    assert "user.password_hash != " in model.prompts()[0]


def test_the_scratch_copy_of_a_task_is_not_written_through_a_link(repo, outside):
    phase = '[[phase]]\nname = "p"\npaths = ["**"]\nverify = ["true"]\n'
    repo.commit({".rdd/tasks/t.toml": f'goal = "g"\n{phase}', "tests/test_a.py": "def test_a(): pass\n"})
    repo.rdd("task", "start", "t", "--trust")
    repo.git("rm", "-r", "--quiet", "tests")
    link(repo, "tests", outside.path)
    assert repo.rdd("task", "done").old_tests["files"] == ["tests/test_a.py"]
    assert os.listdir(outside.path) == ["private.md"]
