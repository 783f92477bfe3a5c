"""These tests call the library in this process, with a scratch home. They need a sandbox that works."""

import os
import sys

import pytest

from rdd.app.known_secrets import known_secrets
from rdd.git.freeze import freeze
from rdd.git.repo import find
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope
from rdd.model.proof import Proof
from rdd.proofs import toolchain
from rdd.proofs.run import Prover


class Frozen:
    """A repository's change, as a review holds it."""

    def __init__(self, place):
        self.repo = find(str(place.path))
        with Snapshot(self.repo) as snapshot:
            frozen = freeze(snapshot, Scope())
        self.base, self.files = frozen.base.commit, frozen.files
        self.secrets = known_secrets(self.repo, self.base, frozen.head, self.files)

    def run(self, text, path="proof.py", command=None, on_base=False, patched=None):
        proof = Proof(path, text, ["python3", path] if command is None else command)
        return Prover(self.repo, self.base, self.secrets).run([] if on_base else self.files, proof, patched)

    def verdicts(self, text, **options):
        """With the change, and on the base."""
        return self.run(text, **options).said, self.run(text, on_base=True, **options).said

    def shell(self, script):
        """What a script prints that must run to its end."""
        ran = self.run(f"{script}\necho; echo PROOF: RIGHT", "proof.sh", ["sh", "proof.sh"])
        assert ran.said == "right", ran.output
        return ran.output.removesuffix("PROOF: RIGHT").strip()

    def describe(self):
        return toolchain.describe(self.repo, self.base, self.files)


@pytest.fixture
def frozen(needs_sandbox, repo, monkeypatch):
    """Call it to freeze the change in `repo`."""
    for name, value in repo.env.items():
        if name != "PATH":
            monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", f"{sys.base_prefix}/bin:{os.environ['PATH']}")
    return lambda: Frozen(repo)
