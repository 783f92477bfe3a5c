"""Dependencies and toolchains, laid out as their tools lay them out."""

import os
import shutil
import sys

import pytest

from rdd.proofs import sandbox

WIDTH = "from shop import width\nok = width == 1\nprint('PROOF:', 'RIGHT' if ok else 'WRONG')\nexit(not ok)"


def _program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("install", ["editable", "copied"])
def test_an_installed_project_runs_the_frozen_code(repo, frozen, install):
    source = {"editable": "lib", "copied": "src"}[install]
    repo.commit({".gitignore": ".venv/\n", f"{source}/shop/__init__.py": "from helper import one as width\n"})
    repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    packages = next(repo.path.glob(".venv/lib/*/site-packages"))
    repo.write(packages / "helper.py", "one = 1\n")
    if install == "editable":
        repo.write(packages / "__editable__.shop.pth", f"{repo.path}/lib\n")
    else:
        repo.write(packages / "shop/__init__.py", "width = 3\n")
    repo.write(".venv/bin/activate", "export FAVOURITE=marmalade\n")
    repo.write(".venv/pip.conf", "marmalade\n")
    repo.write(f"{source}/shop/__init__.py", "width = 2\n")
    change = frozen()

    assert change.verdicts(WIDTH, command=[".venv/bin/python", "proof.py"]) == ("wrong", "right")
    assert "marmalade" not in change.shell("cat .venv/bin/activate .venv/pip.conf")
    assert "as `.venv/bin/python3`" in change.describe()


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("has_overlay", [True, False])
def test_a_pnpm_workspace_runs_the_frozen_code(repo, frozen, monkeypatch, has_overlay):
    if not has_overlay:
        monkeypatch.setattr(sandbox, "_takes", lambda *options: False)
    files = {"packages/core/index.js": "exports.width = 1", "packages/app/index.js": "exports.app = 1"}
    repo.commit({".gitignore": "node_modules/\n", **files})
    repo.write("node_modules/.pnpm/one@1.0.0/node_modules/one/index.js", "module.exports = 1")
    links = repo.path / "packages/app/node_modules"
    links.mkdir()
    (links / "core").symlink_to("../../core")
    (links / "one").symlink_to("../../../node_modules/.pnpm/one@1.0.0/node_modules/one")
    repo.write("packages/core/index.js", "exports.width = 2")
    proof = (
        "const ok = require('core').width === require('one')\n"
        "console.log('PROOF:', ok ? 'RIGHT' : 'WRONG'); process.exit(ok ? 0 : 1)"
    )
    path = "packages/app/proof.js"

    assert frozen().verdicts(proof, path=path, command=["node", path]) == ("wrong", "right")


def test_a_link_named_like_dependencies_opens_no_other_folder(repo, frozen):
    repo.commit({".gitignore": "node_modules\n.venv\n"})
    (repo.path / "node_modules").symlink_to(repo.home)
    repo.write(".venv/pyvenv.cfg", f"home = {repo.home}\n")
    (repo.path / ".venv/lib").symlink_to(repo.home)

    assert (
        frozen().shell(f"cat node_modules/.gitconfig .venv/lib/.gitconfig {repo.home}/.gitconfig 2>&-") == ""
    )


def test_a_toolchain_in_the_home_comes_without_its_neighbours_and_no_shim_runs(repo, frozen, monkeypatch):
    manager = repo.home / ".rbenv"
    _program(manager / "shims/ruby", f"touch {repo.home}/ran")
    for version in ("3.1.4", "3.3.0"):
        _program(manager / f"versions/{version}/bin/ruby", f"echo ruby {version}")
    neighbours = [repo.write(manager / name, "mine") for name in ("vars", "versions/3.1.4/etc/gemrc")]
    monkeypatch.setenv("PATH", f"{manager}/shims:{os.environ['PATH']}")
    repo.commit({".ruby-version": "3.1\n"})
    repo.write("shop.rb", "puts 1\n")
    change = frozen()

    assert change.describe().startswith("Ruby 3.1.4, as `ruby`.")
    assert change.shell(f"ruby; cat {neighbours[0]} {neighbours[1]} 2>&-") == "ruby 3.1.4"
    assert not (repo.home / "ran").exists()


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_compiler_can_build_in_the_tree(repo, frozen):
    repo.commit({"width.h": "#define WIDTH 1\n"})
    repo.write("width.h", "#define WIDTH 2\n")
    proof = (
        '#include <stdio.h>\n#include "width.h"\n'
        'int main(void) { puts(WIDTH == 1 ? "PROOF: RIGHT" : "PROOF: WRONG"); return WIDTH != 1; }'
    )

    assert frozen().verdicts(proof, path="p.c", command=["sh", "-c", "cc p.c && ./a.out"]) == (
        "wrong",
        "right",
    )
