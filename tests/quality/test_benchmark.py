"""The quality benchmark, from staging to the score, on a small history with scripted readers."""

import json
import re
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[2] / "benchmarks" / "quality" / "run.py"
RDD = Path(sys.executable).with_name("rdd")
BUGGY = "    return total / len(values)"
RISKY = "def login(password):\n    return eval(password)\n"
FINDING = {"path": "stats.py", "line": 3, "severity": "blocker"}
DONE = "This case is done"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="its steps need sh")]


def mean(last_line):
    return f"def mean(values):\n    total = sum(values)\n{last_line}\n"


@pytest.fixture
def quality(repo, tmp_path):
    def run(step, *words):
        places = ("--work", tmp_path / "blind", "--key", tmp_path / "key")
        done = repo.run(sys.executable, RUN, step, *places, *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def launch(repo, tmp_path):
    """The commands that readers and judges are given."""

    def run(step, *words, reply=None, fails=False):
        if reply is not None:
            words = (*words, "--reply")
        done = repo.run(tmp_path / "blind" / step, *words, stdin=json.dumps(reply))
        assert done.returncode == fails, done.stderr
        assert len(done.stdout) <= 28_000
        return done.stdout + done.stderr

    return run


@pytest.fixture
def prepare(quality, launch, repo, tmp_path):
    def run(*lines):
        (tmp_path / "list.txt").write_text("\n".join(lines))
        said = quality("prepare", "--list", tmp_path / "list.txt", "--clones", repo.path)
        launch("bind", "new", RDD)
        return re.findall(r"\b(?:case|push)-\w+", said)

    return run


def review(launch, name, answer):
    """Follow the command to the end. Gives each prompt as the reader saw it."""
    prompts, text = [], launch("read", "new", name)
    while DONE not in text:
        while "The prompt ends here" not in text:
            text += launch("read", "new", name)
        prompts.append(text)
        assert len(prompts) < 10
        text = launch("read", "new", name, reply=answer(text))
    return prompts


def finds_the_bug_after_a_look(prompt):
    ids = re.findall(r"(?m)^id: (\S+)", prompt)
    if ids:
        return {"verdicts": [{"id": id, "verdict": "stands", "reason": "It does."} for id in ids]}
    if "only a look shows this" not in prompt:
        return {"look": [{"path": "far.txt"}]}
    found = FINDING | {"quote": BUGGY, "claim": "It divides by zero.", "lens": "resilience"}
    return {"inspected": True, "findings": [found]}


def test_from_a_change_to_a_score(prepare, launch, repo, tmp_path):
    far = "only a look shows this\n"
    base = repo.commit({"stats.py": mean("    return 0"), "far.txt": far, "long.txt": "a line\n" * 5000})
    head = repo.commit({"stats.py": mean(BUGGY) + RISKY}, "Simplify the mean")
    fix = repo.commit({"stats.py": mean(f"{BUGGY} if values else 0")}, "Allow no values")
    [name] = prepare(f"large owner/name {base} {head} {fix}")
    staged = repo.at(tmp_path / "blind/cases" / name)
    assert staged.git("log", "--all", "--format=%s") == "base"
    assert "if values" not in staged.git("cat-file", "--batch-all-objects", "--batch")
    assert "## Large: 0 of 1 cases are judged" in launch("score")

    assert "more to read" in launch("read", "new", name, reply={"inspected": True}, fails=True)
    launch("count", "new")
    first, after_the_look, refuter = review(launch, name, finds_the_bug_after_a_look)
    assert BUGGY in first
    assert BUGGY not in after_the_look
    assert "It divides by zero." in refuter
    assert "waits for: plain" in launch("judge", name, fails=True)

    assert "Simplify the mean" in launch("look", name)
    assert launch("look", name, "git diff --cached | grep -c total").strip() == "2"
    assert "Page 1 of 2" in launch("look", name, "cat", "long.txt")
    launch("look", name, "--page", "2", "cat long.txt")
    assert "not taken" in launch("look", name, reply={"findings": [FINDING]}, fails=True)
    launch("look", name, reply={"findings": [FINDING | {"claim": "I dislike it."}]})
    given = json.loads((tmp_path / "blind/arms/plain/results" / f"{name}.json").read_text())["given"]
    assert 35_000 < given["plain"] < 36_000

    pool = launch("judge", name).partition("# The findings")[2]
    assert not re.search(r"\b(plain|blocker|resilience)\b", pool)
    numbers = {int(number): "by zero" in claim for number, claim in re.findall(r"(?m)^(\d+)\. (.*)", pool)}
    bug = {"bug": "zero", "findings": [n for n in numbers if numbers[n]], "verdict": "hold"}
    rest = {"bug": "taste", "findings": [n for n in numbers if not numbers[n]], "verdict": "false"}
    assert "in no group" in launch("judge", name, reply={"groups": [bug]}, fails=True)
    launch("judge", name, reply={"groups": [bug | {"is_the_regression": True}, rest]})

    score = launch("score").partition("## Large")[2]
    assert "| bugs that would hold the merge: found | 1 of 1 | 0 of 1 |" in score
    assert "|   blocked | 1 of 1 | 0 of 1 |" in score
    assert "| known regressions found | 1 | 0 |" in score
    assert "|   that the judge calls false | 0 | 1 |" in score
    assert "| bugs found only by a part's second to fourth lens | 1 of 1 |" in score
    in_full, less_prefixes = re.findall(r"(?:all lenses|repeated prefixes) \| ([\d.]+)", score)
    assert float(in_full) > 2 * float(less_prefixes) > 0


def test_a_build_keeps_its_store_from_push_to_push(prepare, launch, repo):
    base = repo.commit({"far.txt": "text\n"})
    first = repo.commit({"stats.py": mean(BUGGY)}, "Add the mean")
    second = repo.commit({"auth.py": RISKY}, "Add a login")
    prepare(f"branch owner/name {base} {first}", f"branch owner/name {base} {second}")
    assert "push-1 is not done yet" in launch("read", "new", "push-2", fails=True)

    nothing = {"inspected": True, "findings": []}
    assert BUGGY in "".join(review(launch, "push-1", lambda prompt: nothing))
    later = "".join(review(launch, "push-2", lambda prompt: nothing))
    assert "eval(password)" in later
    assert BUGGY not in later
    launch("look", "push-2")
    assert BUGGY in launch("look", "push-2", "git", "diff", "--cached")
    assert re.search(r"\| in all \| [\d,]+ \|  \|", launch("score"))


def test_reach_finds_the_line_that_a_later_fix_changed(quality, repo, tmp_path):
    """The dates are fixed, so that the hashes are too."""
    repo.git("checkout", "--orphan", "history")
    repo.env |= {"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    repo.commit({"stats.py": mean("    return total / max(len(values), 1)")})
    culprit = repo.commit({"stats.py": mean(BUGGY)}, "Simplify the mean")
    repo.commit(
        {"stats.py": mean(f"{BUGGY} if values else 0")}, f"Allow no values\n\nRegression in {culprit}"
    )
    projects = tmp_path / "projects.txt"
    projects.write_text("owner/name history\n")
    for part in ("tuning", "measuring"):
        quality("stage", "--part", part, "--projects", projects, "--clones", repo.path)
    assert "| lines that the fix changed | 1 of 1 |" in quality("reach", "--clones", repo.path)
