"""The quality benchmark, from drawing to the score, on a small history with scripted readers."""

import json
import re
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[2] / "benchmarks" / "quality" / "run.py"
BUGGY = "    return total / len(values)"
FINDING = {"path": "stats.py", "line": 3, "severity": "blocker"}


def mean(last_line):
    return f"def mean(values):\n    total = sum(values)\n{last_line}\n"


@pytest.fixture
def quality(repo, tmp_path):
    """One regression, and one ordinary commit. The dates are fixed, so that their hashes are too."""
    repo.git("checkout", "--orphan", "history")
    repo.env |= {"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    repo.commit({"stats.py": mean("    return total / max(len(values), 1)"), "size.py": "WIDTH = 1\n"})
    repo.commit({"size.py": "WIDTH = 2\n"}, "Widen")
    culprit = repo.commit({"stats.py": mean(BUGGY)}, "Simplify the mean")
    repo.commit(
        {"stats.py": mean(f"{BUGGY} if values else 0")}, f"Allow no values\n\nRegression in {culprit}"
    )
    later = "commit refs/heads/history\ncommitter T <t@example.com> 1600000000 +0000\ndata 0\n"
    repo.git("fast-import", "--quiet", stdin=later + "from refs/heads/history^0\n" + later * 299)
    projects = tmp_path / "projects.txt"
    projects.write_text("owner/name history\n")

    def run(step, *words):
        places = ("--work", tmp_path / "blind", "--key", tmp_path / "key")
        done = repo.run(sys.executable, RUN, step, *places, *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for part in ("tuning", "measuring"):
        run("stage", "--part", part, "--projects", projects, "--clones", repo.path)
    return run


def answer_all(folder, reply_to):
    prompts = [Path(line) for line in (folder / "waiting.txt").read_text().splitlines()]
    for prompt in prompts:
        reply = prompt.with_name(prompt.name.replace(".prompt.md", ".reply.json"))
        reply.write_text(json.dumps(reply_to(prompt.name, prompt.read_text(encoding="utf-8"))))
    return len(prompts)


def rdd_reader(name, prompt):
    """It finds the bug, but only after a look."""
    if "refuter" in name:
        ids = re.findall(r"(?m)^id: (\S+)", prompt)
        return {"verdicts": [{"id": id, "verdict": "stands", "reason": "It does."} for id in ids]}
    if BUGGY not in prompt:
        return {"inspected": True, "findings": []}
    if 'LOOK path "README.md"' not in prompt:
        return {"look": [{"path": "README.md"}]}
    return {"inspected": True, "findings": [FINDING | {"quote": BUGGY, "claim": "It divides by zero."}]}


def plain_reader(name, prompt):
    return {"findings": [FINDING | {"claim": "I dislike it."}], "characters_read": 1000}


def judge(name, prompt):
    assert not re.search(r"\b(rdd|plain)\b", prompt.partition("# The findings")[2])
    naming = [int(number) for number in re.findall(r"(?m)^(\d+)\. .*by zero", prompt)]
    return {"regression_is_real": "Allow no values" in prompt, "name_the_bug": naming, "have_cause": []}


@pytest.mark.slow
def test_from_a_history_to_a_score(quality, repo, tmp_path):
    blind = tmp_path / "blind"
    for case in (blind / "cases").glob("*/"):
        assert repo.at(case).git("log", "--all", "--format=%s") == "base"
        assert "if values" not in repo.at(case).git("cat-file", "--batch-all-objects", "--batch")
    assert "| lines that the fix changed | 1 of 1 |" in quality("reach", "--clones", repo.path)

    for step, folder, reader in (
        ("review", blind / "arms/rdd/prompts", rdd_reader),
        ("plain", blind / "arms/plain/prompts", plain_reader),
        ("judge", tmp_path / "key/judge", judge),
    ):
        while "2 of 2 cases are done" not in quality(step):
            assert answer_all(folder, reader)

    score = quality("score")
    assert "| bugs found | 1 of 1 | 0 of 1 |" in score
    assert "| bugs blocked | 1 of 1 | 0 of 1 |" in score
    assert "|   without cause | 0 of 1 | 1 of 1 |" in score
    assert "| lenses that needed a look | 1 of 2 | not seen |" in score
