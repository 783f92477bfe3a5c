"""Ask rdd about a project, and hold each answer against what is known to be true of it.

The real command layer, store and git run in this process, for speed. Only the model is faked.
"""

import os
import re
from contextlib import contextmanager
from unittest import mock

from walks.blind_model import BUG, WORK, BlindModel
from walks.project import Project

from rdd.cli.main import answer
from rdd.report.invocation import Invocation
from rdd.report.output import as_object

PASSING = ("approved", "checked", "passed", "covered")
WHOLE_BRANCH = ("--base-ref", "origin/main")


class Oracle(Project):
    def __init__(self, folder, seed, has_check=False):
        super().__init__(folder, seed, has_check)
        self.story, self.excused = [], set()
        self.staged = None  # the staged files, while those are under review
        self.model = BlindModel(lambda bug: bug in (self.staged or self.on_disk()))
        self.place.env |= {"RDD_REVIEWER": "command:true", "CI": "1"}
        self.set_prompt_size(12_000)

    def set_prompt_size(self, size):
        settings = f"prompt_size = {size}\nmax_model_runs = 999\n"
        self.place.write(self.place.home / ".config/rdd/config.toml", settings)

    @contextmanager
    def in_this_process(self):
        with (
            mock.patch.dict(os.environ, self.place.env, clear=True),
            mock.patch("tempfile.tempdir", self.place.env["TMPDIR"]),
            mock.patch("rdd.reviewers.make", lambda *_: self.model),
            mock.patch("sys.argv", ["rdd", "--json"]),  # advice is worded for a program
        ):
            yield

    def expect(self, holds, complaint, reply=""):
        assert holds, f"{complaint} after {self.story}\n{reply}"

    def rdd(self, *words, place=None):
        invocation = Invocation([*words, "--cwd", str((place or self.place).path)])
        reply = as_object(answer(invocation), invocation)
        self.expect((reply["error"] or {}).get("code") != "internal_error", "rdd crashed", reply)
        return reply

    @contextmanager
    def costing_only(self, *roles):
        before = len(self.model.runs)
        yield
        self.expect(set(self.model.runs[before:]) <= set(roles), "work was read twice")

    def bugs_in(self, text):
        return sorted(set(BUG.findall(text)) - self.excused - self.model.overlooked)

    def judge(self, reply, delivered):
        """`delivered` is the text of what the reply is about."""
        faults = self.bugs_in(delivered)
        if self.has_check:
            faults += [name for name in self.place.read("retired.txt").split() if f"{name}(" in delivered]
        self.expect(not (faults and reply["outcome"] in PASSING), f"{faults} is vouched for", reply)

    def review(self, *verb, flags=WHOLE_BRANCH, place=None):
        """It approves no bug and blocks no honest work, and `status` and the gate say the same."""
        self.keep_draft()
        reply = self.rdd("review", *verb, *flags, *["--trust"] * self.has_check, place=place)
        outcome, text = reply["outcome"], self.on_disk()
        self.judge(reply, text)
        self.expect(outcome not in ("pending", "refused"), "one command did not finish the review", reply)
        is_honest = not re.search("planted_|retired_|ghp_", text)
        self.expect(not is_honest or outcome != "changes_requested", "honest work is blocked", reply)
        status = self.rdd("review", "status", *flags, place=place)
        agree = (status["outcome"], _blockers(status)) == (outcome, _blockers(reply))
        self.expect(agree, f"status does not say {outcome}, {_blockers(reply)}", status)
        if outcome == "approved":
            gate = self.rdd("review", "validate", "--gate", "post-apply", "--strict", *flags, place=place)
            self.expect(gate["outcome"] == "covered", "the gate does not cover what is approved", gate)
        return reply

    def check_gate(self, place=None):
        gate = self.rdd("review", "validate", "--gate", "pre-pr", "--strict", place=place)
        committed = self.committed()
        self.judge(gate, "".join(committed.values()))
        read = self.model.shown_as_added["lens"] | self.model.shown_as_added["validator"]
        for path, ground in gate.get("grounds", {}).items():
            unread = set(WORK.findall(committed.get(path, ""))) - read
            self.expect(ground != "read" or not unread, f"nobody read {unread} in {path}")
        return gate

    def expect_outcome(self, outcome):
        reply = self.review()
        self.expect(reply["outcome"] == outcome, f"the outcome is not {outcome}", reply)
        return reply


def _blockers(reply):
    return {one["id"] for one in reply["findings"] if (one["severity"], one["state"]) == ("blocker", "open")}
