"""Run a proof, and read what it said."""

import re
from collections.abc import Mapping

from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.model.change import FileChange
from rdd.model.proof import Proof, ProofRun
from rdd.proofs import archive, sandbox
from rdd.proofs.installs import folders_of, view_for
from rdd.proofs.tree import NoTree, Tree, Trees, is_plain_path, packed
from rdd.secrets import OUTPUT, shown
from rdd.secrets.known import KnownSecrets
from rdd.support.text import printable

MOST_SECONDS = 120  # a compiler starts with an empty cache
MOST_COMMAND, MOST_PATH = 4_000, 250  # characters
MOST_OUTPUT = 3_000
_MOST_REDACTED = 64_000
# At the start of a line, or behind what `go test` and `node --test` put there. A traceback that quotes the
# proof's own source also exits with 1, and must not count.
_VERDICT = r"(?m)^(?:# |[ \t]*(?:\w+\.go:\d+: )?)PROOF: (WRONG|RIGHT)\b"


class Prover:
    """For several runs on one base, which it reads only once. Several threads may use it."""

    def __init__(self, repo: Repo, base: str, secrets: KnownSecrets) -> None:
        self._root, self._secrets = repo.root, secrets
        self._trees = Trees(repo, base, secrets)

    def run(
        self, files: list[FileChange], proof: Proof, patched: Mapping[str, bytes] | None = None
    ) -> ProofRun:
        if fault := _fault_of(proof) or sandbox.why_unavailable():
            return self._broken(fault)
        try:
            return self._run_on(self._trees.with_change(files, patched or {}), proof)
        except (NoTree, Refusal) as refusal:
            return self._broken(str(refusal))
        except OSError as error:
            return self._broken(f"The sandbox could not be set up: {error}.")

    def _run_on(self, tree: Tree, proof: Proof) -> ProofRun:
        path = proof.path.removeprefix("./")
        view = view_for(self._root, tree)
        if path in tree or path in folders_of(tree):
            return self._broken(f"{path} exists already. A proof must be a new file.")
        if any(folder in tree for folder in folders_of([path])):
            return self._broken(f"{path} lies behind a link or a file. A proof must be in a plain folder.")
        place = f"{self._root}/{path}"
        if any(
            sandbox.is_within(place, taken) for taken in (*view.links, *(one.place for one in view.mounts))
        ):
            return self._broken(f"{path} lies among the installed dependencies. A proof must not.")

        own = archive.file(place, proof.text.encode(errors="replace"), is_executable=True)
        ended = sandbox.run(proof.run, self._root, view, packed(tree, self._root) + own, MOST_SECONDS)
        if ended.trouble:
            return self._broken(f"{ended.output}\n{ended.trouble}")
        verdicts = set(re.findall(_VERDICT, ended.output))
        if verdicts == {"WRONG"} and ended.exit_code == 1:
            return ProofRun("wrong", self._shown(ended.output))
        if verdicts == {"RIGHT"} and ended.exit_code == 0:
            return ProofRun("right", self._shown(ended.output))
        return self._broken(f"{ended.output}\n{_why_no_verdict(verdicts, ended.exit_code)}")

    def _broken(self, output: str) -> ProofRun:
        return ProofRun("broken", self._shown(output))

    def _shown(self, output: str) -> str:
        """It is redacted before it is cut, as a cut could part a secret from what gives it away."""
        redacted = self._secrets.redact(shown(output[-_MOST_REDACTED:], OUTPUT))
        lines = redacted.strip().replace("\r\n", "\n").split("\n")
        text = "\n".join(map(printable, lines))
        if len(text) <= MOST_OUTPUT:
            return text
        return "(The start is left out.)\n" + text[-MOST_OUTPUT:]


def _fault_of(proof: Proof) -> str | None:
    path = proof.path.removeprefix("./")
    if not is_plain_path(path) or not path.isprintable() or len(path.encode()) > MOST_PATH:
        return "A proof's path must be that of a new file within the repository, such as proof_width.py."
    if not proof.run or not proof.run[0].strip():
        return "The proof has no command."
    command = " ".join(proof.run)
    if len(command) > MOST_COMMAND:
        return f"A proof's command may have at most {MOST_COMMAND:,} characters."
    if re.search(r"[\0\ud800-\udfff]", command):
        return "The proof's command has a character that no program can be given."
    return None


def _why_no_verdict(verdicts: set[str], exit_code: int) -> str:
    if not verdicts:
        return f"It exited with {exit_code}, and no line began with its verdict."
    if len(verdicts) > 1:
        return "It printed both verdicts."
    return f"It exited with {exit_code}, which does not go with its verdict: 1 is for wrong, and 0 for right."
