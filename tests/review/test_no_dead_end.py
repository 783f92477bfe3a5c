"""No dead end: by exhaustion, and by seeded random walks.

Both run the real command layer, store and git, in this process for speed. Only the model is faked.
"""

import json
import os
import shutil
import tempfile
from collections import deque
from pathlib import Path
from unittest import mock

from harness import Place, sealed_environment
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from rdd.cli.main import answer
from rdd.model.advice import Refusal
from rdd.report.invocation import Invocation
from rdd.report.output import as_object
from rdd.reviewers.interface import Answer, Reviewer

START = "def area(width, height):\n    return width * height\n"
EDITS = {
    "revert": START,
    "bug": START + "total = BUG\n",
    "bad fix": START + "total = (BUG)\n",
    "fix": START + "total = 0\n",
    "huge fix": START + "".join(f"total_{number} = 0\n" for number in range(30)),
}
EVENTS = [*EDITS, "commit", "off and on", "review", "review fails", "dismiss", "recover", "abandon"]
ENDS = ("nothing_to_review", "passed", "approved")


class FakeModel(Reviewer):
    down = False

    def ask(self, request):
        if self.down:
            raise Refusal("reviewer_failed", "The model is down.", needs="world")
        rows = [row.partition("|") for row in request.prompt.split("\n") if "BUG" in row]
        present = [(gutter[-1], text) for gutter, bar, text in rows if bar and gutter[-1] != "-"]
        found = [
            {"path": "shapes.py", "line": 3, "quote": text, "severity": "blocker", "claim": "It fails."}
            for sign, text in present
            if sign == "+"
        ]
        verdict = "stands" if request.role == "refuter" else "open" if present else "fixed"
        verdicts = [{"id": id, "verdict": verdict} for id in request.finding_ids]
        return Answer(
            json.dumps({"inspected": True, "findings": found if request.lens else [], "verdicts": verdicts})
        )


class World:
    def __init__(self):
        self.scratch = Path(tempfile.mkdtemp())
        self.place = Place(self.scratch / "work", sealed_environment(self.scratch))
        self.place.git("init", "--quiet", "--template=")
        self.place.commit({"shapes.py": START})
        self.model = FakeModel()
        self.content = self.committed = "revert"
        self.dismissed = False
        self.statuses = {}
        self.patches = [
            mock.patch.dict(
                os.environ, self.place.env | {"RDD_REVIEWER": "command:fake", "CI": "1"}, clear=True
            ),
            mock.patch("rdd.reviewers.make", lambda *_: self.model),
            mock.patch("sys.argv", ["rdd", "--json"]),  # advice is worded for a program
            mock.patch("rdd.reviewers.require_available"),
        ]
        for patch in self.patches:
            patch.start()

    def close(self):
        for patch in self.patches:
            patch.stop()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def rdd(self, *words):
        invocation = Invocation([*words, "--cwd", str(self.place.path)])
        reply = as_object(answer(invocation), invocation)
        blockers = [
            found
            for found in reply.get("findings", [])
            if (found["severity"], found["state"]) == ("blocker", "open")
        ]
        assert reply["outcome"] != "refused" or self.model.down, reply
        assert reply["outcome"] not in ENDS or not blockers, reply
        if reply["outcome"] == "approved" and "BUG" in EDITS[self.content] and words[1:2] != ("dismiss",):
            assert self.dismissed, f"a bug was approved: {reply}"
        return reply

    def status(self):
        """Many events leave each byte of the repository and its store as it was, or as another left it."""
        files = (frozenset(self.files().items()), self.dismissed)
        if files not in self.statuses:
            self.statuses[files] = self.rdd("review", "status")
        return self.statuses[files]

    def obey(self, argv):
        return self.rdd(*argv[argv.index("review") : argv.index("--cwd")])

    def choose(self, reply, verb):
        """False if the reply does not offer it."""
        for choice in [choice for choice in reply["choices"] if verb in choice["argv"]][:1]:
            self.dismissed |= verb == "dismiss"
            self.obey(choice["argv"])
            return True
        return False

    def happen(self, event):
        if event in EDITS:
            self.content = event
            self.place.write("shapes.py", EDITS[event])
        elif event == "commit":
            self.committed = self.content
            self.place.git("commit", "--quiet", "--all", "--allow-empty", "--message", "work")
        elif event == "off and on":
            self.rdd("review", "mode", "disable", "--scope", "clone")
            assert self.rdd("review")["outcome"] == "disabled"
            self.rdd("review", "mode", "enable", "--scope", "clone")
        elif event == "dismiss":
            self.choose(self.status(), "dismiss")
        else:
            self.model.down = event == "review fails"
            self.rdd("review", *([] if event.startswith("review") else [event]))
            self.model.down = False

    def state(self):
        """All that a user can observe, less the ids."""
        status = self.status()
        findings = tuple(sorted({(found["quote"], found["state"]) for found in status["findings"]}))
        return self.content, self.committed, status["outcome"], status["needs"], findings

    def find_the_end(self):
        """Do only what the replies say, with no edit. The gate must agree at the end."""
        for _ in range(8):
            status = self.status()
            if status["outcome"] in ENDS:
                gate = self.rdd("review", "validate", "--gate", "post-apply")
                if gate["outcome"] == "covered":
                    return
                self.obey(gate["next_argv"])
            elif status["needs"] is None:
                self.obey(status["next_argv"])
            else:
                assert self.choose(status, "dismiss"), status
        raise AssertionError(f"no end in sight: {status}")

    def files(self):
        """By path, the bytes of the working tree, git and the store. A folder has None."""
        found = {}
        for folder, _, names in os.walk(self.place.path):
            found[folder] = None
            for name in names:
                with open(os.path.join(folder, name), "rb") as file:
                    found[file.name] = file.read()
        return found

    def save(self):
        return self.files(), self.content, self.committed, self.dismissed

    def restore(self, saved):
        """Writes only what differs, which is little."""
        wanted, self.content, self.committed, self.dismissed = saved
        present = self.files()
        for path, data in sorted(present.items() - wanted.items(), reverse=True):
            if data is None:
                os.rmdir(path)
            else:
                os.chmod(path, 0o600)  # git's objects are read-only, and Windows would not delete them
                os.remove(path)
        for path, data in sorted(wanted.items() - present.items()):
            if data is None:
                os.mkdir(path)
            else:
                Path(path).write_bytes(data)


def test_every_reachable_state_has_a_way_to_an_end():
    """Breadth first, until no event leads anywhere new. Only the buggy version is ever committed."""
    world = World()
    try:
        seen = {world.state()}
        frontier = deque([(world.save(), [])])
        while frontier:
            saved, story = frontier.popleft()
            print(*story, sep=", ")
            for event in EVENTS:
                if event == saved[1] or (event == "commit" and saved[1] != "bug"):
                    continue
                world.restore(saved)
                world.happen(event)
                if (state := world.state()) not in seen:
                    seen.add(state)
                    frontier.append((world.save(), [*story, event]))
            world.restore(saved)
            world.find_the_end()
    finally:
        world.close()
    print(len(seen), "states")
    assert {state[2] for state in seen} == {
        "nothing_to_review",
        "pending",
        "approved",
        "changes_requested",
        "escalated",
    }


class Stories(RuleBasedStateMachine):
    """Long histories, where two states that look alike may differ in what the store remembers."""

    def __init__(self):
        super().__init__()
        self.world = World()

    @rule(event=st.sampled_from(EVENTS), then_review=st.booleans())
    def something_happens(self, event, then_review):
        self.world.happen(event)
        if then_review:
            self.world.happen("review")

    @invariant()
    def no_approval_has_an_open_blocker(self):
        self.world.state()

    def teardown(self):
        try:
            self.world.find_the_end()
        finally:
            self.world.close()


TestStories = Stories.TestCase
TestStories.settings = settings(
    max_examples=int(os.environ.get("RDD_TEST_STORIES", 8)), stateful_step_count=15
)
