import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rdd.agents.origin import free_launchers

PROJECT = Path(__file__).parents[2]
SKILL = "src/rdd/agents/skills/rdd-commits/SKILL.md"
pytestmark = pytest.mark.skipif(os.name == "nt", reason="lays out environments as on Unix")


@pytest.fixture
def source(folder, tmp_path):
    """A repository to install from."""
    source = folder.at(tmp_path / "source")
    source.git("init", "--quiet", "--template=")
    source.commit({"README.md": "rdd"})
    return source


@pytest.fixture
def came_from(folder, tmp_path):
    """Write down an origin as an installer does, where Python finds it first."""

    def record(origin, installer="uv"):
        info = folder.at(tmp_path / "site" / "rdd_review-0.1.0.dist-info")
        info.write("METADATA", "Name: rdd-review\nVersion: 0.1.0\n")
        info.write("INSTALLER", installer)
        info.write("direct_url.json", json.dumps(origin) if origin else "")
        folder.env["PYTHONPATH"] = str(info.path.parent)

    return record


def at_head(source, **more):
    return {"url": source.path.as_uri(), "vcs_info": {"vcs": "git", "commit_id": source.commit(), **more}}


def test_check_follows_the_branch_tag_or_commit_that_was_installed(folder, source, came_from):
    origin = at_head(source)
    first = origin["vcs_info"]["commit_id"]
    source.git("tag", "--annotate", "--message", "one", "v1")
    latest = source.commit()
    for revision, expected in (("", latest), ("main", latest), ("v1", first), (first[:10], first)):
        came_from(origin | {"vcs_info": origin["vcs_info"] | {"requested_revision": revision}})
        result = folder.rdd("upgrade", "--check")
        assert (result.latest, result.exit_code) == (expected, 0)
        assert result.outcome == ("up_to_date" if expected == first else "update_available")


@pytest.mark.parametrize("origin", [None, {"url": "file:///checkout", "dir_info": {"editable": True}}])
def test_with_no_source_to_fetch_nothing_is_installed_by_name(folder, came_from, origin):
    came_from(origin)
    result = folder.rdd("upgrade")
    assert result.outcome == "not_managed" and "install rdd" not in result.stdout
    assert folder.follow(result).exit_code == 0


def test_an_installer_that_fails_is_quoted_and_can_be_tried_again(folder, source, came_from, tmp_path):
    came_from(at_head(source))
    record = tmp_path / "site/rdd_review-0.1.0.dist-info/direct_url.json"
    newer = folder.write("newer.json", json.dumps(at_head(source)))
    uv = folder.at(tmp_path / "bin")
    uv.write("uv", "#!/bin/sh\necho no route to the index >&2; exit 1").chmod(0o755)
    refused = folder.refusal("upgrade_failed", "upgrade")
    assert "no route to the index" in refused.error["message"]
    uv.write("uv", "#!/bin/sh\n")
    assert "still at" in folder.follow(refused).error["message"]
    uv.write("uv", f"#!/bin/sh\ncat '{newer}' >'{record}'")
    assert folder.follow(refused).outcome == "upgraded"


def test_a_running_launcher_is_moved_aside_so_that_its_name_can_be_written(folder):
    """Linux refuses to write to a running program, as Windows does."""
    launcher = Path(shutil.copy(shutil.which("sleep"), folder.path / "sleep"))
    content = launcher.read_bytes()
    with subprocess.Popen([launcher, "60"]) as running:
        try:
            if sys.platform == "linux":
                with pytest.raises(OSError, match="busy"):
                    launcher.write_bytes(content)
            free_launchers([launcher, folder.path / "missing"])
            assert launcher.read_bytes() == content and os.access(launcher, os.X_OK)
            launcher.write_bytes(b"newer")
        finally:
            running.kill()
    free_launchers([launcher])
    assert [path.read_bytes() for path in folder.path.iterdir()] == [b"newer", b"newer"]


@pytest.mark.slow
@pytest.mark.parametrize("installer", ["pip", "uv", "uv tool", "pipx", "pipx with uv"])
@pytest.mark.parametrize("kind", ["git", "checkout"])
def test_an_upgrade_between_two_commits_brings_new_skills(folder, source, home, tmp_path, installer, kind):
    shutil.copytree(PROJECT / "src", source.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    source.commit({name: (PROJECT / name).read_bytes() for name in ("pyproject.toml", "LICENSE")})
    for_indexes = ("PIP_", "UV_", "SSL_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    folder.env |= {name: value for name, value in os.environ.items() if name.upper().startswith(for_indexes)}
    tools, venv, url = tmp_path / "tools", tmp_path / "venv", f"git+{source.path.as_uri()}"
    url = url if kind == "git" else source.path
    folders = [home.path / ".local/bin", venv / "bin", tools / "bin", tmp_path / "bin"]
    folder.env["PATH"] = os.pathsep.join(map(str, folders))
    needs = {"pipx": ["pipx"], "pipx with uv": ["pipx", "uv"]}.get(installer, ["uv"])
    get_tools = [[sys.executable, "-m", "venv", tools], [tools / "bin/pip", "install", *needs]]
    python, folder.env["UV_PYTHON_DOWNLOADS"] = ["--python", sys.executable], "never"
    steps = {
        "pip": [[sys.executable, "-m", "venv", venv], [venv / "bin/pip", "install", url]],
        "uv": [*get_tools, ["uv", "venv", *python, venv], ["uv", "pip", "install", "--python", venv, url]],
        "uv tool": [*get_tools, ["uv", "tool", "install", *python, url]],
    }.get(installer, [*get_tools, ["pipx", "install", url]])
    for step in steps:
        done = folder.run(*step, timeout=600)
        assert done.returncode == 0, done.stderr
    folder.rdd("install", "--agent", "claude")
    assert folder.rdd("upgrade", "--check").outcome == "up_to_date"

    newer = source.commit({SKILL: source.read(SKILL) + "Something new.\n"})
    check = folder.rdd("upgrade", "--check")
    assert (check.outcome, check.installer) == ("update_available", installer.removesuffix(" with uv"))
    assert "Something new." not in home.read(".claude/skills/rdd-commits/SKILL.md")
    upgraded = folder.choose(check, "upgrade", timeout=600)
    assert (upgraded.outcome, upgraded.installed) == ("upgraded", newer if kind == "git" else None), upgraded
    assert "Something new." in home.read(".claude/skills/rdd-commits/SKILL.md")
    assert folder.rdd("upgrade").outcome == "up_to_date"
