"""The words that every format uses for a finding, a file and a reviewer."""

from rdd.model.change import FileChange
from rdd.model.finding import Finding
from rdd.model.receipt import Dismissal
from rdd.model.reviewer import HOST
from rdd.report import proofs
from rdd.report.labels import place
from rdd.secrets import redact_name

Fact = tuple[str, str]  # a label of ours, and text that may be anyone's

_UNREAD = {
    "binary": "binary, so not read",
    "too_large": "over 2 MiB, so not read",
    "submodule": "a submodule, so not read",
    "lfs": "in Git LFS, so not read",
    "dropped": "its content is no longer kept",
}
_AUTHORIZED = {"terminal": "confirmed at a terminal", "relayed": "relayed by an agent", "signed": "signed by"}


def with_text(facts: list[Fact]) -> list[Fact]:
    return [(label, text) for label, text in facts if text]


def where(found: Finding) -> str:
    location = place(found.path, found.line)
    return f"{location} (removed)" if found.side == "old" else location


def label(found: Finding) -> str:
    return found.severity if found.state == "open" else f"{found.state} {found.severity}"


def said(found: Finding) -> list[Fact]:
    facts = [("Claim", found.claim), *(("Also", claim) for claim in found.also), ("Fix", found.fix)]
    if found.proof:
        facts.append(("Proof", proofs.state_in_words(found.proof)))
    facts.append(("Judged" if found.state == "open" else found.state.capitalize(), found.reason))
    if found.state == "unanchored":
        facts.append(("Note", "Its quote is not in the code, so it does not block."))
    return with_text(facts)


def how_dismissed(dismissal: Dismissal) -> str:
    how = f"{_AUTHORIZED[dismissal.authorization]} {dismissal.signer}".strip()
    return f"{how}: {dismissal.reason}"


def file_name(file: FileChange) -> str:
    before = file.edit.before
    return redact_name(f"{before.path} → {file.path}" if before and before.path != file.path else file.path)


def file_status(file: FileChange) -> str:
    before, after = file.edit.before, file.edit.after
    notes = [file.status]
    if before and after and before.mode != after.mode:
        notes.append(f"mode {before.mode} → {after.mode}")
    if file.unread:
        notes.append(_UNREAD[file.unread])
    return ", ".join(notes)


def marked(reviewer: str) -> str:
    return "host (self-reported)" if reviewer == HOST.name else reviewer


def spoken(outcome: str) -> str:
    return outcome.replace("_", " ")
