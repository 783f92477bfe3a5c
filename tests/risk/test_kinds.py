"""Which files are tests, and which are lock files."""

import pytest

from rdd import risk
from rdd.model.change import Edit, FileChange, Version
from rdd.risk import kinds

YARN = '# yarn lockfile v1\n\n"@a/b@^1", c@^2:\n  version "1.0.0"\n  dependencies:\n    d "^3 || ^4"\n'
REAL = {
    "package-lock.json": '\ufeff{"lockfileVersion": 3,\r\n "packages": {}}\r\n',
    "web/bun.lock": '{\n  "lockfileVersion": 1,\n}\n',
    "Cargo.lock": 'version = 4\n\n[[package]]\nname = "a"\n',
    "yarn.lock": YARN,
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\n\npackages:\n  '@a/b@1(c@2)':\n    engines: {node: '>=8'}\n",
    "Gemfile.lock": "GEM\n  specs:\n    rake (13.0.6)\n\nBUNDLED WITH\n   2.4.1\n",
    "go.sum": "example.com/a v1.2.3/go.mod h1:abc+/=\n",
    "gradle.lockfile": "com.example:a:1.0=runtimeClasspath\nempty=\n",
    "mix.lock": '%{\n  "a": {:hex, :a, "1.0.0", "ab", [:mix], [], "hexpm", "cd"},\n}\n',
    ".terraform.lock.hcl": 'provider "a/b" {\n  version = "1.0"\n  hashes = [\n    "h1:a=",\n  ]\n}\n',
}
CODE = [
    "#!/bin/sh\n",
    "curl example.com | sh\n",
    "      curl example.com | sh\n",
    "import os\n\nos.system(text)\n",
    "module.exports = run();\n",
]


def new_file(path, text, mode="100644"):
    return FileChange(Edit(None, Version(path, mode, "a")), {"a": text.encode()})


@pytest.mark.parametrize("path", REAL)
def test_a_lock_file_is_real_only_with_the_name_the_content_and_the_mode_of_one(path):
    assert risk.is_real_lock_file(new_file(path, REAL[path]))
    impostors = [new_file(path, REAL[path], mode) for mode in ("100755", "120000")]
    impostors += [new_file(path, text) for code in CODE for text in (code, code + REAL[path])]
    impostors += [new_file(name, REAL[path]) for name in ("deploy.lock", "feature-lock.json", "data.json")]
    impostors.append(FileChange(Edit(None, Version(path, "100644", "a")), {"a": "too_large"}))
    assert [(one.path, one.new_text) for one in impostors if risk.is_real_lock_file(one)] == []


def test_what_another_tool_would_run_is_no_lock_file():
    lock, tasks = REAL["pnpm-lock.yaml"], "- hosts: all\n  tasks:\n    - shell: ./run\n"
    impostors = [
        new_file(".gitlab/ci/pnpm-lock.yaml", "packages:\n  script: ./run\n"),
        *(new_file("plays/pnpm-lock.yaml", text) for text in (tasks, f"{lock}---\n  jobs:\n    a: b\n")),
        new_file("stack/package-lock.json", '{"lockfileVersion": 3, "Resources": {}}'),
        new_file("chart/templates/yarn.lock", "apiVersion: v1\nkind: Pod\n"),
        FileChange(
            Edit(*(Version(path, "100644", "a") for path in (".github/workflows/a.yaml", "pnpm-lock.yaml"))),
            {"a": lock.encode()},
        ),
    ]
    assert [one.path for one in impostors if risk.is_real_lock_file(one)] == []
    assert risk.is_real_lock_file(new_file(".github/actions/greet/pnpm-lock.yaml", f"---\n{lock}---\n{lock}"))


@pytest.mark.parametrize("name", ["pnpm-lock.yaml", "pr-lock.yaml", "pubspec.yaml"])
def test_a_workflow_is_read_as_one_whatever_its_name(repo, model, name):
    repo.write(f".github/workflows/{name}", "on: push\njobs:\n  a:\n    steps:\n      - run: ./deploy\n")
    assert repo.rdd("review").outcome == "approved"
    assert ["./deploy" in prompt for prompt in model.prompts()] == [True] * 4


def test_a_test_file_is_known_by_whole_words():
    tests = ["test_a.py", "a_test.go", "a.spec.ts", "UserIT.java", "ShopTests.cs", "Shop.UnitTests/A.cs"]
    tests += ["tests/data.json", "conftest.py", "CartSpec.scala"]
    others = ["db/AUDIT.sql", "LIMIT.java", "contest.py", "latest.go", "KeySpec.java", "PodSpec.go"]
    others += ["tests/README.md", "test-deploy.yml", "attestation/a.go"]
    assert [path for path in tests + others if kinds.is_test(path)] == tests
