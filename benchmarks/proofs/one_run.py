"""Print the milliseconds of processor time that a proof which does nothing takes on the change here."""

import os

from rdd.app.known_secrets import known_secrets
from rdd.git.freeze import freeze
from rdd.git.repo import find
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope
from rdd.model.proof import Proof
from rdd.proofs.run import Prover
from rdd.proofs.sandbox import why_unavailable


def main() -> None:
    repo = find()
    with Snapshot(repo) as snapshot:
        frozen = freeze(snapshot, Scope())
    secrets = known_secrets(repo, frozen.base.commit, frozen.head, frozen.files)
    secrets.hide("A review has found these for its prompts already.")
    before = sum(os.times()[:4])
    ran = Prover(repo, frozen.base.commit, secrets).run(
        frozen.files, Proof("p", "", ["echo", "PROOF: RIGHT"])
    )
    assert ran.said == "right", ran.output
    print(round((sum(os.times()[:4]) - before) * 1000))


if __name__ == "__main__":
    if reason := why_unavailable():
        print(reason)
    else:
        main()
