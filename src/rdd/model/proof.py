"""A proof: one new file that shows a claimed failure when it is run."""

from typing import Literal

from msgspec import Struct

Said = Literal["wrong", "right", "broken"]
ProofState = Literal["proved", "reproduced", "fails_before_too", "not_reproduced", "broken", "not_run"]


class Proof(Struct, frozen=True):
    path: str  # from the top of the repository
    text: str
    run: list[str]  # a program and its arguments, started at the top of the repository


class ProofRun(Struct, frozen=True):
    said: Said
    output: str  # its end, redacted and printable


class TriedProof(Proof, frozen=True):
    state: ProofState = "not_run"
    output: str = ""  # of its last run, redacted
    replacement_turns_it_right: bool = False
    on_the_fix: Said | None = None  # what it says since its code was edited
