import json
import shutil

import pytest
from harness import Place, sealed_environment
from models import LOGIN, LOGIN_BEFORE, Model

POLICY = ".rdd/policy.toml"


class Team:
    """A bare remote, and clones of it that each have a home and a key of their own."""

    def __init__(self, folder):
        self.folder, self.origin = folder, folder / "origin.git"
        self.model = Model(folder / "model")
        self.keys = {}
        self.admin = Place(folder / "admin/work", sealed_environment(folder / "admin"))
        for name in ("author", "colleague", "maintainer", "outsider"):
            self.admin.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", folder / name)
            self.keys[name] = (folder / f"{name}.pub").read_text().strip()
        self.admin.git("init", "--quiet", "--bare", "--template=", self.origin)
        self.admin.git("init", "--quiet", "--template=")
        self.admin.write("auth/login.py", LOGIN_BEFORE)
        self.set_policy()

    def policy(
        self,
        rest='[strict]\nchecked = "accepted"\n',
        signers=("author", "colleague"),
        maintainers=("maintainer",),
    ):
        listed = [json.dumps([self.keys[name] for name in names]) for names in (signers, maintainers)]
        return f"signers = {listed[0]}\nmaintainers = {listed[1]}\n{rest}"

    def set_policy(self, *rest, **listed):
        self.publish({POLICY: self.policy(*rest, **listed)})

    def publish(self, files):
        self.admin.commit(files)
        self.admin.git("push", "--quiet", self.origin, "main")

    def clone(self, name, key=None, branch="main"):
        place = Place(self.folder / f"{name}-at/work", sealed_environment(self.folder / f"{name}-at"))
        place.git("clone", "--quiet", "--template=", "--branch", branch, self.origin, ".")
        if (key or name) in self.keys:
            (place.home / ".ssh").mkdir()
            for suffix in ("", ".pub"):
                shutil.copy(self.folder / f"{key or name}{suffix}", place.home / f".ssh/id_ed25519{suffix}")
            place.env["RDD_REVIEWER"] = self.model.name
        return place

    def propose(self, place, files=None, branch="topic", outcome="approved", flags=()):
        """Commit on a branch, review it, and push it."""
        place.git("checkout", "--quiet", "-B", branch)
        place.commit(files or {"auth/login.py": LOGIN})
        reviewed = place.rdd("review", *flags)
        assert reviewed.outcome == outcome, reviewed
        place.git("push", "--quiet", "--set-upstream", "origin", branch)
        return reviewed

    def share(self, place, *flags):
        shared = place.rdd("review", "share", *flags)
        pushed = place.choose(shared, "push")
        assert pushed.exit_code == 0, pushed
        return shared

    def gate(self, place, branch="topic"):
        """As the docs have it for any CI."""
        place.git("fetch", "--quiet", "--prune", "origin")
        place.git("fetch", "--quiet", "--prune", "origin", "+refs/rdd/receipts/*:refs/rdd/receipts/origin/*")
        place.git("checkout", "--quiet", "--detach", f"origin/{branch}")
        judged = place.rdd("review", "validate", "--gate", "pre-pr", "--strict")
        assert (judged.outcome, judged.exit_code) in (("covered", 0), ("uncovered", 1)), judged
        return judged

    def fingerprint(self, name):
        return self.admin.run("ssh-keygen", "-l", "-f", self.folder / f"{name}.pub").stdout.split()[1]


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)
