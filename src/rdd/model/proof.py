"""A proof: one new file that shows a claimed failure when it is run."""

from typing import Literal

from msgspec import Struct


class Proof(Struct, frozen=True):
    path: str  # from the top of the repository
    text: str
    run: list[str]  # a program and its arguments, started at the top of the repository


class ProofRun(Struct, frozen=True):
    said: Literal["wrong", "right", "broken"]
    output: str  # its end, redacted and printable
