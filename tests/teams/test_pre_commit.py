""".pre-commit-hooks.yaml under the real pre-commit, which installs rdd as it does for a user."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from models import ORDINARY

ROOT = Path(__file__).parents[2]
CONFIG = """default_install_hook_types: [pre-commit, pre-push]
repos:
  - repo: {repo}
    rev: {rev}
    hooks:
      - id: rdd-pre-commit
      - id: rdd-pre-push
        args: [--strict]
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the hook's bash is not on the sealed PATH")
def test_the_commit_hook_informs_and_a_strict_push_hook_is_a_wall(team):
    source = team.admin.at(team.folder / "rdd")
    shutil.copytree(ROOT / "src", source.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, source.path)
    source.git("init", "--quiet")
    team.publish({".pre-commit-config.yaml": CONFIG.format(repo=source.path, rev=source.commit())})
    author, tools = team.clone("author"), team.folder / "tools"
    author.env["PRE_COMMIT_HOME"] = str(team.folder / "cache")
    sealed = ("PRE_COMMIT_HOME", "GIT_CONFIG_NOSYSTEM")
    online = dict(os.environ) | {name: author.env[name] for name in sealed}  # for the user's package index
    online |= {"XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", ""), "GIT_CONFIG_GLOBAL": os.devnull}
    for argv in (
        (sys.executable, "-m", "venv", tools),
        (tools / "bin/pip", "install", "--quiet", "pre-commit"),
        (tools / "bin/pre-commit", "install", "--install-hooks"),
    ):
        done = author.run(*argv, env=online, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr

    def git(*words):
        done = author.run("git", *words)
        return done.returncode, done.stdout + done.stderr

    author.git("checkout", "--quiet", "-b", "topic")
    author.write("shapes.py", ORDINARY)
    author.git("add", "shapes.py")
    status, said = git("commit", "--message", "Shapes")
    assert status == 0 and "uncovered" in said and "shapes.py" in said, said
    status, said = git("push", "origin", "topic")
    assert status == 1 and "shapes.py" in said, said
    assert author.obey(said.split("Next: ")[1].split("\n")[0]).outcome == "approved"
    status, said = git("push", "origin", "topic")
    assert status == 0 and "✓ covered" in said, said

    # pre-commit tells the hook of the first ref alone.
    for branch, files in {"risky": {"risky.py": ORDINARY}, "docs": {"notes.md": "Notes.\n"}}.items():
        author.git("checkout", "--quiet", "-b", branch, "main")
        author.commit(files)
    status, said = git("push", "origin", "docs", "risky")
    assert "also holds risky, that is not covered" in said, said
    author.git("checkout", "--quiet", "topic")

    # Receipts are no code: neither their first push nor a later one is judged, whatever HEAD holds.
    for name in ("first.py", "later.py"):
        author.commit({name: ORDINARY})
        assert author.rdd("review").outcome == "approved"
        author.commit({"unreviewed.py": f"print({name!r})\n"})
        team.share(author)
