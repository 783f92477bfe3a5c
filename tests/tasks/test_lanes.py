"""One writer per lane, across the worktrees of a clone."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rdd.tasks.lanes import lane, overlap


def test_of_overlapping_claims_at_the_same_moment_exactly_one_wins(project):
    for number, glob in enumerate(["src/**", "**/*.py", "src/new/*.py", "src/*/lexer.*"]):
        project.plan({"paths": [glob]}, name=f"task{number}")
    project.commit()
    trees = [project.worktree(f"tree{number}") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: trees[n].rdd("task", "start", f"task{n}", "--trust"), range(4)))
    (winner,) = [number for number, result in enumerate(results) if result.outcome == "started"]
    for loser in results[:winner] + results[winner + 1 :]:
        assert loser.code == "lane_held" and str(trees[winner].path) in loser.error["message"]
    trees[winner].rdd("task", "done")
    assert trees[winner - 1].follow(results[winner - 1]).outcome == "started"


def test_an_idle_worktrees_lane_is_taken_over_by_a_persons_decision(project):
    idle = project.worktree("idle")
    idle.begin()
    held = project.refusal("lane_held", "task", "start", "parser")
    assert project.choose(project.choose(held, "--take-over"), "--relayed").outcome == "started"
    assert idle.rdd("task", "done").code == "phase_not_held"
    assert project.rdd("task", "done").outcome == "done"


def test_a_claim_moves_with_its_worktree_and_ends_with_it(project):
    project.worktree("first").begin()
    project.git("worktree", "move", "../first", "../moved")
    assert "moved" in project.rdd("task", "start", "parser").error["message"]
    shutil.rmtree(project.path.parent / "moved")
    assert project.states() == {"core": "ready"}
    project.git("worktree", "prune")
    project.git("branch", "--delete", "first")
    assert project.worktree("first").rdd("task", "check").outcome == "no_task"
    assert project.rdd("task", "start", "parser").outcome == "started"


def test_a_worktree_that_comes_back_does_not_share_the_lane_it_lost(project):
    away = project.worktree("away")
    away.begin()
    away.path.rename(away.path.with_name("unplugged"))
    project.begin(name="second")
    away.path.with_name("unplugged").rename(away.path)
    assert away.rdd("task", "start", "parser").code == "lane_held"


def test_abandoning_frees_only_this_worktrees_lane_unless_a_person_says_more(project):
    other = project.worktree("other")
    project.begin({}, {"name": "docs", "paths": ["docs/"]})
    other.rdd("task", "start", "parser")
    own = project.rdd("task", "abandon")
    assert (len(own.released), len(own.kept)) == (1, 1)
    other.write("stray.py", "x = 1\n")
    assert other.breaches() == ["stray.py"]
    assert project.rdd("task", "abandon").code == "person_required"
    assert project.choose(project.choose(own, "--everywhere"), "--relayed").kept == []
    assert other.rdd("task", "check").outcome == "no_task"


def test_two_tasks_both_write_the_changelog(project):
    other, free = project.worktree("other"), project.worktree("free")
    for number, tree in enumerate([project, other]):
        tree.begin({"paths": [f"part{number}/", "CHANGES.md"]}, name=f"task{number}")
        tree.write("CHANGES.md", f"Part {number}.\n")
    for path, is_denied in [("CHANGES.md", False), ("part0/a.py", True)]:
        call = json.dumps({"cwd": str(free.path), "tool_name": "Write", "tool_input": {"file_path": path}})
        assert ("deny" in free.run("rdd", "hook", "pre-tool", stdin=call).stdout) == is_denied
    assert [tree.rdd("task", "done").outcome for tree in (project, other)] == ["done", "done"]


def test_two_worktrees_share_a_task_and_merge_their_lanes(project):
    other = project.worktree("other")
    project.begin(
        {}, {"name": "docs", "paths": ["docs/"]}, {"name": "last", "after": ["docs"], "paths": ["NEWS"]}
    )
    assert other.rdd("task", "start", "parser").phase["name"] == "docs"
    assert "under way" in project.rdd("task", "start", "parser", "--phase", "last").error["message"]
    project.plan({"paths": ["**"]}, {"name": "docs", "paths": ["docs/"]})
    assert project.rdd("task", "amend", "--relayed").code == "lane_held"
    other.commit({"docs/parser.md": "How to parse\n"})
    other.rdd("task", "done")
    assert "does not have its docs/parser.md" in project.rdd_text("task", "status").text
    project.git("merge", "--quiet", "other")
    assert "does not have" not in project.rdd_text("task", "status").text
    assert project.follow(project.follow(project.rdd("task", "done"))).finished


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("src/**", "src/parser/*.py", True),
        ("src/a*.py", "src/*z.py", True),
        ("*.py", "docs/", True),
        ("CHANGES.md a/", "CHANGES.md b/", False),
        ("*.md", "docs/", False),
        ("docs/", "docs/", True),
        ("AGENTS.md", "AGENTS.md", True),
        ("src/My.app", "src/My.app/x.cs", True),
        ("Src/", "src/a.py", True),
        ("app/[id]/page.tsx", "app/*/page.tsx", True),
        ("src/** !src/*.py", "src/**/*.py", True),
        (".", "a/b", True),
        ("src/** !src/gen/**", "src/gen/**", False),
        ("*.py", "*.js", False),
        ("src/parser/", "src/parser2/", False),
        ("README.md Makefile", "src/**", False),
        ("tests/test_a*.py", "tests/test_b*.py", False),
        ("src/*.py", "src/sub/*.py", False),
    ],
)
def test_overlap_is_found_before_any_file_exists(tmp_path, first, second, shared):
    found = overlap(first.split(), second.split(), str(tmp_path))
    assert bool(found) == shared == bool(overlap(second.split(), first.split(), str(tmp_path)))


NAMES = st.sampled_from(["a", "b", "*", "**", "a*", "*b", "?", "[ab]", "*a*"])
GLOBS = st.builds(
    "{}{}".format, st.sampled_from(["", "", "!"]), st.lists(NAMES, min_size=1, max_size=3).map("/".join)
)
PATHS = ["/".join(names) for depth in (1, 2, 3) for names in product(["a", "b", "ab", "x"], repeat=depth)]


@given(st.lists(GLOBS, min_size=1, max_size=3), st.lists(GLOBS, min_size=1, max_size=3))
def test_overlap_agrees_with_what_the_lanes_allow(first, second):
    in_first, in_second = lane(first), lane(second)
    if found := overlap(first, second, "/nowhere"):
        assert in_first(found) and in_second(found)
    else:
        assert not any(in_first(path) and in_second(path) for path in PATHS)
