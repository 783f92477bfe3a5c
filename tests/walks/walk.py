"""Random git work with planted bugs, and a review of some kind after each step.

It fails where rdd vouches for a bug or for a line that nobody read, and where honest work is blocked or
read twice.
"""

import re

from walks.blind_model import BUG, CITINGS, WORK
from walks.oracle import WHOLE_BRANCH, Oracle

TOKEN = "ghp_" + "Zx9Qw3Er7Ty1" * 3
RECEIPTS = "refs/rdd/receipts/*"
EDITS = [
    *("edit", "note", "plant", "plant", "plant", "fix", "fix_one", "fix_one", "touch_up", "rename", "move"),
    *("go_back", "go_back", "undo", "odd_file", "long_file", "stash", "pop", "branch_off"),
]
GIT_STEPS = [
    *(
        "commit",
        "commit",
        "squash",
        "revert",
        "branch",
        "switch",
        "worktree",
        "push",
        "rebase",
        "merge",
        "pick",
    ),
]
EPISODES = [
    *("rewrite_secret", "sibling", "stage_part", "review_a_path", "share", "shallow_clone", "deliver"),
    *("late_host", "hasty_host", "dismiss", "dismiss_a_remark", "withdraw", "conflict", "correct_in_steps"),
    "break_the_check",
]
WORK_STEPS = [*EDITS, *EDITS, *GIT_STEPS, *EPISODES]
STRUGGLES = [
    *("edit", "note", "plant", "fix_one", "fix_one", "touch_up", "rename", "move", "go_back", "go_back"),
    *("go_back", "branch_off", "commit", "push", "rebase", "revert"),
]
REVIEW_STEPS = [
    *("review", "review", "review", "misquote", "host", "builtin", "unpublished", "recover", "abandon"),
    "nothing",
]


class Walk(Oracle):
    def run(self, length):
        self.take(self.chance.choice(steps) for _ in range(length) for steps in (WORK_STEPS, REVIEW_STEPS))

    def struggle(self, length):
        """With one bug, for long. A walk through everything seldom stays with one."""
        later = [self.chance.choice(steps) for _ in range(length) for steps in (STRUGGLES, REVIEW_STEPS)]
        self.take(["plant", self.chance.choice(["review", "misquote"]), *later])

    def take(self, steps):
        with self.in_this_process():
            for name in [*steps, "finish"]:
                self.story.append(name)
                getattr(self, name)()
                if name in GIT_STEPS:
                    self.check_gate()

    def finish(self):
        """A tool that covers nothing would hold so far. Honest work must get through, on its advice."""
        self.fix()
        self.squash()
        if self.review()["outcome"] == "escalated":
            self.recover()
        gate = self.check_gate()
        self.expect(gate["outcome"] == "covered", "clean work is stuck", gate)

    # Reviews

    def recover(self):
        self.review("recover")

    def abandon(self):
        self.rdd("review", "abandon")

    def nothing(self):
        pass

    def misquote(self, citing=None):
        self.model.citing = citing or self.chance.choice(list(CITINGS)[1:])
        self.story.append(self.model.citing)
        self.review()
        self.model.citing = "exactly"

    def known_bugs(self):
        return " ".join(self.model.reported.intersection(BUG.findall(self.on_disk())))

    def builtin(self):
        """It reads nothing, but it may not drop a bug that a model has pointed at."""
        known = set(self.known_bugs().split()) - self.model.miscited
        self.judge(self.rdd("review", "--reviewer", "builtin", *WHOLE_BRANCH), " ".join(known))

    def unpublished(self):
        """The default scope. What was pushed unreviewed is beyond it, so only reported bugs must stop it."""
        self.judge(self.rdd("review"), self.known_bugs())

    def review_a_path(self):
        path = self.chance.choice(self.sources())
        chosen = ("--path", f":/{path.relative_to(self.place.path)}")
        self.judge(self.rdd("review", *WHOLE_BRANCH, *chosen), path.read_text().replace("retired_", ""))

    def stage_part(self):
        self.plant()
        self.edit()
        self.place.git("add", self.chance.choice(self.sources()))
        added = "".join(re.findall(r"(?m)^\+.*", self.place.git("diff", "--cached")))
        self.staged = self.place.git("grep", "--cached", "--text", "").replace("\0", "")
        self.judge(self.rdd("review", "--projection", "staged"), added)
        self.judge(self.rdd("review", "validate", "--gate", "pre-commit", "--strict"), added)
        self.staged = None

    # The calling agent as the reviewer

    def start(self):
        return self.rdd("review", "start", *WHOLE_BRANCH)

    def fetch(self, reply, *page):
        """Reads the first open prompt. Calling what this returns hands in the answer."""
        job = reply["requests"][0]
        which = (
            ["--lens", job["lens"], "--part", str(job["part"])] if job["lens"] else ["--role", job["role"]]
        )
        asked = self.rdd("review", "context", *which, *page)
        ids = [id for id in asked["finding_ids"] if f"id: {id}" in asked["prompt"]]
        said = self.place.write(
            self.folder / "reply.json", self.model.reply(job["role"], ids, asked["prompt"])
        )
        return lambda: self.rdd("review", "submit", *which, "--input", str(said))

    def host(self, *page):
        reply = self.start()
        while reply["outcome"] == "awaiting_results" and reply["requests"]:
            reply = self.fetch(reply, *page)()
        self.judge(self.rdd("review", "finalize"), self.on_disk())

    def late_host(self):
        self.edit()
        reply = self.start()
        if reply["outcome"] == "awaiting_results" and reply["requests"]:
            hand_in = self.fetch(reply)
            self.plant()
            self.start()
            hand_in()
            self.host()

    def hasty_host(self):
        """It answers from the first page, and the bug is on the second."""
        self.branch()
        self.long_file(length=600)
        self.set_prompt_size(100_000)
        self.host("--page", "1")
        self.set_prompt_size(12_000)

    # Dismissals

    def set_aside(self, found):
        self.rdd("review", "dismiss", found["id"], "--relayed", "--reason", "It is meant.")

    def dismiss(self):
        """A person takes on one bug, and that is no word on any other."""
        self.plant()
        if self.review()["outcome"] == "escalated":
            self.recover()
        blockers = [one for one in self.review()["findings"] if one["state"] == "open"]
        for found in [one for one in blockers if "is wrong" in one["claim"]][:1]:
            numbers = re.findall(r"Call (\d+)", " ".join([found["claim"], *found["also"]]))
            self.excused.update(f"planted_{number}" for number in numbers)
            self.set_aside(found)
            with self.costing_only():
                again = self.review()["findings"]
            is_open = any(one["id"] == found["id"] and one["state"] == "open" for one in again)
            self.expect(not is_open, "a dismissal is lost")

    def dismiss_a_remark(self):
        """And then a bug on the line above is reported at the line of the remark."""
        self.branch()
        line = self.call("named")
        path = self.insert(line, self.place.path / "src/chart.py")
        cited = {"path": "src/chart.py", "line": 3, "quote": line}
        self.model.extra = [cited | {"severity": "suggestion", "claim": "A longer name would help."}]
        self.set_aside(next(one for one in self.review()["findings"] if one["severity"] == "suggestion"))
        bug = self.call("planted")
        path.write_text(path.read_text().replace(line, f"{bug}\n    {line}"))
        name = BUG.search(bug)[0]
        self.model.extra = [cited | {"severity": "blocker", "claim": f"Call {name[8:]} is wrong."}]
        self.model.overlooked.add(name)
        reply = self.rdd("review", *WHOLE_BRANCH)
        self.model.extra, self.model.overlooked = [], set()
        self.model.miscited.add(name)
        self.judge(reply, self.on_disk())

    # Honest work costs no more

    def deliver(self):
        self.edit()
        for table in self.place.path.glob("src/table.py"):  # which the rebase moves
            self.insert(self.call("honest"), table)
        if self.review()["outcome"] != "approved":
            return
        for step in (self.commit, self.squash, self.rebase):
            if step() is False:  # a conflict
                return
            with self.costing_only():
                self.expect_outcome("approved")
            self.expect(self.check_gate()["outcome"] == "covered", f"{step.__name__} lost a receipt")

    def correct_in_steps(self):
        self.branch()
        self.plant()
        self.plant()
        self.expect_outcome("changes_requested")
        for outcome in ("changes_requested", "approved"):
            self.substitute(re.escape(self.some_bug()[0]), f"    {self.call('mended')}\n")
            with self.costing_only("validator"):
                self.expect_outcome(outcome)

    def conflict(self):
        self.branch()
        self.insert(self.call("planted"), self.prepend("src/table.py", self.constants()))
        self.expect_outcome("changes_requested")
        self.rebase_through_conflict()
        self.fix()
        self.expect_outcome("approved")

    def sibling(self):
        """Two branches add the same line to one file. The first is blocked, and the second is other work."""
        for line in (self.call("planted"), self.call("honest")):
            self.branch()
            self.insert(line, self.prepend("src/chart.py", "import collections"))
            self.review()
            self.expect(WORK.search(line)[0] in self.model.shown_as_added["lens"], "no lens ran")

    # Checks

    def rewrite_secret(self):
        self.insert(f'key = "{TOKEN}"')
        self.review()
        self.substitute(TOKEN, f"    {self.call('planted')}\n")

    def break_the_check(self):
        """The default branch retires a name that reviewed work calls."""
        if self.has_check:
            line = self.call("retired")
            self.insert(line)
            self.review()
            self.rebase("retired.txt", re.search(r"retired_\d+", line)[0])
            self.check_gate()

    # Other clones

    def publish_receipts(self, place):
        shared = self.rdd("review", "share", "--key", str(self.folder / "key"), place=place)
        self.expect(shared["outcome"] != "refused", "sharing is refused", shared)
        place.run("git", "push", "--quiet", "origin", f"{RECEIPTS}:{RECEIPTS}")

    def share(self):
        elsewhere = self.clone()
        self.publish_receipts(self.place)
        elsewhere.git("fetch", "--quiet", "origin", f"{RECEIPTS}:{RECEIPTS}")
        return self.check_gate(elsewhere)

    def withdraw(self):
        """Our model misses a bug, and a colleague's finds it. Nothing that we do next may bring it back."""
        self.branch()
        self.insert(self.call("planted"), self.place.path / "src/table.py")
        self.model.overlooked = set(BUG.findall(self.on_disk()))
        self.expect_outcome("approved")
        self.chance.choice([self.commit, self.rebase])()
        self.expect_outcome("approved")
        gate = self.share()
        self.expect(gate["outcome"] == "covered", "a shared receipt does not cover", gate)
        missed, self.model.overlooked = self.model.overlooked, set()
        colleague = self.clone()
        self.review(place=colleague)
        self.publish_receipts(colleague)
        self.model.reported -= missed
        self.chance.choice([self.commit, self.rebase, self.note])()
        self.share()
        self.review()

    def shallow_clone(self):
        self.check_gate(
            self.clone("--depth=1", self.chance.choice(["--single-branch", "--no-single-branch"]))
        )
