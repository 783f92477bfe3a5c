"""A review caught at each stage. The release runs `catch`, and today's rdd runs `finish` on what it stored.

Each starts in `world.shop`, on the branch `work` of a repository whose `main` is published.
"""

import json

from models import BUGGY_LOGIN, LOGIN, LOGIN_BEFORE, ORDINARY, blocker

CLEAN = {"inspected": True, "summary": "Read it.", "findings": []}
FAULTY = "def height(rows):\n    return BUG(rows) * 3\n"
MENDED = FAULTY.replace("BUG", "len")
STOCK = "".join(
    f"def count_{name}(shelf):\n    return shelf['{name}']\n\n\n" for name in ("hats", "caps", "ties")
)
SECURITY = {"path": "shapes.py", "quote": "return width * height", "reason": "The area bounds an upload."}
POLICY = """signers = ["{key}"]
maintainers = ["{key}"]
"""
CHECK = """[[check]]
name = "tests"
run = "grep -q len sizes.py"
"""


def begin(world, policy):
    shop = world.shop
    files = {"auth/login.py": LOGIN_BEFORE, "stock.py": STOCK, "labels.py": "print(count_hats(SHELF) + 1)\n"}
    if policy:
        files[".rdd/policy.toml"] = policy.format(key=world.make_key())
    world.place("origin.git").git("init", "--quiet", "--bare", "--template=")
    shop.git("init", "--quiet", "--template=")
    shop.commit(files)
    shop.git("remote", "add", "origin", world.folder / "origin.git")
    shop.git("push", "--quiet", "--set-upstream", "origin", "main")
    shop.git("switch", "--quiet", "--create", "work")


def expect(outcome, result):
    assert result.outcome == outcome, result
    return result


def gate(place, name="post-apply"):
    return place.rdd("review", "validate", "--gate", name)


def roles_run(world):
    return [call["role"] for call in world.model.calls]


def states(result):
    """Of what models found, by claim."""
    return {found["claim"]: found["state"] for found in result.findings if found["source"] != "builtin"}


def block(world):
    world.shop.write("sizes.py", FAULTY)
    return expect("changes_requested", world.shop.rdd("review")).findings[0]["id"]


def hand_in(place, reply, *which):
    """As a host does: fetch the prompt, then answer it."""
    asked = place.rdd("review", "context", *which)
    return expect("awaiting_results", place.follow(asked, stdin=json.dumps(reply)))


def go_on_as_host(place, result, verdict=None):
    """Follow the advice to the end. Gives the last reply, and the prompts that were fetched on the way."""
    prompts, reply = [], CLEAN
    for _ in range(30):
        if result.needs != "results" and "finalize" not in (result.next_argv or []):
            return result, prompts
        result = place.follow(result, stdin=json.dumps(reply))
        if prompt := result.json.get("prompt"):
            prompts.append(prompt)
            ids = [found["id"] for found in place.rdd("review", "show").findings if found["id"] in prompt]
            verdicts = [{"id": id, "verdict": verdict, "reason": "I looked."} for id in ids]
            reply = CLEAN if "--lens" in result.next_argv else {"verdicts": verdicts}
    raise AssertionError(f"no end: {result}")


def ends_approved(world, result):
    expect("approved", result)
    expect("covered", gate(world.shop))
    return result


def the_fix_costs_one_run(world):
    world.shop.write("sizes.py", MENDED)
    fixed = ends_approved(world, world.shop.rdd("review"))
    assert (roles_run(world), states(fixed)["It fails."]) == (["validator"], "fixed")
    return fixed


def survives_a_commit(world, outcome="approved"):
    world.shop.commit()
    expect(outcome, world.shop.rdd("review"))
    expect("covered", gate(world.shop, "pre-pr"))
    assert not world.model.calls


ALL = {}


class Stage:
    policy = ""

    def __init_subclass__(cls):
        ALL[cls.__name__] = cls()

    def finish(self, world):
        survives_a_commit(world)


class ConsentPending(Stage):
    def catch(self, world):
        world.shop.write("auth/login.py", LOGIN)
        expect("awaiting_consent", world.shop.rdd("review", "--consent", "relay"))

    def finish(self, world):
        ends_approved(world, world.shop.rdd("review", "--consent", "granted"))
        assert roles_run(world) == ["lens"] * 4


class ConsentGivenAtATerminal(Stage):
    def catch(self, world):
        world.shop.write("shapes.py", ORDINARY)
        assert world.shop.at_terminal("review", answers=[("[y/N]", "y\n")]).exit_code == 0
        assert roles_run(world) == ["lens"]

    def finish(self, world):
        world.shop.write("sizes.py", MENDED)
        assert world.shop.at_terminal("review").exit_code == 0  # nothing is asked again
        assert roles_run(world) == ["lens"]


class OneLensFailed(Stage):
    def catch(self, world):
        world.shop.write("auth/login.py", LOGIN)
        world.model.script(fail=["resilience"])
        expect("refused", world.shop.rdd("review", "--intent", "Drop the hmac call"))

    def finish(self, world):
        ends_approved(world, world.shop.rdd("review"))
        [call] = world.model.calls
        assert call["lens"] == "resilience" and "Drop the hmac call" in call["prompt"]


class HostStarted(Stage):
    def catch(self, world):
        world.shop.write("auth/login.py", LOGIN)
        expect("awaiting_results", world.shop.rdd("review", "start"))

    def finish(self, world):
        done, prompts = go_on_as_host(world.shop, world.shop.rdd("review", "start"))
        assert (ends_approved(world, done).self_reported, len(prompts)) == (True, 4)


class HostFetchedAPrompt(Stage):
    def catch(self, world):
        world.shop.write("shapes.py", ORDINARY)
        world.shop.follow(world.shop.rdd("review", "start"))

    def finish(self, world):
        """Its reply comes after the upgrade. Taken or asked for again, the advice leads on."""
        submit = ("review", "submit", "--lens", "reliability", "--input", "-")
        done, _ = go_on_as_host(world.shop, world.shop.rdd(*submit, stdin=json.dumps(CLEAN)))
        ends_approved(world, done)


class HostSubmittedTwoLenses(Stage):
    def catch(self, world):
        world.shop.write("auth/login.py", LOGIN)
        world.shop.rdd("review", "start")
        warning = blocker("user.password_hash != hash_password(password)", severity="warning")
        hand_in(world.shop, CLEAN | {"findings": [warning]}, "--lens", "risk")
        hand_in(world.shop, CLEAN, "--lens", "resilience")

    def finish(self, world):
        done, prompts = go_on_as_host(world.shop, world.shop.rdd("review", "finalize"))
        assert (states(ends_approved(world, done)), len(prompts)) == ({"It leaks through timing.": "open"}, 2)


class HostInMidLook(Stage):
    def catch(self, world):
        world.shop.write("shapes.py", ORDINARY)
        world.shop.rdd("review", "start")
        hand_in(world.shop, {"look": [{"symbol": "count_ties"}]})

    def finish(self, world):
        done, [prompt] = go_on_as_host(world.shop, world.shop.rdd("review", "start"))
        assert "return shelf['ties']" in prompt
        ends_approved(world, done)


class HostReadOneOfSeveralParts(Stage):
    def catch(self, world):
        world.shop.rdd("config", "set", "prompt_size", "8000")
        for name in ("first", "second"):
            world.shop.write(f"{name}.py", f"print('{name} {'of the two ' * 6}')\n" * 30)
        assert len(world.shop.rdd("review", "start").requests) > 1
        assert "second of the two" not in world.shop.rdd("review", "context").prompt
        hand_in(world.shop, CLEAN)

    def finish(self, world):
        done, prompts = go_on_as_host(world.shop, world.shop.rdd("review", "start"))
        assert "".join(prompts).count("second of the two") >= 30
        ends_approved(world, done)


class HostAnsweredAllLensesAtOnce(Stage):
    def catch(self, world):
        world.shop.write("auth/login.py", LOGIN)
        world.shop.rdd("review", "start")
        hand_in(world.shop, CLEAN, "--lens", "all")

    def finish(self, world):
        assert ends_approved(world, world.shop.rdd("review", "finalize")).one_reader


class HostOwesTheRefuter(Stage):
    def catch(self, world):
        world.shop.write("sizes.py", FAULTY)
        world.shop.rdd("review", "start")
        hand_in(world.shop, CLEAN | {"findings": [blocker("return BUG(rows) * 3", 2, "sizes.py")]})

    def finish(self, world):
        done, prompts = go_on_as_host(world.shop, world.shop.rdd("review", "start"), "stands")
        assert (done.outcome, len(prompts)) == ("changes_requested", 1)
        the_host_confirms_the_fix(world)


def the_host_confirms_the_fix(world):
    world.shop.write("sizes.py", MENDED)
    done, [prompt] = go_on_as_host(world.shop, world.shop.rdd("review", "start"), "fixed")
    assert "len(rows)" in prompt and list(states(ends_approved(world, done)).values()) == ["fixed"]


class HostOwesTheValidator(Stage):
    def catch(self, world):
        block(world)
        world.shop.write("sizes.py", MENDED)
        expect("awaiting_results", world.shop.rdd("review", "start"))

    def finish(self, world):
        the_host_confirms_the_fix(world)


class RefuterPending(Stage):
    def catch(self, world):
        world.shop.write("auth/login.py", BUGGY_LOGIN)
        world.model.script(fail=["refuter"])
        expect("refused", world.shop.rdd("review"))

    def finish(self, world):
        world.model.script(refuter="refuted")
        assert states(ends_approved(world, world.shop.rdd("review"))) == {"It fails.": "refuted"}
        assert roles_run(world) == ["refuter"]


class ChangesRequested(Stage):
    def catch(self, world):
        findings = [
            blocker(
                "return BUG(rows) * 3", 2, "sizes.py", claim="It fails.", replacement="return len(rows) * 3"
            ),
            blocker("def height(rows):", 1, "sizes.py", claim="It has no test.", severity="warning"),
            blocker("no such line", 9, "sizes.py", claim="It is misnamed.", severity="suggestion"),
        ]
        world.model.script(lens=CLEAN | {"findings": findings})
        block(world)

    def finish(self, world):
        shop = world.shop
        blocked = expect("changes_requested", shop.rdd("review"))
        assert "+    return len(rows) * 3" in shop.rdd_text("review", "show", "--format", "patch").stdout
        assert the_fix_costs_one_run(world).review == blocked.review


class ValidatorPending(Stage):
    def catch(self, world):
        block(world)
        world.shop.write("sizes.py", MENDED)
        world.model.script(fail=["validator"])
        expect("refused", world.shop.rdd("review"))

    def finish(self, world):
        the_fix_costs_one_run(world)


class Corrected(Stage):
    """The fix is in another file, so the blocked line is still there."""

    def catch(self, world):
        block(world)
        world.shop.write("guard.py", "def check(rows):\n    limit(rows)\n    count(rows)\n")
        world.model.script(validator="fixed", lens=CLEAN)
        expect("approved", world.shop.rdd("review"))

    def finish(self, world):
        survives_a_commit(world)
        world.shop.write("guard.py", "def check(rows):\n    count(rows)\n")
        assert states(world.shop.rdd("review", "--reviewer", "builtin")) == {"It fails.": "open"}


class EscalatedByAFailedFix(Stage):
    def catch(self, world):
        block(world)
        world.shop.write("sizes.py", FAULTY.replace("3", "4"))
        expect("escalated", world.shop.rdd("review"))

    def finish(self, world):
        escalated = expect("escalated", world.shop.rdd("review"))
        assert not world.model.calls
        world.shop.write("sizes.py", MENDED)
        ends_approved(world, world.shop.choose(escalated, "recover"))


class EscalatedByALargeFix(EscalatedByAFailedFix):
    def catch(self, world):
        block(world)
        world.shop.write("sizes.py", MENDED + "print(height([]))\n" * 25)
        expect("escalated", world.shop.rdd("review"))


class DismissedAtATerminal(Stage):
    def catch(self, world):
        dismiss = ("review", "dismiss", block(world), "--reason", "It is generated")
        assert world.shop.at_terminal(*dismiss, answers=[("[y/N]", "y\n")]).exit_code == 0

    def finish(self, world):
        survives_a_commit(world)
        world.shop.write("sizes.py", FAULTY + "\n\nprint(height([]))\n")
        again = blocker("return BUG(rows) * 3", 2, "sizes.py", claim="It fails.")
        world.model.script(lens=CLEAN | {"findings": [again]})
        ends_approved(world, world.shop.rdd("review"))


class DismissedThroughAnAgent(DismissedAtATerminal):
    def catch(self, world):
        dismiss = ("review", "dismiss", block(world), "--reason", "It is generated")
        expect("approved", world.shop.rdd(*dismiss, "--relayed"))


class DismissedByASignature(Stage):
    policy = POLICY + '[strict]\ndismissals = ["signed"]\n'

    def catch(self, world):
        signed = world.shop.rdd("review", "authorize", block(world), "--reason", "Known", "--key", world.key)
        expect("approved", world.shop.choose(signed, "dismiss"))

    def finish(self, world):
        survives_a_commit(world)
        expect("covered", world.shop.rdd("review", "validate", "--gate", "pre-pr", "--strict"))


class Refuted(Stage):
    def catch(self, world):
        world.shop.write("sizes.py", FAULTY)
        world.model.script(refuter="refuted")
        expect("approved", world.shop.rdd("review"))


class Checked(Stage):
    def catch(self, world):
        world.shop.write("shapes.py", ORDINARY)
        expect("checked", world.shop.rdd("review", "--reviewer", "builtin"))

    def finish(self, world):
        ends_approved(world, world.shop.rdd("review"))
        assert roles_run(world) == ["lens"]


class Passed(Stage):
    def catch(self, world):
        world.shop.write("README.md", "# The shop\n")
        expect("passed", world.shop.rdd("review"))

    def finish(self, world):
        survives_a_commit(world, "passed")


class BlockedByABuiltInCheck(Stage):
    def catch(self, world):
        world.shop.write("shapes.py", f"<<<<<<< ours\n{ORDINARY}=======\n>>>>>>> theirs\n")
        expect("changes_requested", world.shop.rdd("review"))

    def finish(self, world):
        world.shop.write("shapes.py", ORDINARY)
        ends_approved(world, world.shop.rdd("review"))


class RiskRaised(Stage):
    def catch(self, world):
        world.shop.write("shapes.py", ORDINARY)
        world.model.script(lens=CLEAN | {"security": SECURITY})
        assert expect("approved", world.shop.rdd("review")).risk_level == "high"


class RiskRaisedWithThreeLensesLeft(Stage):
    def catch(self, world):
        world.shop.write("shapes.py", ORDINARY)
        expect("checked", world.shop.rdd("review", "--reviewer", "builtin"))
        world.shop.rdd("review", "start")
        assert hand_in(world.shop, CLEAN | {"security": SECURITY}).risk_level == "high"

    def finish(self, world):
        done, prompts = go_on_as_host(world.shop, world.shop.rdd("review", "start"))
        assert (ends_approved(world, done).risk_level, len(prompts)) == ("high", 3)


class PolicyCheckPassed(Stage):
    policy = CHECK + '[strict]\nchecks = "required"\n'

    def catch(self, world):
        world.shop.write("sizes.py", MENDED)
        expect("approved", world.shop.rdd("review", "--trust"))

    def finish(self, world):
        survives_a_commit(world)
        expect("covered", world.shop.rdd("review", "validate", "--gate", "pre-pr", "--strict"))


class PolicyCheckFailed(Stage):
    policy = CHECK

    def catch(self, world):
        world.shop.write("sizes.py", MENDED.replace("len", "sum"))
        expect("changes_requested", world.shop.rdd("review", "--trust"))

    def finish(self, world):
        world.shop.write("sizes.py", MENDED)
        assert [check["status"] for check in ends_approved(world, world.shop.rdd("review")).checks] == [
            "passed"
        ]


class PolicyCheckNotTrusted(Stage):
    policy = CHECK

    def catch(self, world):
        world.shop.write("sizes.py", MENDED)
        assert expect("approved", world.shop.rdd("review")).checks[0]["status"] == "not run"

    def finish(self, world):
        trusted = ends_approved(world, world.shop.rdd("review", "--trust"))
        assert (trusted.checks[0]["status"], world.model.calls) == ("passed", [])


class BinaryAccepted(Stage):
    def catch(self, world):
        world.shop.commit({"tool.exe": "MZ\0one"})
        [found] = expect("changes_requested", world.shop.rdd("review")).findings
        world.shop.rdd("review", "dismiss", found["id"], "--reason", "We built it", "--relayed")

    def finish(self, world):
        assert gate(world.shop, "pre-pr").grounds == {"tool.exe": "accepted"}
        world.shop.commit({"tool.exe": "MZ\0two"})
        expect("changes_requested", world.shop.rdd("review"))


class RenamedDeletedAndSummedUp(Stage):
    policy = '[[path]]\nmatch = "made.py"\ngenerated = true\n'

    def catch(self, world):
        world.shop.git("mv", "stock.py", "shelves.py")
        world.shop.git("rm", "--quiet", "labels.py")
        lock = {"lockfileVersion": 3, "packages": {"node_modules/left": {"version": "1.0.0"}}}
        world.shop.commit({"made.py": ORDINARY, "package-lock.json": json.dumps(lock, indent=1)})
        expect("approved", world.shop.rdd("review"))


class BuriedByAPush(Stage):
    def catch(self, world):
        block(world)
        world.shop.commit()
        world.shop.git("push", "--quiet", "--set-upstream", "origin", "work")

    def finish(self, world):
        expect("uncovered", gate(world.shop, "pre-push"))
        the_fix_costs_one_run(world)


class BuriedOnTheDefaultBranch(Stage):
    def catch(self, world):
        world.shop.git("switch", "--quiet", "main")
        block(world)
        world.shop.commit()
        world.shop.git("push", "--quiet")
        expect("changes_requested", world.shop.rdd("review"))

    def finish(self, world):
        world.shop.write("sizes.py", MENDED)
        ends_approved(world, world.shop.rdd("review"))


class BlockerInAnUnchangedFile(Stage):
    def catch(self, world):
        world.shop.write("stock.py", STOCK.replace("shelf['hats']", "shelf.get('hats')"))
        found = blocker("print(count_hats(SHELF) + 1)", 1, "labels.py", claim="It adds to None.")
        world.model.script(lens=CLEAN | {"findings": [found]})
        expect("changes_requested", world.shop.rdd("review"))

    def finish(self, world):
        shop = world.shop
        shop.git("switch", "--quiet", "--create", "other")
        assert states(shop.rdd("review", "--reviewer", "builtin")) == {"It adds to None.": "open"}
        shop.write("stock.py", STOCK.replace("shelf['hats']", "shelf.get('hats', 0)"))
        ends_approved(world, shop.rdd("review"))


class ChainedReceipts(Stage):
    def catch(self, world):
        for login in (LOGIN, LOGIN + "\n\nprint(2 * 3)\n"):
            world.shop.commit({"auth/login.py": login})
            expect("approved", world.shop.rdd("review"))

    def finish(self, world):
        world.shop.git("reset", "--quiet", "--soft", "main")
        survives_a_commit(world)


def rebase_on_a_teammates_edit(shop, old, new):
    shop.git("switch", "--quiet", "main")
    shop.commit({"stock.py": shop.read("stock.py").replace(old, new)})
    shop.git("push", "--quiet")
    shop.git("rebase", "--quiet", "main", "work")


class Rebased(Stage):
    def catch(self, world):
        world.shop.commit({"stock.py": STOCK.replace("['hats']", "['hats'] * 2")})
        expect("approved", world.shop.rdd("review"))
        rebase_on_a_teammates_edit(world.shop, "['ties']", "['bow ties']")
        expect("approved", world.shop.rdd("review"))

    def finish(self, world):
        rebase_on_a_teammates_edit(world.shop, "['bow ties']", "['long ties']")
        survives_a_commit(world)


class SharedAndWithdrawn(Stage):
    policy = POLICY

    def catch(self, world):
        world.shop.commit({"shapes.py": ORDINARY, "sizes.py": FAULTY})
        world.model.script(lens=CLEAN)
        expect("checked", world.shop.rdd("review", "--reviewer", "builtin"))
        self.share(world, world.key)
        world.model.script()
        expect("changes_requested", world.shop.rdd("review"))
        assert self.share(world, world.key).withdrawn == ["sizes.py"]

    def share(self, world, key):
        shared = expect("shared", world.shop.rdd("review", "share", "--key", key))
        world.shop.git("push", "--quiet", "origin", "work", "refs/rdd/receipts/*:refs/rdd/receipts/*")
        return shared

    def finish(self, world):
        ci = world.place("ci")
        ci.git("clone", "--quiet", "--template=", "--branch", "work", world.folder / "origin.git", ".")
        assert gate(ci, "pre-pr").uncovered == ["shapes.py", "sizes.py"]
        ci.git("fetch", "--quiet", "origin", "+refs/rdd/receipts/*:refs/rdd/receipts/origin/*")
        assert gate(ci, "pre-pr").uncovered == ["sizes.py"]
        the_fix_costs_one_run(world)


class Abandoned(Stage):
    def catch(self, world):
        block(world)
        expect("abandoned", world.shop.rdd("review", "abandon"))

    def finish(self, world):
        assert states(world.shop.rdd("review", "--reviewer", "builtin")) == {"It fails.": "open"}
        world.shop.write("sizes.py", MENDED)
        ends_approved(world, world.shop.rdd("review"))


class SwitchedOffInMidReview(Stage):
    def catch(self, world):
        block(world)
        world.shop.rdd("review", "mode", "disable")

    def finish(self, world):
        world.shop.rdd("review", "mode", "enable")
        expect("changes_requested", world.shop.rdd("review"))
        world.shop.write("sizes.py", MENDED)
        ends_approved(world, world.shop.rdd("review"))
