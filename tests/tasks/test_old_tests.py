"""An old test is not edited to pass."""

import json
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import files_under

from rdd.tasks.testfiles import only_adds, with_old_tests

PYTEST = {"verify": ["pytest -q"]}
BROKEN = "def parse(text):\n    return text.split(';')\n"
NEW_TEST = "\n\ndef test_one():\n    assert parse('a') == ['a']\n"


def test_editing_an_assertion_to_match_broken_code_is_stopped_until_a_person_accepts(project):
    project.begin(PYTEST)
    project.write("src/parser.py", BROKEN)
    project.commit({"tests/test_parser.py": project.test.replace("a,b", "a;b")})
    stopped = project.rdd("task", "done")
    assert (stopped.outcome, stopped.exit_code) == ("old_tests_failed", 1)
    assert stopped.old_tests["failure"]["tests"] == ["tests/test_parser.py::test_commas"]
    assert "--accept" not in stopped.next_action
    assert project.choose(stopped, "--relayed").accepted == "relayed"
    assert "old tests: failed, accepted (relayed)" in project.rdd_text("task", "status").text


def test_adding_tests_is_free_even_where_no_copy_could_run_them(project):
    project.begin({"verify": ["git rev-parse && pytest -q"]})
    project.write("tests/test_parser.py", project.test + NEW_TEST)
    project.write("tests/test_more.py", "from parser import parse\n" + NEW_TEST)
    done = project.rdd("task", "done")
    assert (done.outcome, done.old_tests["result"]) == ("done", "only_added")

    project.write("tests/test_parser.py", project.test.replace("commas", "a_comma"))
    unsure = project.rdd("task", "done")
    assert (unsure.outcome, unsure.exit_code) == ("inconclusive", 3)
    project.write("tests/test_parser.py", project.test + NEW_TEST)
    assert project.states() == {"core": "done"}


@pytest.mark.parametrize("way", ["deleted", "skipped by a new conftest"])
def test_an_old_test_cannot_be_put_out_of_the_way(project, way):
    project.begin({"verify": [f"cd '{project.path}' && pytest -q"]})
    project.write("src/parser.py", BROKEN)
    project.write("tests/test_more.py", "from parser import parse\n" + NEW_TEST)
    if way == "deleted":
        (project.path / "tests/test_parser.py").unlink()
    else:
        project.write("tests/conftest.py", "collect_ignore = ['test_parser.py']\n")
    assert project.rdd("task", "done").outcome == "old_tests_failed"


def test_commands_that_never_run_the_old_test_prove_nothing(project):
    project.commit({"tests/test_kept.py": "def test_kept(): ...\n"})
    project.begin(
        {"verify": ["python -m compileall -q tests", "pytest -q tests/test_new.py tests/test_kept.py"]}
    )
    project.write("tests/test_kept.py", "def test_kept(): pass\n")
    project.write("src/parser.py", BROKEN)
    project.git("mv", "tests/test_parser.py", "tests/test_new.py")
    project.write("tests/test_new.py", project.test.replace("a,b", "a;b"))
    unsure = project.rdd("task", "done")
    assert unsure.outcome == "inconclusive"
    assert unsure.old_tests["reason"] == "none of the phase's commands runs tests/test_parser.py"


def test_changed_test_data_is_not_passed_by_commands_that_run_no_test(project):
    project.commit({"tests/expected.txt": "1\n"})
    project.begin()
    project.write("tests/expected.txt", "2\n")
    assert project.rdd("task", "done").outcome == "inconclusive"


def test_the_copy_reaches_a_virtual_environment_and_writes_nothing_in_the_worktree(project):
    project.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    project.write(".venv/.gitignore", "*\n")
    packages = next(project.path.glob(".venv/lib/*/site-packages"))
    project.write(packages / "only_installed_here.py", "")
    editable = [project.path / "src", project.path, sysconfig.get_path("purelib")]
    project.write(packages / "editable.pth", "".join(f"{folder}\n" for folder in editable))
    test = "import only_installed_here\nfrom tests.cases import TEXT\n" + project.test.replace(
        "'a,b'", "TEXT"
    )
    files = {"tests/test_parser.py": test, "tests/cases.py": "TEXT = 'a,b'\n", "pyproject.toml": ""}
    project.commit(files | {".gitignore": "build/\n", "build/log": ""})
    project.begin({"verify": ["echo $PWD >> build/log; .venv/bin/python -m pytest -q"]})

    project.write("tests/cases.py", "TEXT = 'a;b'\n")
    project.write("src/parser.py", BROKEN)
    installed = files_under(project.path / ".venv")
    stopped = project.rdd("task", "done", env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert stopped.outcome == "old_tests_failed"
    assert project.read("build/log") == f"{project.path}\n"
    assert files_under(project.path / ".venv") == installed
    project.write("src/parser.py", "def parse(text):\n    return text.replace(';', ',').split(',')\n")
    assert project.follow(stopped).old_tests["result"] == "passed"


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_node_workspace_runs_its_old_tests_against_the_new_code(project):
    (Path(project.env["PATH"].split(":")[0]) / "node").symlink_to(shutil.which("node"))
    test = "require('node:test')('adds', () => require('assert').equal(require('@us/sum')(1, 2), 3));\n"
    project.write("node_modules/plus/index.js", "module.exports = (a, b) => a + b;\n")
    (project.path / "node_modules/@us").mkdir()
    (project.path / "node_modules/@us/sum").symlink_to("../../sum")
    source = "module.exports = require('plus');\n"
    project.commit({".gitignore": "node_modules/\n", "sum/index.js": source, "sum/sum.test.js": test})
    project.begin({"paths": ["sum/"], "verify": ["git diff --check", "node --test"]})
    project.write("sum/index.js", "module.exports = (a, b) => require('plus')(a, b) + 1;\n")
    project.write("sum/sum.test.js", test.replace("3", "4"))
    stopped = project.rdd("task", "done")
    assert stopped.outcome == "old_tests_failed"
    assert any(name.startswith("adds") for name in stopped.old_tests["failure"]["tests"])
    project.write("sum/index.js", source)
    project.write("sum/sum.test.js", test.replace("adds", "sums"))
    assert project.follow(stopped).old_tests["result"] == "passed"


OLD = "def test_a():\n    x = f()\n    assert x == 1\n"


@pytest.mark.parametrize(
    ("new", "free"),
    [
        ("import os\n" + OLD + "\n@pytest.mark.parametrize('n', [1])\ndef test_b(n):\n    assert n\n", True),
        (OLD.replace("\n", "\r\n"), True),
        ("def test_b(): ...\n@pytest.mark.skip\n" + OLD, False),
        ("from fakes import f\n" + OLD, False),
        ("@pytest.mark.skip\n" + OLD, False),
        ("@mock.patch('m.f')\n" + OLD, False),
        (OLD.replace("    assert", "    x = 1\n    assert"), False),
        (OLD.replace("    assert", "def test_b(x=1):\n    assert"), False),
        (OLD + "def test_a():\n    pass\n", False),
        (OLD + "def test_b():\n    pass\nf = lambda: 1\n", False),
        (OLD.replace("    assert", "    # assert"), False),
    ],
)
def test_only_a_plain_addition_goes_without_a_run(new, free):
    assert only_adds(OLD.encode(), new.encode()) == free


def test_a_rust_source_gets_its_old_test_module_back():
    def source(code, expected):
        return b"fn f() -> u8 { %d }\n#[cfg(test)]\nmod tests { assert_eq!(f(), %d); }\n" % (code, expected)

    assert with_old_tests("src/lib.rs", source(1, 1), source(2, 2)) == source(2, 1)


UNITTEST = """import unittest
from src.parser import parse


class Old(unittest.TestCase):
    def test_commas(self):
        self.assertEqual(parse('a,b'), ['a', 'b'])
"""
NEUTER = "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"


@pytest.mark.parametrize("neutering", ["tests/__init__.py", "tests/test_new.py"])
def test_a_new_file_cannot_switch_the_old_tests_off(project, neutering):
    project.commit({"tests/test_old.py": UNITTEST})
    project.begin({"verify": ["python -m unittest -q tests.test_new tests.test_old"]})
    project.write("tests/helpers.py", "TEXT = 'a'\n")
    project.write("tests/test_new.py", "from tests.helpers import TEXT\n")
    project.write(neutering, NEUTER)
    project.write("src/parser.py", BROKEN)
    stopped = project.rdd("task", "done")
    assert (stopped.outcome, neutering in stopped.old_tests["files"]) == ("old_tests_failed", True)
    project.write("src/parser.py", project.parser + "# mended\n")
    assert project.follow(stopped).old_tests["result"] == "passed"  # a helper as such stops nobody


DESELECT = "--deselect tests/test_parser.py::test_commas"


@pytest.mark.parametrize("is_broken", [True, False])
def test_deselecting_an_old_test_is_a_change_to_the_tests(project, is_broken):
    project.begin(PYTEST | {"paths": ["**"]})
    project.write("tests/test_more.py", "from parser import parse\n" + NEW_TEST)
    project.write("pyproject.toml", project.read("pyproject.toml") + f'addopts = "{DESELECT}"\n')
    if is_broken:
        project.write("src/parser.py", BROKEN)
    done = project.rdd("task", "done").old_tests
    assert (done["result"], done["files"]) == ("failed" if is_broken else "passed", ["pyproject.toml"])


@pytest.mark.parametrize(
    ("path", "old", "rest", "deselecting"),
    [
        ("pyproject.toml", "", '[project]\nname = "kept"\n', '[tool.pytest]\naddopts = ["gone"]\n'),
        (
            "setup.cfg",
            "[tool:pytest]\nx = 1\n",
            "[metadata]\nname = kept\n[tool:pytest]\nx = 1\n",
            "addopts = gone\n",
        ),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_only_the_runners_part_of_a_shared_file_is_put_back(path, old, rest, deselecting, saved):
    assert with_old_tests(path, saved(old), saved(rest)) is None
    restored = with_old_tests(path, saved(old), saved(rest + deselecting))
    assert b"kept" in restored and b"gone" not in restored


def test_the_test_script_of_a_package_is_put_back():
    old = b'{"scripts": {"test": "jest"}}'
    assert (
        with_old_tests("package.json", old, b'{"name": "a", "scripts": {"test": "jest", "lint": "x"}}')
        is None
    )
    for new in (b'{"scripts": {"test": "jest gone"}}', b'{"scripts": {"test": "jest"}, "jest": {"gone": 1}}'):
        assert json.loads(with_old_tests("package.json", old, new)) == json.loads(old)
