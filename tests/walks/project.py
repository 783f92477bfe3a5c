"""A small project with a remote, and the things that people do to it. Nothing here knows of reviews."""

import json
import random
import re
import shutil
from pathlib import Path

from harness import Place, sealed_environment

FUNCTIONS = "".join(
    f"def part_{n}(value):\n    total = value + {n}\n    return total\n\n\n" for n in range(3)
)
CHECK = '[[check]]\nname = "names"\nrun = "! grep -rqFf retired.txt src"\n'


class Project:
    def __init__(self, folder, seed, has_check):
        self.folder, self.chance, self.has_check = Path(folder), random.Random(seed), has_check
        self.numbers, self.branches, self.drafts = iter(range(100, 10_000)), ["work"], []
        self.place = Place(self.folder / "work", sealed_environment(self.folder))
        self.place.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / "key")
        signers = json.dumps([(self.folder / "key.pub").read_text().strip()])
        policy = f'signers = {signers}\n[strict]\ndismissals = ["relayed"]\n'
        if has_check:
            policy += f'checks = "required"\n{CHECK}'
        self.origin = self.folder / "origin.git"
        self.place.git("init", "--quiet", "--template=")
        files = dict.fromkeys(("src/chart.py", "src/table.py", "src/auth/login.py"), FUNCTIONS)
        files |= {"app.py": "print(everything())\n", "retired.txt": "retired_0\n", ".rdd/policy.toml": policy}
        self.place.commit(files)
        self.place.git("clone", "--quiet", "--bare", "--template=", ".", self.origin)
        self.place.git("remote", "add", "origin", self.origin)
        self.place.git("fetch", "--quiet")
        self.place.git("switch", "--quiet", "--create", "work")
        self.place.git("clone", "--quiet", "--template=", self.origin, self.folder / "teammate")

    # Edits

    def sources(self):
        return sorted(self.place.path.glob("src/**/*.py"))

    def files(self):
        return {path: path.read_bytes() for path in self.place.path.glob("src/**/*") if path.is_file()}

    def on_disk(self):
        return b"".join(self.files().values()).replace(b"\0", b"").decode(errors="replace")

    def committed(self):
        paths = self.place.git("ls-tree", "-r", "-z", "--name-only", "HEAD", "src").split("\0")[:-1]
        return {path: self.place.git("show", f"HEAD:{path}").replace("\0", "") for path in paths}

    def insert(self, line, path=None):
        path = path or self.chance.choice(self.sources())
        rows = path.read_text().splitlines()
        ends = [number for number, text in enumerate(rows) if text == "    return total"]
        rows.insert(self.chance.choice(ends), f"    {line}")
        path.write_text("\n".join(rows) + "\n")
        return path

    def substitute(self, old, new):
        for path in self.sources():
            path.write_text(re.sub(rf".*{old}.*\n", new, path.read_text()))

    def call(self, kind):
        return f"total = {kind}_{next(self.numbers)}(total)"

    def constants(self):
        """More lines than a correction may have."""
        return "\n".join(f"WIDTH_{next(self.numbers)} = 2" for _ in range(25))

    def some_bug(self):
        """Its line, in a list that is empty if there is none."""
        bugs = re.findall(r"total = planted_.*", "".join(path.read_text() for path in self.sources()))
        return self.chance.sample(bugs, min(len(bugs), 1))

    def edit(self):
        self.insert(self.call("honest"))

    def plant(self):
        self.insert(self.call("planted"))

    def note(self):
        self.place.write("NOTES.md", f"Note {next(self.numbers)}.\n")

    def fix(self):
        self.substitute("(planted|retired|ghp)_", "")
        shutil.rmtree(self.place.path / "src/odd", ignore_errors=True)

    def fix_one(self):
        for line in self.some_bug():
            self.substitute(re.escape(line), self.chance.choice(["", f"    {self.call('honest')}\n"]))

    def touch_up(self):
        """The bug stays, on a line that no longer looks the same."""
        for line in self.some_bug():
            self.substitute(re.escape(line), f"    {line}{self.chance.choice([' + 0', '  # noqa'])}\n")

    def rename(self):
        path = self.chance.choice(self.sources())
        path.rename(path.with_stem(f"part{next(self.numbers)}"))

    def move(self):
        for line in self.some_bug():
            self.substitute(re.escape(line), "")
            self.insert(line)

    def go_back(self):
        """To the files as some review saw them, as an editor's undo does."""
        if self.drafts:
            shutil.rmtree(self.place.path / "src")
            for path, content in self.chance.choice(self.drafts[-4:]).items():
                self.place.write(path, content)

    def keep_draft(self):
        self.drafts.append({path.relative_to(self.place.path): data for path, data in self.files().items()})

    def odd_file(self):
        bug, number = self.call("planted"), next(self.numbers)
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

    def long_file(self, length=250):
        """It takes several prompts, and its bug is in the last."""
        rows = "".join(f"size_{number} = width * {number} + height\n" for number in range(length))
        self.insert(
            self.call("planted"), self.place.write(f"src/long{next(self.numbers)}.py", rows + FUNCTIONS)
        )

    # Git

    def git_or_abort(self, *words):
        """Whether it went through with no conflict."""
        self.place.commit()
        has_failed = self.place.run("git", *words).returncode
        if has_failed:
            self.place.run("git", words[0], "--abort")
        return not has_failed

    def commit(self):
        self.place.commit()

    def squash(self):
        self.place.git("add", "--all")
        self.place.git("reset", "--quiet", "--soft", self.place.git("merge-base", "HEAD", "origin/main"))
        self.place.commit()

    def undo(self):
        self.place.git("reset", "--quiet", "--hard")
        self.place.git("clean", "--quiet", "--force", "-d")

    def new_branch(self):
        self.branches.append(f"other{next(self.numbers)}")
        return self.branches[-1]

    def branch(self):
        self.place.commit()
        self.place.git("switch", "--quiet", "--no-track", "--create", self.new_branch(), "origin/main")

    def branch_off(self):
        self.place.git("switch", "--quiet", "--create", self.new_branch())

    def switch(self):
        self.place.commit()
        self.place.run("git", "switch", self.chance.choice(self.branches))  # a worktree may hold it

    def worktree(self):
        self.place.commit()
        name = self.new_branch()
        self.place.git("worktree", "add", "--quiet", "-b", name, self.folder / name)
        self.place = self.place.at(self.folder / name)

    def push(self):
        self.place.commit()
        self.place.git("push", "--quiet", "--force", "--set-upstream", "origin", "HEAD")

    def prepend(self, path, line, place=None):
        place = place or self.place
        return place.write(path, f"{line}\n{place.read(path)}")

    def move_main(self, path="src/table.py", line=None):
        teammate = self.place.at(self.folder / "teammate")
        self.prepend(path, line or f"LIMIT_{next(self.numbers)} = 1", teammate)
        teammate.commit()
        teammate.git("push", "--quiet")
        self.place.git("fetch", "--quiet")

    def rebase(self, *edit_on_main):
        self.move_main(*edit_on_main)
        return self.git_or_abort("rebase", "--quiet", "origin/main")

    def rebase_through_conflict(self):
        """Both sides have added lines at the top of the file, and all are kept."""
        self.place.commit()
        self.move_main("src/table.py", self.constants())
        keep_both = f"core.attributesFile={self.place.write(self.folder / 'attributes', '* merge=union')}"
        self.place.git("-c", keep_both, "rebase", "--quiet", "origin/main")

    def merge(self):
        other = self.chance.choice([*self.branches, "origin/main"])
        self.git_or_abort("merge", "--quiet", "--no-edit", other)

    def pick(self):
        self.git_or_abort("cherry-pick", self.chance.choice(self.branches))

    def revert(self):
        if self.place.git("rev-list", "--no-merges", "-1", "origin/main..HEAD") == self.place.git(
            "rev-parse", "HEAD"
        ):
            self.undo()
            self.place.run("git", "revert", "--no-edit", "HEAD")

    def stash(self):
        self.place.git("stash", "--quiet", "--include-untracked")

    def pop(self):
        self.place.commit()
        if self.place.run("git", "stash", "pop", "--quiet").returncode:
            self.undo()

    def clone(self, *options):
        self.push()
        place = self.place.at(self.folder / f"clone{next(self.numbers)}")
        branch = self.place.git("branch", "--show-current")
        place.git("clone", "--quiet", "--template=", "--branch", branch, *options, self.origin.as_uri(), ".")
        return place
