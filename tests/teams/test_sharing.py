"""Receipts travel through git, and count elsewhere only under a key that the policy lists."""

import shutil

from models import LOGIN, ORDINARY, blocker

BUILTIN = {"flags": ("--reviewer", "builtin"), "outcome": "checked"}


def test_a_shared_receipt_covers_in_another_clone_and_outlives_an_amend(team):
    author, ci = team.clone("author"), team.clone("ci")
    team.model.finds(blocker("user.password_hash !=", severity="warning"))
    team.propose(author, flags=("--reviewer", f"{team.model.name} --token=ghp_{'k3J9vQ7mZ2xW' * 3}"))
    before = author.git("status", "--porcelain", "--branch"), author.git("rev-parse", "HEAD")
    shared = author.rdd("review", "share")
    assert (shared.files, shared.listed, shared.uncovered, shared.needs) == (
        ["auth/login.py"],
        True,
        [],
        "person",
    )
    assert (author.git("status", "--porcelain", "--branch"), author.git("rev-parse", "HEAD")) == before
    assert author.git("ls-remote", "origin", "refs/rdd/*") == ""  # rdd itself pushes nothing
    author.choose(shared, "push")

    everything = author.git("log", "--patch", shared.ref)
    assert "auth/login.py" in everything
    assert not any(text in everything for text in ("password", "timing", "k3J9vQ7mZ2xW"))

    author.git("commit", "--quiet", "--amend", "--message", "Reworded")
    author.git("push", "--quiet", "--force")
    ci.git("pull", "--quiet", "origin", "topic")
    unfetched = ci.rdd("review", "validate", "--gate", "pre-pr", "--strict")
    assert unfetched.uncovered == ["auth/login.py"]
    ci.choose(unfetched, "fetch")
    [receipt] = ci.rdd("review", "validate", "--gate", "pre-pr", "--strict").receipts
    assert (receipt["outcome"], receipt["signer"]) == ("approved", team.fingerprint("author"))
    assert not (ci.path / ".git/rdd").exists()

    author.commit({"auth/login.py": LOGIN + "\n"})
    author.git("push", "--quiet")
    assert team.gate(ci).uncovered == ["auth/login.py"]


def test_teammates_and_two_clones_of_one_person_share_at_once(team):
    clones = {"a": team.clone("author"), "b": team.clone("laptop", "author"), "c": team.clone("colleague")}
    for name, clone in clones.items():
        team.propose(clone, {f"{name}.py": ORDINARY}, name, **BUILTIN)
    waiting = [clone.start("review", "share") for clone in clones.values()]
    replies = [finish() for finish in waiting]
    pushes = [clone.choose(reply, "push") for clone, reply in zip(clones.values(), replies, strict=True)]
    assert [push.exit_code for push in pushes] == [0, 0, 0], pushes

    shutil.rmtree(clones["a"].path.parent)
    anew = team.clone("author")
    team.propose(anew, {"d.py": ORDINARY}, "d", **BUILTIN)
    assert team.share(anew).ref == replies[0].ref

    team.admin.git("checkout", "--quiet", "-b", "topic")
    team.admin.git("pull", "--quiet", "--no-rebase", "--no-edit", team.origin, *"abcd")
    team.admin.git("push", "--quiet", team.origin, "topic")
    judged = team.gate(team.clone("ci"))
    assert (judged.outcome, len(judged.files), len(judged.receipts)) == ("covered", 4, 4)


def test_worktrees_of_one_clone_share_at_once_into_one_ref(team):
    author = team.clone("author")
    trees = [author.at(team.folder / name) for name in "abc"]
    for tree in trees:
        author.git("worktree", "add", "--quiet", tree.path)
        tree.write(f"{tree.path.name}.py", ORDINARY)
        assert tree.rdd("review", "--reviewer", "builtin").outcome == "checked"
    [ref] = {finish().ref for finish in [tree.start("review", "share") for tree in trees]}
    assert len(author.git("ls-tree", "-r", ref).splitlines()) == 3


def test_work_pushed_to_the_default_branch_can_still_be_shared_for_a_release(team):
    author, ci = team.clone("author"), team.clone("ci")
    ci.git("tag", "v1")
    team.propose(author, {"shapes.py": ORDINARY}, "main", **BUILTIN)
    author.choose(author.choose(author.rdd("review", "share"), "--base-ref"), "push")
    ci.git("pull", "--quiet")
    ci.git("fetch", "--quiet", "origin", "+refs/rdd/receipts/*:refs/rdd/receipts/origin/*")
    judged = ci.rdd("review", "validate", "--gate", "release", "--strict")
    assert (judged.outcome, len(judged.receipts)) == ("covered", 1)


def test_an_edited_receipt_does_not_cover(team):
    team.set_policy('[strict]\nreviewers = ["claude"]')
    author = team.clone("author")
    team.propose(author, {"shapes.py": ORDINARY}, **BUILTIN)
    ref = team.share(author).ref
    editor = team.clone("editor")
    editor.git("fetch", "--quiet", "origin", ref)
    editor.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
    path = editor.git("ls-files")
    assert '"builtin"' in editor.read(path)
    editor.commit({path: editor.read(path).replace('"builtin"', '"claude"'), f"{path}0": "<<<<<<< damaged"})
    editor.git("push", "--quiet", "origin", f"HEAD:{ref}")
    [gap] = team.gate(editor).gaps
    assert "edited, or not signed" in gap["reason"]

    team.set_policy()
    team.share(author)  # the genuine one goes back
    assert team.gate(editor).outcome == "covered"


def test_a_key_counts_only_while_the_default_branch_lists_it(team):
    outsider, ci = team.clone("outsider"), team.clone("ci")
    team.propose(outsider, {"shapes.py": ORDINARY, ".rdd/policy.toml": team.policy(signers=["outsider"])})
    shared = team.share(outsider)
    assert not shared.listed and team.keys["outsider"].startswith(shared.public_key)
    assert team.gate(ci).uncovered == [".rdd/policy.toml", "shapes.py"]
    team.publish({".rdd/policy.toml": f'signers = ["{shared.public_key}"]'})
    assert team.gate(ci).outcome == "covered"
    team.set_policy()
    assert team.gate(ci).outcome == "uncovered"


def test_a_gate_says_that_no_key_is_listed_yet(team):
    team.set_policy(signers=())
    author, ci = team.clone("author"), team.clone("ci")
    team.propose(author)
    team.share(author)
    assert "`signers`" in team.gate(ci).gaps[0]["reason"]


def test_the_receipts_of_two_teammates_chain(team):
    author = team.clone("author")
    team.propose(author)
    colleague = team.clone("colleague", branch="topic")
    team.propose(colleague, {"auth/login.py": LOGIN.replace("!=", "==")})
    assert team.share(colleague).uncovered == ["auth/login.py"]  # the first stretch is missing
    ci = team.clone("ci")
    assert team.gate(ci).outcome == "uncovered"
    team.share(author)
    signers = [receipt["signer"] for receipt in team.gate(ci).receipts]
    assert signers == [team.fingerprint("author"), team.fingerprint("colleague")]


def test_after_a_rebase_that_moves_the_file_sharing_again_needs_no_review(team):
    team.publish({"shapes.py": ORDINARY})
    author, ci = team.clone("author"), team.clone("ci")
    team.propose(author, {"shapes.py": ORDINARY.replace("2, 3", "4, 5")}, **BUILTIN)
    team.publish({"shapes.py": ORDINARY.replace("def area", "UNIT = 1\n\n\ndef area")})
    author.git("pull", "--quiet", "--rebase", "origin", "main")
    author.git("push", "--quiet", "--force")
    team.share(author)
    assert team.gate(ci).outcome == "covered"


def test_strict_takes_only_the_policys_reviewers_and_share_names_the_way(team):
    team.set_policy('[strict]\nreviewers = ["command"]')
    author, ci = team.clone("author"), team.clone("ci")
    team.propose(author, {"shapes.py": ORDINARY}, **BUILTIN)
    shared = team.share(author)
    assert "does not accept its reviewer, builtin" in team.gate(ci).gaps[0]["reason"]
    assert ci.rdd("review", "validate", "--gate", "pre-pr").outcome == "covered"
    assert author.follow(author.follow(shared)).outcome == "approved"
    team.share(author)
    assert team.gate(ci).outcome == "covered"


def test_with_no_receipt_and_no_key_each_advice_leads_on(team):
    newcomer = team.clone("newcomer")
    newcomer.env |= {"SSH_ASKPASS": "true", "SSH_ASKPASS_REQUIRE": "force"}  # no passphrase, and no terminal
    newcomer.git("checkout", "--quiet", "-b", "topic")
    newcomer.commit({"shapes.py": ORDINARY})
    newcomer.git("push", "--quiet", "--set-upstream", "origin", "topic")
    nothing = newcomer.rdd("review", "share")
    assert nothing.outcome == "nothing_to_share" and newcomer.follow(nothing).outcome == "checked"

    assert newcomer.choose(newcomer.refusal("key_unusable", "review", "share"), "ssh-keygen").exit_code == 0
    no_key = newcomer.rdd("review", "share", "--key", "shapes.py")
    assert no_key.code == "key_unusable" and not newcomer.git("for-each-ref", "refs/rdd")
    shared = newcomer.choose(no_key, "share")
    assert (newcomer.home / ".ssh/id_ed25519.pub").read_text().startswith(shared.public_key)

    newcomer.git("config", "user.signingkey", team.folder / "author")
    newcomer.git("remote", "set-url", "origin", team.folder / "gone.git")
    offline = newcomer.rdd_text("review", "share")
    assert offline.exit_code == 0 and "could not be reached" in offline.text and "signers" not in offline.text


def test_sharing_again_withdraws_a_receipt_whose_content_was_blocked_since(team):
    author, ci = team.clone("author"), team.clone("ci")
    team.propose(author, {"shapes.py": ORDINARY + "total = BUG\n"}, **BUILTIN)
    team.share(author)
    assert team.gate(ci).outcome == "covered"
    blocked = author.rdd("review", "--base-ref", "origin/main")
    assert team.share(author).withdrawn == ["shapes.py"]
    assert team.gate(ci).uncovered == ["shapes.py"]
    author.choose(blocked, "dismiss")
    assert team.share(author).withdrawn == []
    assert team.gate(ci).outcome == "covered"


def test_a_raised_level_withdraws_a_lesser_receipt_and_travels_with_the_next(team):
    author, ci = team.clone("author"), team.clone("ci")
    team.propose(author, {"shapes.py": ORDINARY}, **BUILTIN)
    team.share(author)
    note = {"path": "shapes.py", "quote": "return width * height", "reason": "It bounds the upload."}
    team.model.script(lens={"inspected": True, "findings": [], "security": note}, fail=["resilience"])
    assert author.rdd("review", "--base-ref", "origin/main").code == "reviewer_failed"
    assert (team.share(author).withdrawn, team.gate(ci).outcome) == (["shapes.py"], "uncovered")
    team.model.script()
    assert author.rdd("review", "--base-ref", "origin/main").outcome == "approved"
    team.share(author)
    [raised] = team.gate(ci).receipts[0]["raised"]
    assert raised["path"] == "shapes.py" and "upload" not in raised["reason"]
