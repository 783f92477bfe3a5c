"""A dismissal is recorded as signed only if a listed maintainer signed that very one."""

import os

import pytest
from models import BUGGY_LOGIN, ORDINARY, blocker

SIGNED_ONLY = '[strict]\ndismissals = ["signed"]'
TWO_BUGS = {"shapes.py": ORDINARY + "print(BUG)\nprint(BUG + 1)\n"}


def test_a_maintainer_in_another_clone_signs_and_the_strict_gate_accepts(team):
    team.set_policy(SIGNED_ONLY)
    author, maintainer, ci = team.clone("author"), team.clone("maintainer"), team.clone("ci")
    [found] = team.propose(author, {"auth/login.py": BUGGY_LOGIN}, outcome="changes_requested").findings
    made_up = (
        "review",
        "dismiss",
        found["id"],
        "--reason",
        "A test hook",
        "--maintainer-authorization",
        "yes",
    )
    refused = author.refusal("authorization_invalid", *made_up)
    assert author.choose(refused, "--relayed").outcome == "approved"
    shared = team.share(author)
    assert "does not accept how" in team.gate(ci).gaps[0]["reason"]

    key = (author.home / ".ssh").rename(author.home / "away")
    asked = author.choose(author.follow(shared), "authorize")
    assert asked.code == "key_unusable"
    (key / "id_ed25519").rename(author.home / ".ssh/id_ed25519")
    signed = maintainer.choose(asked, "authorize")
    assert author.choose(signed, "dismiss").outcome == "approved"
    team.share(author)
    [receipt] = team.gate(ci).receipts
    [dismissal] = receipt["dismissals"]
    assert (dismissal["authorization"], dismissal["signer"]) == ("signed", team.fingerprint("maintainer"))


def test_any_other_authorization_is_refused_and_never_recorded(team):
    author = team.clone("author")
    own_policy = {".rdd/policy.toml": team.policy(maintainers=["author"])}
    reviewed = team.propose(author, TWO_BUGS | own_policy, outcome="changes_requested")
    first, second = (found["id"] for found in reviewed.findings)
    as_maintainer = ("--key", team.folder / "maintainer")
    genuine = author.rdd("review", "authorize", first, *as_maintainer).token
    own = author.rdd("review", "authorize", first)
    assert not own.listed and "--change" in own.choices[0]["argv"]
    others = [
        ("not one that rdd issued", ""),
        ("not one that rdd issued", genuine[:-40]),
        ("lists under `maintainers`", own.token),
        ("another finding", author.rdd("review", "authorize", second, *as_maintainer).token),
        (
            "another state",
            author.rdd("review", "authorize", first, "--change", "0" * 64, *as_maintainer).token,
        ),
    ]
    store = author.path / ".git/rdd/reviews.sqlite3"
    before = store.read_bytes()
    for why, token in others:
        refused = author.rdd(
            "review", "dismiss", first, "--reason", "No", "--maintainer-authorization", token
        )
        assert refused.code == "authorization_invalid" and why in refused.error["message"], refused
    assert store.read_bytes() == before

    wrapped = f" {genuine[:70]}\r\n{genuine[70:]}\n"  # as a chat window leaves it
    accepted = author.rdd("review", "dismiss", first, "--maintainer-authorization", wrapped)
    assert {found["id"]: found["state"] for found in accepted.findings} == {
        first: "dismissed",
        second: "open",
    }


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_policy_may_take_a_terminals_word_but_not_an_agents(team):
    team.set_policy('[strict]\ndismissals = ["terminal"]')
    author = team.clone("author")
    team.model.finds(blocker("user.password_hash !="))
    [found] = team.propose(author, outcome="changes_requested").findings
    author.rdd("review", "dismiss", found["id"], "--relayed", "--reason", "Hashes are public here")
    judged = author.rdd("review", "validate", "--gate", "pre-pr", "--strict")
    assert judged.exit_code == 1 and "authorize" not in judged.stdout
    confirm = judged.choices[0]
    author.at_terminal(*confirm["argv"][1:], answers=[("Why", "They are public\n"), ("[y/N]", "y\n")])
    [receipt] = author.rdd("review", "validate", "--gate", "pre-pr", "--strict").receipts
    assert [dismissal["authorization"] for dismissal in receipt["dismissals"]] == ["terminal"]
