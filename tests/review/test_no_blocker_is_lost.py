"""Everyday work must not get a blocker approved, or make a review forget it."""

import pytest
from models import ORDINARY, blocker
from stories import BUGGY, NOTHING, SHELF, STOCK, block, finding, on_main
from teams.conftest import Team

REMARKED = BUGGY.replace("* 3", "* 3  # in metres")
BADLY_FIXED = BUGGY.replace("* 3", "* 4")
BROKEN_STOCK = STOCK.replace("name, 0", "name")
ON_THE_CALLER = blocker(
    "return stock_of(name) > 0", 5, "shelf.py", claim="stock_of gives None for a new name."
)
ONLY_SIGNED = '[strict]\ndismissals = ["signed"]\n'


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def gate(place, name="pre-pr"):
    return place.rdd("review", "validate", "--gate", name, "--strict").outcome


def dismiss(place, blocked):
    words = ("review", "dismiss", blocked.findings[0]["id"], "--reason", "It is meant.", "--relayed")
    assert place.rdd(*words).outcome == "approved"


def assert_still_blocked(place, model, *words):
    before = len(model.calls)
    outcome = place.rdd("review", *words).outcome
    roles = [call["role"] for call in model.calls[before:]]
    told = f"{outcome} after the runs {roles}; the pre-pr gate says {gate(place)}"
    assert outcome in ("changes_requested", "escalated"), told


# A fix is left out


@pytest.mark.parametrize("way", ["staged", "committed", "restored"])
def test_the_same_guard_in_another_file_does_not_stand_in_for_one_that_is_left_out(topic, model, way):
    def text(name, guard=""):
        return f"def {name}(values):\n{guard}    return {name}_total(values) / len(values)\n"

    names, guard = ("mean", "share"), "    if not values:\n        return 0\n"
    for name in names:
        topic.write(f"{name}.py", text(name))
    topic.git("add", "--all")
    claims = [blocker(f"return {name}_total(values) / len(values)", 2, f"{name}.py") for name in names]
    model.script(lens=finding(*claims))
    block(topic)
    for name in names:
        topic.write(f"{name}.py", text(name, guard))
    assert topic.rdd("review").outcome == "approved"
    topic.git("add", "share.py")  # and mean.py stays in the index as it was blocked
    model.script(lens=finding(claims[0]), validator="open")
    if way == "committed":
        topic.git("commit", "--quiet", "--message", "work")
    if way == "restored":
        topic.git("restore", "mean.py")
    flags = {"staged": ["--projection", "staged"], "committed": ["--committed-only"], "restored": []}
    assert_still_blocked(topic, model, *flags[way])


def test_a_fix_of_indentation_is_missed_when_it_is_left_out(topic, model):
    early = "def total(rows):\n    net = 0\n    for row in rows:\n        net += row\n        return net\n"
    topic.commit({"total.py": early, "new.py": ORDINARY})
    model.script(lens=finding(blocker("return net", 5, "total.py")))
    block(topic)
    topic.write("total.py", early.replace("        return", "    return"))
    topic.write("new.py", ORDINARY + "print(area(4, 5))\n")
    assert topic.rdd("review").outcome == "approved"
    topic.git("commit", "--quiet", "--message", "more", "new.py")
    model.script(lens=finding(blocker("return net", 5, "total.py")), validator="open")
    assert_still_blocked(topic, model, "--committed-only")


def test_a_fix_in_a_test_file_is_missed_when_it_is_left_out(topic, model):
    test = "def test_cleanup():\n    remove_folder(os.environ.get('SCRATCH', '/'))\n"
    topic.commit({"tests/test_cleanup.py": test, "new.py": ORDINARY})
    claim = blocker("remove_folder(os.environ.get('SCRATCH', '/'))", 2, "tests/test_cleanup.py")
    model.script(lens=finding(claim))
    block(topic)
    topic.write("tests/test_cleanup.py", test.replace(":\n", ":\n    assert os.environ['SCRATCH']\n"))
    topic.write("new.py", ORDINARY + "print(area(4, 5))\n")
    assert topic.rdd("review").outcome == "approved"
    topic.git("commit", "--quiet", "--message", "more", "new.py")
    model.script(lens=finding(claim), validator="open")
    assert_still_blocked(topic, model, "--committed-only")


# A remark on the blocked line


def test_a_remark_closes_no_blocker_in_a_file_that_has_a_receipt(topic, model):
    topic.commit({"new.py": ORDINARY})
    assert topic.rdd("review").outcome == "approved"
    topic.commit({"caller.py": "size = area('1', '2')\n"})
    model.script(lens=finding(blocker("return width * height", 2, "new.py")), validator="open")
    block(topic)
    topic.commit({"new.py": ORDINARY.replace("* height", "* height  # to do")})
    assert_still_blocked(topic, model)


def test_a_remark_closes_no_blocker_in_a_file_that_was_checked(topic, model):
    topic.commit({"new.py": BUGGY})
    assert topic.rdd("review", "--reviewer", "builtin").outcome == "checked"
    block(topic)
    topic.commit({"new.py": REMARKED})
    assert_still_blocked(topic, model, "--reviewer", "builtin")


def test_a_remark_closes_no_blocker_on_the_default_branch(published, model):
    published.commit({"new.py": BUGGY})
    block(published)
    published.git("push", "--quiet")
    block(published)
    published.write("new.py", REMARKED)
    assert_still_blocked(published, model)


# A dismissal that the policy does not accept


def test_a_remark_does_not_make_a_weak_dismissal_pass(topic, model):
    on_main(topic, {".rdd/policy.toml": ONLY_SIGNED})
    topic.commit({"new.py": BUGGY})
    dismiss(topic, block(topic))
    assert gate(topic) == "uncovered"
    topic.commit({"new.py": REMARKED})
    topic.rdd("review")
    assert gate(topic) == "uncovered"


@pytest.mark.parametrize("story", ["on a caller", "renamed", "on a file with a receipt"])
def test_ci_refuses_the_weak_dismissal_that_the_authors_gate_refuses(team, story):
    team.set_policy(ONLY_SIGNED)
    team.publish({"stock.py": STOCK, "shelf.py": SHELF})
    author = team.clone("author")
    author.git("switch", "--quiet", "--create", "topic")
    if story == "on a caller":
        author.commit({"stock.py": BROKEN_STOCK})
        team.model.script(lens=finding(ON_THE_CALLER))
    elif story == "renamed":
        author.commit({"stock.py": STOCK + "\n\n" + BUGGY})
    else:
        author.commit({"new.py": ORDINARY})
        author.rdd("review")
        author.commit({"caller.py": "size = area('1', '2')\n"})
        team.model.script(lens=finding(blocker("return width * height", 2, "new.py")))
    dismiss(author, block(author))
    team.model.script(lens=NOTHING)
    if story == "renamed":
        author.git("mv", "stock.py", "store.py")
        author.commit()
        assert author.rdd("review").outcome == "approved"
    assert gate(author) == "uncovered"
    author.git("push", "--quiet", "--set-upstream", "origin", "topic")
    team.share(author)
    assert team.gate(team.clone("ci")).outcome == "uncovered"


# The next edit is no longer taken for the correction. A lens need not find a bug twice.


def stash_and_review(place):
    place.git("stash", "--quiet", "--include-untracked")
    place.rdd("review")
    place.git("stash", "pop", "--quiet")


def review_the_other_file_staged(place):
    place.git("add", "other.py")
    assert place.rdd("review", "--projection", "staged").outcome == "approved"


BETWEEN = {
    "a review of another staged file": review_the_other_file_staged,
    "a stash": stash_and_review,
    "a new branch": lambda place: place.git("switch", "--quiet", "--create", "fix"),
    "a renamed branch": lambda place: place.git("branch", "--move", "better-name"),
}


@pytest.mark.parametrize("between", BETWEEN)
def test_a_bad_fix_goes_to_the_validator_after(topic, model, between):
    topic.write("new.py", BUGGY)
    topic.write("other.py", ORDINARY)
    block(topic)
    model.script(lens=NOTHING)
    BETWEEN[between](topic)
    topic.write("new.py", BADLY_FIXED)
    assert_still_blocked(topic, model)


def test_both_of_two_blocked_paths_go_to_the_validator(topic, model):
    topic.write("api/new.py", BUGGY)
    topic.write("web/page.py", "def width(page):\n    return BUG(page) + 1\n")
    block(topic, "--path", "api")
    block(topic, "--path", "web")
    model.script(lens=NOTHING, validator="fixed")
    topic.write("api/new.py", BADLY_FIXED)
    topic.write("web/page.py", "def width(page):\n    return page + 1\n")
    topic.rdd("review")
    assert len({id for call in model.calls if call["role"] == "validator" for id in call["ids"]}) == 2


def test_a_blocker_outlives_a_refuter_that_was_down(topic, model):
    topic.write("new.py", BUGGY)
    model.script(fail=["refuter"])
    assert topic.rdd("review").outcome != "approved"
    model.script(lens=NOTHING)
    topic.write("new.py", REMARKED)
    assert_still_blocked(topic, model)


def test_a_blocker_on_a_caller_outlives_an_unrelated_edit_of_that_caller(topic, model):
    on_main(topic, {"stock.py": STOCK, "shelf.py": SHELF})
    topic.write("stock.py", BROKEN_STOCK)
    topic.write("shelf.py", SHELF + "\n\nprint('loaded')\n")
    model.script(lens=finding(ON_THE_CALLER))
    block(topic)
    model.script(lens=NOTHING, validator="open")
    topic.git("restore", "shelf.py")
    assert_still_blocked(topic, model)


def test_a_blocker_that_is_committed_after_a_flip_of_the_switch_is_searched_for(repo, model):
    repo.write("new.py", BUGGY)
    block(repo)
    repo.rdd("review", "mode", "disable")
    repo.rdd("review", "mode", "enable")
    repo.write("NOTES.md", "Heights are in metres.\n")
    block(repo)
    repo.commit()
    assert_still_blocked(repo, model)


# Others


def test_a_failed_check_fails_the_gate_until_it_has_run_again(topic, model):
    policy = "[[check]]\nname = 'unit'\nrun = 'git grep -q cents money.py'\n"
    on_main(topic, {".rdd/policy.toml": policy, "money.py": "cents = 100\n"})
    topic.commit({"mean.py": "from money import cents\n"})
    assert topic.rdd("review", "--trust").outcome == "approved"
    on_main(topic, {"money.py": "pence = 100\n"})
    block(topic)
    assert gate(topic) == "uncovered"
    topic.commit({"NOTES.md": "It counts money.\n"})
    assert (topic.rdd("review", "status").outcome, gate(topic)) == ("changes_requested", "uncovered")


def test_a_raise_outlives_a_remark_on_its_line(topic, model):
    topic.write("new.py", ORDINARY)
    security = {"path": "new.py", "quote": "return width * height", "reason": "It sizes a buffer."}
    model.script(lens={**NOTHING, "security": security}, fail=["risk", "resilience", "readability"])
    assert topic.rdd("review").outcome != "approved"
    topic.write("new.py", ORDINARY.replace("* height", "* height  # in bytes"))
    assert topic.rdd("review").outcome != "approved"


def test_a_low_risk_receipt_ends_when_the_policy_raises_its_file(topic, model):
    topic.commit({"docs/prices.md": "A hat costs 3.\n"})
    assert topic.rdd("review").outcome == "passed"
    on_main(topic, {".rdd/policy.toml": '[[path]]\nmatch = "docs/"\nat_least = "medium"\n'})
    assert topic.rdd("review", "validate", "--gate", "pre-pr").outcome == "uncovered"
