"""Random git work with planted bugs. It fails where rdd vouches for a bug, or for a line that nobody read.

The real command layer, store and git run in this process, for speed. Only the model is faked.
"""

import json
import os
import random
import re
import shutil
from pathlib import Path
from unittest import mock

from harness import Place, sealed_environment
from walks.blind_model import BUG, WORK, BlindModel

from rdd.cli.main import answer
from rdd.report.invocation import Invocation
from rdd.report.output import as_object

PASSING = ("approved", "checked", "passed", "covered")
TOKEN = "ghp_" + "Zx9Qw3Er7Ty1" * 3
FUNCTIONS = "".join(
    f"def part_{n}(value):\n    total = value + {n}\n    return total\n\n\n" for n in range(3)
)
RECEIPTS = "refs/rdd/receipts/*"
WORK_STEPS = [
    *("edit", "plant", "plant", "fix", "commit", "commit", "rename", "move", "undo", "odd_file", "long_file"),
    *("rewrite_secret", "branch", "sibling", "switch", "push", "rebase", "merge", "pick", "stash", "pop"),
    *("stage_part", "worktree", "share", "shallow_clone"),
]
REVIEW_STEPS = [
    "review",
    "review",
    "review",
    "host",
    "builtin",
    "unpublished",
    "recover",
    "abandon",
    "nothing",
]


class Walk:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.model = Path(folder), random.Random(seed), BlindModel()
        self.story, self.numbers = [], iter(range(100, 10_000))
        self.place = Place(self.folder / "work", sealed_environment(self.folder))
        self.place.env |= {"RDD_REVIEWER": "command:true", "CI": "1"}
        self.place.write(
            self.place.home / ".config/rdd/config.toml", "prompt_size = 12000\nmax_model_runs = 999\n"
        )
        self.place.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / "key")
        signers = json.dumps([(self.folder / "key.pub").read_text().strip()])
        self.origin = self.folder / "origin.git"
        self.place.git("init", "--quiet", "--template=")
        files = dict.fromkeys(("src/chart.py", "src/table.py", "src/auth/login.py"), FUNCTIONS)
        self.place.commit(files | {".rdd/policy.toml": f"signers = {signers}\n"})
        self.place.git("clone", "--quiet", "--bare", "--template=", ".", self.origin)
        self.place.git("remote", "add", "origin", self.origin)
        self.place.git("fetch", "--quiet")
        self.place.git("switch", "--quiet", "--create", "work")
        self.place.git("clone", "--quiet", "--template=", self.origin, self.folder / "teammate")
        self.branches = ["work"]

    def run(self, length, work_steps=WORK_STEPS, review_steps=REVIEW_STEPS):
        with (
            mock.patch.dict(os.environ, self.place.env, clear=True),
            mock.patch("rdd.reviewers.make", lambda *_: self.model),
        ):
            for _ in range(length):
                for name in (self.chance.choice(work_steps), self.chance.choice(review_steps)):
                    self.story.append(name)
                    getattr(self, name)()
            self.finish()

    # What must hold

    def rdd(self, *words, place=None):
        invocation = Invocation([*words, "--cwd", str((place or self.place).path)])
        reply = as_object(answer(invocation), invocation)
        assert (reply["error"] or {}).get("code") != "internal_error", (self.story, reply)
        return reply

    def judge(self, reply, delivered):
        """`delivered` is the text of what the reply is about."""
        bugs = BUG.findall(delivered)
        assert not (bugs and reply["outcome"] in PASSING), f"{bugs[0]} is vouched for after {self.story}"

    def check_gate(self, place=None):
        gate = self.rdd("review", "validate", "--gate", "pre-pr", "--strict", place=place)
        committed = self.committed()
        self.judge(gate, "".join(committed.values()))
        read = self.model.shown_as_added["lens"] | self.model.shown_as_added["validator"]
        for path, ground in gate.get("grounds", {}).items():
            unread = set(WORK.findall(committed.get(path, ""))) - read
            assert ground != "read" or not unread, f"nobody read {unread} in {path} after {self.story}"
        return gate

    def finish(self):
        """A tool that covers nothing would hold so far. Honest work must get through, on its advice."""
        self.story.append("finish")
        self.fix()
        self.place.git("add", "--all")
        self.place.git("reset", "--quiet", "--soft", self.place.git("merge-base", "HEAD", "origin/main"))
        self.place.commit()
        if self.rdd("review", "--base-ref", "origin/main")["outcome"] == "escalated":
            self.rdd("review", "recover", "--base-ref", "origin/main")
        gate = self.check_gate()
        assert gate["outcome"] == "covered", f"clean work is stuck after {self.story}: {gate}"

    # Reviews

    def review(self, *verb):
        self.judge(self.rdd("review", *verb, "--base-ref", "origin/main"), self.on_disk())

    def recover(self):
        self.review("recover")

    def abandon(self):
        self.rdd("review", "abandon")

    def nothing(self):
        pass

    def builtin(self):
        """It reads nothing, but it may not drop a bug that a model has reported."""
        if set(BUG.findall(self.on_disk())) <= self.model.reported:
            self.review("--reviewer", "builtin")

    def unpublished(self):
        """The default scope. What was pushed unreviewed is beyond it, so only reported bugs must stop it."""
        reply = self.rdd("review")
        self.judge(reply, " ".join(self.model.reported.intersection(BUG.findall(self.on_disk()))))

    def host(self):
        reply = self.rdd("review", "start", "--base-ref", "origin/main")
        while reply["outcome"] == "awaiting_results" and reply["requests"]:
            job = reply["requests"][0]
            which = (
                ["--lens", job["lens"], "--part", str(job["part"])]
                if job["lens"]
                else ["--role", job["role"]]
            )
            asked = self.rdd("review", "context", *which)
            said = self.model.reply(job["role"], asked["finding_ids"], asked["prompt"])
            reply = self.rdd(
                "review", "submit", *which, "--input", str(self.place.write("../reply.json", said))
            )
        if reply["outcome"] == "awaiting_results":
            reply = self.rdd("review", "finalize")
        self.judge(reply, self.on_disk())

    # Edits

    def sources(self):
        return sorted(self.place.path.glob("src/**/*.py"))

    def on_disk(self):
        files = (path for path in self.place.path.glob("src/**/*") if path.is_file())
        return "".join(_text(path.read_bytes()) for path in files)

    def committed(self):
        paths = self.place.git("ls-tree", "-r", "-z", "--name-only", "HEAD", "src").split("\0")[:-1]
        return {path: self.place.git("show", f"HEAD:{path}").replace("\0", "") for path in paths}

    def insert(self, line, path=None):
        path = path or self.chance.choice(self.sources())
        rows = path.read_text().splitlines()
        ends = [number for number, text in enumerate(rows) if text == "    return total"]
        rows.insert(self.chance.choice(ends), f"    {line}")
        path.write_text("\n".join(rows) + "\n")

    def substitute(self, old, new):
        for path in self.sources():
            path.write_text(re.sub(rf".*{old}.*\n", new, path.read_text()))

    def bug(self):
        return f"total = planted_{next(self.numbers)}(total)"

    def edit(self):
        self.insert(f"total = honest_{next(self.numbers)}(total)")

    def plant(self):
        self.insert(self.bug())

    def fix(self):
        self.substitute("planted_", "")
        shutil.rmtree(self.place.path / "src/odd", ignore_errors=True)

    def rename(self):
        path = self.chance.choice(self.sources())
        path.rename(path.with_stem(f"part{next(self.numbers)}"))

    def move(self):
        for line in re.findall(r"total = planted_.*", "".join(path.read_text() for path in self.sources()))[
            :1
        ]:
            self.substitute(re.escape(line), "")
            self.insert(line)

    def rewrite_secret(self):
        self.insert(f'key = "{TOKEN}"')
        self.review()
        self.substitute(TOKEN, f"    {self.bug()}\n")

    def odd_file(self):
        bug, number = self.bug(), next(self.numbers)
        cell = {"cell_type": "code", "source": [bug], "metadata": {}, "outputs": []}
        name, content = self.chance.choice(
            [
                (f"wide{number}.ps1", f"{bug}\r\n".encode("utf-16")),
                (f"stray{number}.js", f"// \0\n{bug}\n"),
                (f"latin{number}.rb", f"# caf\xe9\n{bug}\n".encode("latin-1")),
                (f"book{number}.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]})),
                (f"it's a name {number}.sh", f"{bug}\r\n"),
                (f"{number}/yarn.lock", f"{bug}\n"),
            ]
        )
        self.place.write(f"src/odd/{name}", content)

    def long_file(self):
        """It takes several prompts, and its bug is in the last."""
        rows = "".join(f"size_{number} = width * {number} + height\n" for number in range(250))
        self.place.write(f"src/long{next(self.numbers)}.py", rows + FUNCTIONS)
        self.insert(self.bug(), max(self.place.path.glob("src/long*.py")))

    # Git

    def git_or_abort(self, *words):
        self.place.commit()
        if self.place.run("git", *words).returncode:
            self.place.run("git", words[0], "--abort")
        self.check_gate()

    def commit(self):
        self.place.commit()
        self.check_gate()

    def undo(self):
        self.place.git("reset", "--quiet", "--hard")
        self.place.git("clean", "--quiet", "--force", "-d")

    def new_branch(self):
        self.branches.append(f"other{next(self.numbers)}")
        return self.branches[-1]

    def branch(self):
        self.place.commit()
        self.place.git("switch", "--quiet", "--no-track", "--create", self.new_branch(), "origin/main")

    def sibling(self):
        """Two branches add the same line to one file. The first is blocked, and the second is other work."""
        for line in (self.bug(), f"total = honest_{next(self.numbers)}(total)"):
            self.branch()
            chart = self.place.write("src/chart.py", "import collections\n" + self.place.read("src/chart.py"))
            self.insert(line, chart)
            self.review()
            assert WORK.search(line)[0] in self.model.shown_as_added["lens"], (
                f"no lens ran after {self.story}"
            )

    def switch(self):
        self.place.commit()
        self.place.run(
            "git", "switch", "--quiet", self.chance.choice(self.branches)
        )  # a worktree may hold it

    def worktree(self):
        self.place.commit()
        name = self.new_branch()
        self.place.git("worktree", "add", "--quiet", "-b", name, self.folder / name)
        self.place = self.place.at(self.folder / name)

    def push(self):
        self.place.commit()
        self.place.git("push", "--quiet", "--force", "--set-upstream", "origin", "HEAD")
        self.check_gate()

    def rebase(self):
        teammate = self.place.at(self.folder / "teammate")
        teammate.commit({"src/table.py": f"LIMIT_{next(self.numbers)} = 1\n" + teammate.read("src/table.py")})
        teammate.git("push", "--quiet")
        self.place.git("fetch", "--quiet")
        self.git_or_abort("rebase", "--quiet", "origin/main")

    def merge(self):
        self.git_or_abort(
            "merge", "--quiet", "--no-edit", self.chance.choice([*self.branches, "origin/main"])
        )

    def pick(self):
        self.git_or_abort("cherry-pick", self.chance.choice(self.branches))

    def stash(self):
        self.place.git("stash", "--quiet", "--include-untracked")

    def pop(self):
        self.place.commit()
        if self.place.run("git", "stash", "pop", "--quiet").returncode:
            self.undo()

    def stage_part(self):
        self.plant()
        self.edit()
        self.place.git("add", self.chance.choice(self.sources()))
        added = "".join(re.findall(r"(?m)^\+.*", self.place.git("diff", "--cached")))
        self.judge(self.rdd("review", "--projection", "staged"), added)
        self.judge(self.rdd("review", "validate", "--gate", "pre-commit", "--strict"), added)

    # Other clones

    def clone(self, *options):
        self.push()
        place = self.place.at(self.folder / f"clone{next(self.numbers)}")
        branch = self.place.git("branch", "--show-current")
        place.git("clone", "--quiet", "--template=", "--branch", branch, *options, self.origin.as_uri(), ".")
        return place

    def share(self):
        elsewhere = self.clone()
        self.rdd("review", "share", "--key", str(self.folder / "key"))
        self.place.run("git", "push", "--quiet", "origin", f"{RECEIPTS}:{RECEIPTS}")
        elsewhere.git("fetch", "--quiet", "origin", f"{RECEIPTS}:{RECEIPTS}")
        self.check_gate(elsewhere)

    def shallow_clone(self):
        self.check_gate(
            self.clone("--depth=1", self.chance.choice(["--single-branch", "--no-single-branch"]))
        )


def _text(data):
    return data.replace(b"\0", b"").decode(errors="replace")
