"""`rdd-bench run`: on tools that are bad on purpose, on bad corpora, and on rdd."""

import pytest
from models import LOGIN, ORDINARY

from rdd_bench import journeys
from rdd_bench.problem import Problem

OWNER = 'by_design = { kind = "human-authority", quote = "Ask the owner" }'
ARCHIVE = """[archive]
mode = "on"
steps = [{ run = "rdd rest", ends = "done" }, { run = "rdd zip", ends = "done" }]"""
ON = 'mode = "on"\n'
STEP = 'steps = [{ run = "rdd review", ends = "approved" }]'


def blocks(result):
    return {kind: number for kind, number in result["totals"]["blocks"].items() if number}


def test_good_advice_is_run_and_completes_the_journey(bench):
    exit_code, result = bench.drive("good")
    assert (exit_code, blocks(result), result["build"]["hash"]) == (0, {"in_band": 1}, "good")
    assert [call["state"] for call in result["journeys"][0]["calls"]] == ["locked", "done", "approved"]


@pytest.mark.parametrize(
    ("flaw", "why", "kind"),
    [
        ("missing", "does not exist", "in_band"),
        ("idle", "did not move the flow", "in_band"),
        ("placeholder", "(tool unlock <KEY>) with no runnable command", "out_of_band"),
        ("silent", "stopped with no runnable command", "out_of_band"),
        ("step", "(unlock) with no runnable command", "in_band"),
        ("idle-after-an-edit", "did not move the flow", "in_band"),
        ("two-forms", "(tool rest) with no runnable command", "in_band"),
        ("vague-choice", "(Or start over) with no runnable command", "in_band"),
        ("reason-in-json-only", "its reason only in the JSON", "in_band"),
        ("advice-in-json-only", "not in the text", "in_band"),
    ],
)
def test_a_bad_tool_is_caught(bench, flaw, why, kind):
    exit_code, result = bench.drive(flaw, more='edit = ["unlock"]')
    [journey] = result["journeys"]
    assert (exit_code, journey["status"], journey["calls"][0]["block"]) == (1, "failed", kind)
    assert why in journey["reason"]


def test_a_declaration_excuses_a_block_only_with_its_quote_and_a_dead_end_fails(bench):
    exit_code, result = bench.drive("no-advice", more=f'world = ["unlock"], {OWNER}')
    assert (exit_code, blocks(result)) == (0, {"by_design": 1})
    exit_code, result = bench.drive("silent", more=f'world = ["unlock"], {OWNER}')
    assert (exit_code, blocks(result)) == (1, {"out_of_band": 1})
    exit_code, result = bench.drive("no-advice", more='dead_end = "Nothing unlocks it."')
    assert (exit_code, blocks(result)) == (1, {"dead_end": 1})


def test_a_missing_command_is_unsupported_and_stays_out_of_the_totals(bench):
    exit_code, result = bench.drive("good", journeys=ARCHIVE)
    locked, archive = result["journeys"]
    assert (exit_code, archive["status"], archive["metrics"]) == (0, "unsupported", None)
    assert result["totals"] == locked["metrics"]
    exit_code, result = bench.drive("good", "--only", "archive", journeys=ARCHIVE)
    assert (exit_code, result["counts"]) == (1, {"completed": 0, "failed": 0, "unsupported": 1})


def test_a_set_up_that_git_does_not_confirm_fails_its_journey(bench):
    unproved = f'[other]\nmode = "on"\ngiven = ["git init", "prove status => HEAD detached"]\n{STEP}'
    exit_code, result = bench.drive("good", "--only", "other", journeys=unproved)
    assert exit_code == 1 and "not proved" in result["journeys"][0]["reason"]


@pytest.mark.parametrize(
    ("journey", "why"),
    [
        (STEP, "`mode`"),
        (f'mode = "maybe"\n{STEP}', "maybe"),
        (ON + STEP.replace(" }", f', {OWNER}, dead_end = "x" }}'), "both `dead_end` and `by_design`"),
        (ON + STEP.replace(" }", f", {OWNER.replace('human-authority', 'too-hard')} }}"), "too-hard"),
        (ON + STEP.replace("ends", "edns"), "edns"),
        (ON + 'steps = ["use repo"]', "no step runs a command"),
        (ON + f'given = ["use nothing"]\n{STEP}', "'nothing' is missing"),
        (ON + f'given = ["use repo", "git rm README.md"]\n{STEP}', "does not `prove`"),
        (ON + f'given = ["dance"]\n{STEP}', "starts with none of"),
    ],
)
def test_a_mistake_in_a_corpus_is_named(tmp_path, journey, why):
    (tmp_path / "mine.toml").write_text(f"[one]\n{journey}")
    with pytest.raises(Problem, match=why):
        journeys.load([tmp_path / "mine.toml"])


def test_the_corpus_is_validated_before_anything_runs(bench):
    exit_code, result = bench.drive(
        "good", "--only", "locked", "--out", "out.json", journeys=f"[other]\n{STEP}"
    )
    assert (exit_code, result["error"]["code"]) == (2, "corpus_invalid")
    assert not (bench.place.path / "out.json").exists()


def test_the_shipped_corpus_is_valid_and_excuses_nothing():
    files = [journeys.FOLDER / f"{name}.toml" for name in journeys.CORE]
    loaded = journeys.load(files).journeys
    steps = [step for one in loaded.values() for step in one.steps if not isinstance(step, str)]
    assert len(loaded) >= 60 and not any(step.by_design or step.dead_end for step in steps)
    assert {file.stem for file in journeys.FOLDER.glob("*.toml")} == {
        *journeys.CORE,
        "fixtures",
        "damaged-store",
    }


def test_a_clean_review_takes_rdd_one_command_and_no_token(bench):
    exit_code, result = bench("run", "--binary", "rdd", "--only", "readme-edit", "one-lens", "four-lenses")
    figures = [journey["metrics"] for journey in result["journeys"]]
    assert (exit_code, result["build"]["version"]) == (0, bench.place.rdd("--version").version)
    assert [(one["commands_to_completion"], one["model_runs"]) for one in figures] == [(1, 0), (1, 1), (1, 4)]
    assert (result["totals"]["manual_tokens"], result["totals"]["human_prompts"], blocks(result)) == (
        0,
        0,
        {},
    )


def test_the_axes_add_journeys_and_a_replayed_repository_is_only_read(bench, repo):
    repo.commit({"shapes.py": ORDINARY})
    commit = repo.commit({"auth/login.py": LOGIN})
    axes = ("--axis", "real-world", "damaged-store", "--commits", "1")
    exit_code, result = bench("run", "--binary", "rdd", *axes, "--only", "real-world", "informing-gate")
    assert exit_code == 0 and blocks(result) == {"self_recovered": 1}
    assert result["journeys"][1]["name"] == f"real-world/{commit[:12]}"
    assert result["journeys"][1]["metrics"]["model_runs"] == 4
    assert not (repo.path / ".git/rdd").exists() and not repo.git("status", "--porcelain")
