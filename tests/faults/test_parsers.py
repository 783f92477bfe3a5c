"""Properties of what we parse ourselves. `make fuzz` runs these, and all others, on many more examples."""

import os
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from faults.rig import posix_only
from harness import Place, sealed_environment
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rdd.agents.blocks import MARKDOWN, SCRIPT
from rdd.config import policy
from rdd.git import history, search, worktree
from rdd.git.deliveries import pushed_refs
from rdd.git.freeze import freeze
from rdd.git.repo import find
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Refusal
from rdd.model.change import Scope
from rdd.reviewers import replies
from rdd.support import globs, linediff

runs_git = settings(max_examples=max(1, settings.default.max_examples // 10))


def texts(*pieces, least=0, most=12):
    return st.lists(st.sampled_from(pieces), min_size=least, max_size=most).map("".join)


# No two of these differ by letter case or by normal form alone, which some disks ignore.
NAMES = texts(*'a \t\n\r"\\:*?-#1u\x1b字', "? ", "1 .M ", least=1, most=4)
PATHS = NAMES | st.builds("folder {}/{}".format, NAMES, NAMES)
TREES = st.dictionaries(PATHS, texts("needle\n", "hay\r\n", "no end", "missing\n", most=4), max_size=5)


@contextmanager
def new_repository(name="work"):
    with tempfile.TemporaryDirectory() as folder:
        place = Place(Path(folder, name), sealed_environment(Path(folder)))
        place.git("init", "--quiet", "--template=")
        with patch.dict(os.environ, place.env, clear=True):
            yield place, find(str(place.path))


@posix_only
@runs_git
@given(TREES, TREES, st.booleans())
@example({"a": "needle\n"}, {"1 .M \n": "needle\n"}, True)
def test_the_frozen_change_leads_from_the_old_files_to_the_new(old, new, staged):
    with new_repository() as (place, repo):
        place.commit(old)
        for path in old:
            (place.path / path).unlink()
        for path, text in new.items():
            place.write(path, text)
        if staged:
            place.git("add", "--all")
        with Snapshot(repo) as snapshot:
            files = freeze(snapshot, Scope()).files
            gone = {file.edit.before.path: file.old_bytes.decode() for file in files if file.edit.before}
            come = {file.edit.after.path: file.new_bytes.decode() for file in files if file.edit.after}
        assert (gone.items(), come.items()) == (old.items() - new.items(), new.items() - old.items())
        listed = worktree.read_files(repo)
        assert (listed.tree.keys(), listed.uncommitted) == (new.keys(), {*gone, *come})


@posix_only
@runs_git
@given(TREES, texts(*"a \t\r\x1b\x0c\u2028%字", "%x00", least=1), texts(*"a/\xa0\u2028\"'%(字#", most=4))
@example({"a\nb": "hay\r\nneedle\n"}, "", "")
def test_branches_subjects_and_mentions_are_read_as_they_were_written(files, subject, branch):
    with new_repository() as (place, repo):
        first = place.commit()
        place.git("switch", "--quiet", "--create", branch := f"b{branch.replace('/', '/a')}")
        head = place.commit(files, subject := f"s{subject}s")
        assert history.commits(repo, "HEAD", 1) == [(head, first, subject)]
        with Snapshot(repo) as snapshot:
            frozen = freeze(snapshot, Scope())
        assert (frozen.status.branch, frozen.head, frozen.base.commit) == (branch, head, first)
        holders = {path for path, text in files.items() if "needle" in text.split("\n")}
        assert search.used_outside(repo, {"needle"}, holders) == set()
        for path in holders:
            assert search.used_outside(repo, {"needle"}, holders - {path}) == {"needle"}


HASHES = st.sampled_from(["0" * 40, "a" * 40, "b" * 64])
REFS = texts("refs/heads/a", "字", "\x85", "\u2028", "\xa0", least=1, most=3)


@given(st.lists(st.tuples(REFS | st.just("HEAD@{1 day ago}"), HASHES, REFS, HASHES), min_size=1), st.binary())
def test_each_pushed_ref_is_read_and_noise_is_none(rows, noise):
    said = "".join(" ".join(row) + "\n" for row in rows).encode()
    read = [(push.source, push.ours, push.target, push.theirs or "0" * 40) for push in pushed_refs(said)]
    assert read == [row for row in rows if row[1].strip("0")]
    assert pushed_refs(said + b"?\n" + noise) is None


FILES = texts("a\n", "b\n", "c\n", "\n", "a\r\n", "d", most=30).map(str.encode)
LONG_FILES = FILES | st.builds(lambda part, times: part * times, FILES, st.integers(5, 30))


@given(LONG_FILES, LONG_FILES)
def test_a_diff_leads_from_the_old_lines_to_the_new(before, after):
    old, new, built, done = linediff.split(before), linediff.split(after), [], 0
    for hunk in linediff.diff(old, new):
        assert hunk.old.start >= done and (hunk.old or hunk.new)
        built += old[done : hunk.old.start]
        assert len(built) == hunk.new.start
        built += new[hunk.new.start : hunk.new.stop]
        done = hunk.old.stop
    assert b"".join(built + old[done:]) == after


@given(FILES, FILES, FILES)
def test_a_replay_is_the_edit_itself_on_its_own_base_and_the_same_from_either_side(before, after, base):
    assert linediff.replay(before, after, before) == linediff.replay(before, after, after) == after
    assert linediff.replay(before, after, base) == linediff.replay(before, base, after)


@given(FILES, FILES, FILES, FILES)
def test_edits_on_either_side_of_a_landmark_are_both_kept(top, bottom, new_top, new_bottom):
    def joined(above, below):
        return above + b"\nthe\nlandmark\n" + below.upper()

    merged = linediff.replay(joined(top, bottom), joined(new_top, bottom), joined(top, new_bottom))
    assert merged == joined(new_top, new_bottom)


MARKS = ["<!-- rdd:begin -->", "<!-- rdd:end -->", "# rdd:begin", "# rdd:end"]


@given(texts(*MARKS, "\n", "\n", "\r\n", " ", "\ufeff", "mine"), st.sampled_from([MARKDOWN, SCRIPT]))
def test_stray_marks_are_either_one_block_or_rejected(text, marks):
    try:
        marks.find(text)
    except ValueError:
        assert "rdd:" in text
        return
    marked = marks.put(text, "ours")
    assert marks.read(marked) == "ours" and marks.put(marked, "ours") == marked
    assert marks.drop(marked).split() == marks.drop(text).split()


JSON_PIECES = [*'{}[],:"\\ \n1', '"inspected":true', '"findings":', '"verdicts":', '{"id":"a"}', "\ud800"]


@given(st.sampled_from(["lens", "refuter", "validator"]), texts(*JSON_PIECES, "<think>", "```", most=20))
def test_noise_is_a_reply_only_if_it_says_what_a_reply_must(role, noise):
    for text in (noise, '{"inspected":true,' + noise + "}"):
        with suppress(replies.Unreadable):
            replies.parse(role, text)
            assert all(key in text for key in (["inspected", "findings"] if role == "lens" else ["verdicts"]))


KEYS = st.sampled_from(["format", "match", "at_least", "name", "contains", "run", "timeout", "Level", "a.b"])
VALUES = st.sampled_from(['"a"', '"HIGH "', '""', '["a"]', "[]", "[[1]]", "{}", "nan", "1", "2026-01-01"])
TABLES = st.sampled_from(["[[path]]", "[[rule]]", "[[check]]", "[strict]", "[path]", "[[strict]]"])


@given(st.lists(TABLES | st.builds("{} = {}".format, KEYS, VALUES), max_size=6))
def test_a_policy_means_the_same_however_it_is_saved(lines):
    def read(text):
        try:
            return policy.parse(text.encode(), "policy")
        except Refusal as refusal:
            return refusal.code

    assert read("\n".join(lines)) == read("\ufeff" + "\r\n\r\n".join(lines))


@given(texts(*"a/*?[]!^\\-. ", "**", least=1), st.lists(texts(*"a[]-", least=1, most=2), min_size=1))
def test_a_glob_that_matches_a_folder_matches_what_is_in_it(glob, names):
    matches, folder = globs.matcher([glob]), "/".join(names)
    assert matches(f"{folder}/a") or not matches(folder)
