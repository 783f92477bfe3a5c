"""A finding's replacement: shown as a diff, given as a patch, or left as prose."""

import json
import os

import pytest
from models import BUGGY_LOGIN, LOGIN, blocker

TOKEN = "ghp_" + "k3J9vQ7mZ2xW8pL5nR4tY6uB1cD0eF9gH2iS"
ODD_PATH = "a b/größe" + ("" if os.name == "nt" else ' "x"\t') + ".py"
STEPS = "".join(f"step_{number} = {number}\n" for number in range(1, 21))
NESTED = "def run():\n    first()\n    second()\n"

# By path: the file, what git apply must make of it, and each finding's line, quote and replacement.
APPLIED = {
    "crlf.py": (
        "a = 1\r\nb = 2\r\nc = 3\r\n",
        "a = 1\r\nb = 4\r\nd = 5\r\nc = 3\r\n",
        [(2, "b = 2", "b = 4\nd = 5")],
    ),
    "unended.py": ("a = 1\r\nb = 2", "a = 1\r\nb = 3\r\nc = 4", [(2, "b = 2", "b = 3\nc = 4\n")]),
    "unended_context.py": ("a = 1\nb = 2", "a = 3\nb = 2", [(1, "a = 1", "a = 3")]),
    "bom.py": ("\ufeffa = 1\nb = 2\n", "\ufeffa = 5\nb = 2\n", [(1, "= 1", "= 5")]),
    ODD_PATH: ("a = 1\n", "a = 2\n", [(1, "a = 1", "a = 2")]),
    "indented.py": (
        NESTED,
        "def run():\n    one()\n    two()\n    more()\n",
        [(2, "    first()", "    one()"), (3, "second()", "two()\n    more()")],
    ),
    "opened.py": (
        NESTED,
        "def run():\n    if ready:\n        first()\n    second()\n",
        [(2, "first()", "if ready:\n        first()")],
    ),
    "retabbed.mk": ("all:\n    cc a.c\n", "all:\n\tcc a.c\n", [(2, "cc a.c", "\tcc a.c")]),
    "steps.py": (
        STEPS,
        STEPS.replace("step_2 = 2\nstep_3 = 3\n", "both = 5\n")
        .replace("step_6 = 6\n", "")
        .replace("= 19", "= 0"),
        [
            (2, "step_2 = 2\nstep_3 = 3", "both = 5"),
            (3, "step_3 = 3", "overlaps = 1"),
            (6, "step_6 = 6", ""),
            (19, "= 19", "= 0"),
        ],
    ),
    "near_secret.py": (
        f'KEY = "{TOKEN}"\na = 1\nb = 2\n',
        f'KEY = "{TOKEN}"\na = 7\nb = 2\n',
        [(2, "a = 1", "a = 7")],
    ),
}
LEFT_AS_PROSE = {
    "marked.py": ("key = load()\n", [(1, "key = load()", 'key = "[REDACTED]"')]),
    "secret_line.py": (f'use("{TOKEN}", retries=1)\nend = 1\n', [(1, "retries=1", "retries=2")]),
    "twice.py": ("a = f(1) + f(1)\n", [(1, "f(1)", "f(2)")]),
    "dedented.py": (NESTED, [(2, "first()\nsecond()", "second()\nfirst()"), (3, "second()", "a()\nb()")]),
    "block.py": (NESTED, [(2, "first()", "if ready:\n    first()")]),
    "item.yml": ("steps:\n  - run: a\n", [(2, "- run: a", "- run: b\n  shell: sh")]),
    "narrow.py": (NESTED, [(2, "  first()", "  one()")]),
    "spaces.mk": ("all:\n\tcc a.c\nb:\n", [(2, "    cc a.c", "    cc -O2 a.c"), (3, "b:", "b:\n    cc b.c")]),
    "whole_line.py": ("total = price(1)\n", [(1, "price(1)", "total = price(2)")]),
    "more_lines.py": (NESTED, [(2, "first()", "    one()\n    second()")]),
    "hidden.py": ("a = 1\n", [(1, "a = 1", "a = 2  # \u202e\x1b[8m")]),
    "latin1.py": ("a = 1  # caf\xe9\n".encode("latin-1"), [(1, "a = 1", "a = 2")]),
    "wide.py": ("a = 1\n".encode("utf-16"), [(1, "a = 1", "a = 2")]),
}


def test_a_blocker_is_fixed_by_applying_its_patch(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    model.finds(blocker("user.session or BUG", 7, replacement="user.session"))
    said = login.rdd_text("review").stdout
    assert "-    return user.session or BUG\n" in said and "+    return user.session\n" in said
    for name in ("text", "markdown", "html"):
        assert "+    return user.session" in login.rdd_text("review", "show", "--format", name).stdout
    [result] = json.loads(login.rdd("review", "show", "--format", "sarif").document)["runs"][0]["results"]
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"]["text"] == "    return user.session\n"

    piped = login.run("sh", "-c", "rdd review show --format patch | git apply")
    assert (piped.returncode, piped.stderr, login.read("auth/login.py")) == (0, "", LOGIN)
    assert login.rdd("review").outcome == "approved"


def test_the_patch_applies_to_files_as_people_save_them_and_leaves_out_what_is_in_doubt(repo, model):
    findings = []
    for path, (content, *_, replacements) in (APPLIED | LEFT_AS_PROSE).items():
        repo.write(path, content)
        for line, quote, replacement in replacements:
            severity = "suggestion" if "overlaps" in replacement else "warning"
            findings.append(blocker(quote, line, path, severity=severity, replacement=replacement))
    model.finds(*findings)
    reviewed = repo.rdd("review")
    assert [found["state"] for found in reviewed.findings if found["source"] == "risk"] == ["open"] * len(
        findings
    )
    untouched = {path: (repo.path / path).read_bytes() for path in LEFT_AS_PROSE}

    piped = repo.run(
        "sh", "-c", "rdd review show --format patch > ../fixes.patch && git apply ../fixes.patch"
    )
    assert piped.returncode == 0 and "to fix by hand" in piped.stderr, piped.stderr
    assert {path: repo.read(path) for path in APPLIED} == {path: case[1] for path, case in APPLIED.items()}
    assert {path: (repo.path / path).read_bytes() for path in LEFT_AS_PROSE} == untouched
    assert TOKEN not in repo.read("../fixes.patch")


def test_a_finding_in_an_unchanged_file_is_in_every_format_with_its_replacement(repo, model):
    caller = "from shapes import area\n\nprint(area(2, 3))\n"
    repo.commit({"shapes.py": "def area(width, height):\n    return width * height\n", "app/main.py": caller})
    repo.write("shapes.py", "def area(size):\n    return size.width * size.height\n")
    broken = blocker("area(2, 3)", 3, "app/main.py", claim="It passes two numbers.", replacement="area(SIZE)")
    model.script(lens={"inspected": True, "findings": [broken]}, validator="fixed")
    reviewed = repo.rdd_text("review")
    assert reviewed.exit_code == 1 and "+print(area(SIZE))" in reviewed.stdout

    for which in ((), ("--branch",)):
        for name in ("text", "markdown", "html"):
            shown = repo.rdd_text("review", "show", *which, "--format", name).stdout
            assert "app/main.py:3" in shown and "+print(area(SIZE))" in shown, shown
        sarif = repo.rdd("review", "show", *which, "--format", "sarif")
        [result] = json.loads(sarif.document)["runs"][0]["results"]
        assert (sarif.outcome, result["level"]) == ("changes_requested", "error")
        assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "app/main.py"

    patch = repo.at(repo.path / "app").rdd_text("review", "show", "--format", "patch")
    assert "silently skips" in patch.stderr
    repo.git("apply", stdin=patch.stdout)
    assert repo.rdd("review").outcome == "approved"
    assert [found["state"] for found in repo.rdd("review", "show", "--branch").findings] == ["fixed"]


@pytest.mark.parametrize("above", ["max_rows = 100", "self.rows = 10"])
def test_a_quote_that_is_cited_a_line_off_never_patches_that_line(repo, model, above):
    repo.write("limits.py", f"{above}\nrows = 10\n")
    model.finds(blocker("rows = 10", 1, "limits.py", severity="warning", replacement="rows = 20"))
    repo.rdd("review")
    assert f"-{above}" not in repo.rdd_text("review", "show", "--format", "patch").stdout
