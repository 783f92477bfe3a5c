"""What each role is given to read, cut to the room that its prompt has."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rdd import context
from rdd.model.change import Edit, FileChange
from rdd.model.facts import Change, Status
from rdd.model.finding import Finding
from rdd.model.look import Look
from rdd.model.risk import worth_showing
from rdd.prompts import excerpts
from rdd.prompts.excerpts import Part
from rdd.secrets import OUTPUT, shown
from rdd.secrets.known import KnownSecrets
from rdd.support.text import clipped

_FENCES = len("<<<0123456789abcdef \n\n0123456789abcdef>>>\n\n")
_FOR_A_BLOCK = 200
_AROUND_FINDING = 60
_MOST_LISTED = 100
_MOST_POINTERS = 20
_MOST_NAMES = 8
_MOST_FOR_NAMES = 12_000
_MOST_FOR_LENSES_LOOKS = 30_000
_LEAST_FOR_CODE = 1_500
_CHECKS = "RESULTS OF THE PROJECT'S CHECKS"
_RELATED = "RELATED CODE, as it is after the change"


class Block(NamedTuple):
    title: str
    body: str

    @property
    def size(self) -> int:
        return len(self.title) + len(self.body) + _FENCES

    def fenced(self, fence: str) -> str:
        body = self.body.rstrip("\n")
        return f"<<<{fence} {self.title}\n{body}\n{fence}>>>"


class Material(NamedTuple):
    blocks: list[Block]
    part: Part  # the changed lines that it holds
    own_blocks: Sequence[Block] = ()  # those that the other lenses do not get


class _Room:
    """Hands out a prompt's characters. What is asked for first is surest to fit.

    Every block is made here, so none can repeat a secret that is hidden elsewhere.
    """

    def __init__(self, size: int, secrets: KnownSecrets) -> None:
        self.left = size
        self._secrets = secrets

    def share(self, title: str, fraction: float) -> int:
        return int(self.left * fraction) - Block(title, "").size

    def take(self, title: str, body: str) -> list[Block]:
        if not body:
            return []
        block = Block(title, self._secrets.hide(body))
        self.left -= block.size
        return [block]

    def fit(self, bodies: dict[str, str], fraction: float) -> list[Block]:
        """Together they get that much of what is left. The short ones stay whole, and the long are cut."""
        titles = sorted(filter(bodies.get, bodies), key=lambda title: len(bodies[title]))
        kept_for_others = self.left - int(self.left * fraction)
        fitted = {}
        for done, title in enumerate(titles):
            most = (self.left - kept_for_others) // (len(titles) - done) - Block(title, "").size
            fitted[title] = self.take(title, clipped(self._secrets.hide(bodies[title]), most))
        return [block for title in bodies for block in fitted.get(title, [])]


class Materials:
    """Each takes `size`, the room for it, and leaves some of that for looks."""

    def __init__(
        self, change: Change, status: Status, parts: list[Part], generated: list[str], tree: context.Tree
    ) -> None:
        self._change, self._status, self._parts, self._generated, self._tree = (
            change,
            status,
            parts,
            generated,
            tree,
        )
        self._chosen: dict[tuple[int, tuple[FileChange, ...]], str] = {}

    def for_lenses(self, number: int, shared: list[FileChange], own: list[FileChange], size: int) -> Material:
        """Every lens of that part reads the `shared` files. This one alone reads its `own`."""
        whole = self._parts[min(number, len(self._parts)) - 1]
        part, own_part = whole.only(set(shared)), whole.only(set(own))
        # Each lens leaves the same room for those, so that all their prompts begin alike.
        beside = len(whole.text) - len(part.text)
        kept_back = min(2 * beside, (size - len(part.text) + beside) // 2) + _FOR_A_BLOCK if beside else 0
        room, title = _Room(size - kept_back, self._tree.secrets), "THE CHANGE"
        is_all = len(self._parts) == 1 and len(part.pieces) == len(self._change.edits)
        if len(self._parts) > 1:
            title += f", part {number} of {len(self._parts)} (other reviewers have the other parts)"
        elif not is_all:
            title += " (the part of it that is yours to read)"
        part = _widened(part, room)
        change = room.take(title, part.text)
        background = room.fit(self._guidance() | self._intent() | self._pointers(is_all), 1 / 2)
        blocks = [*background, *change, *self._related(part, room)]
        room.left += kept_back
        own_part = _widened(own_part, room)
        own_blocks = [*room.take("MORE OF THE CHANGE", own_part.text), *self._related(own_part, room)]
        return Material(blocks, Part(part.rows_by_file | own_part.rows_by_file, whole.summed_up), own_blocks)

    def for_refuter(
        self,
        blockers: list[Finding],
        doubts: dict[str, str],
        files: list[FileChange],
        asked: list[Look],
        size: int,
    ) -> Material:
        """`doubts` are by finding id. `asked` is what the reviewers who made the findings asked to see."""
        room = _Room(size, self._tree.secrets)
        findings = _findings(blockers, doubts, room, 1 / 3)
        part = self._first_part(blockers, files, self._change.prompt_size // 2)
        change = room.fit({"THE CHANGE": _widened(part, room).text + self._rest(part, files)}, 2 / 3)
        background = room.fit(self._guidance() | self._intent(), 1 / 4)
        flagged = self._flagged_code(blockers, room, may_be_whole=True)
        seen = self._answers("WHAT THOSE REVIEWERS ASKED TO SEE", asked, room, _MOST_FOR_LENSES_LOOKS)
        names = [look for look in _names(blockers) if look not in asked]
        named = self._answers("THE NAMES IN THE FINDINGS", names, room, _MOST_FOR_NAMES)
        related = self._related(part, room)
        return Material([*background, *change, *related, *flagged, *seen, *named, *findings], part)

    def for_validator(self, blockers: list[Finding], correction: list[FileChange], size: int) -> Material:
        room = _Room(size, self._tree.secrets)
        whole = self._first_part(blockers, correction, self._change.prompt_size)
        part = _widened(whole, room)
        change = room.take("THE CORRECTION", part.text + self._rest(part, correction))
        findings = _findings(blockers, {}, room, 2 / 3)
        checks = room.fit({_CHECKS: self._checks()}, 1 / 4)
        flagged = self._flagged_code(blockers, room, may_be_whole=False)
        return Material([*findings, *change, *flagged, *self._related(part, room), *checks], part)

    def _guidance(self) -> dict[str, str]:
        briefing = self._change.briefing
        return {
            "THE PROJECT'S GUIDANCE": shown("\n\n".join(briefing.guidance), OUTPUT),
            "THE PROJECT'S NOTES ON THESE FILES": "\n".join(briefing.notes),
            "FINDINGS THAT A PERSON DISMISSED HERE BEFORE, and why": "\n".join(briefing.dismissed),
        }

    def _intent(self) -> dict[str, str]:
        briefing = self._change.briefing
        return {
            "THE TASK: its goal and non-goals": shown(briefing.task or "", OUTPUT),
            "THE INTENT, in the author's words": self._change.intent,
            "THE COMMIT MESSAGES, newest first": briefing.messages,
        }

    def _pointers(self, is_all: bool) -> dict[str, str]:
        risk = self._status
        evidence = [
            f"{found.path}:{found.line}: {found.reason}" if found.line else f"{found.path}: {found.reason}"
            for found in worth_showing(risk.evidence)
        ]
        known = [
            f"{found.path}:{found.line}: {found.claim}"
            for found in risk.findings
            if found.source == "builtin"
        ]
        why_risky = (
            f"WHY THE RISK IS {risk.risk_level.upper()} (a heuristic: a place to start, not a finding)"
        )
        return {
            why_risky: "\n".join(evidence[:_MOST_POINTERS]),
            _CHECKS: self._checks(),
            "ALREADY REPORTED, do not repeat": "\n".join(known[:_MOST_POINTERS]),
            "ALL FILES OF THE CHANGE": "" if is_all else self._all_files(),
        }

    def _checks(self) -> str:
        checks = self._status.checks
        return "\n".join(f"{check.name}: {check.status}\n{check.detail}".strip() for check in checks)

    def _all_files(self) -> str:
        paths = list(map(_listed, self._change.edits))
        more = f"\nand {len(paths) - _MOST_LISTED} more" if len(paths) > _MOST_LISTED else ""
        return "\n".join(paths[:_MOST_LISTED]) + more

    def _first_part(self, blockers: list[Finding], files: list[FileChange], prompt_size: int) -> Part:
        flagged = {found.path for found in blockers}
        flagged_first = sorted(files, key=lambda file: file.path not in flagged)
        return excerpts.parts(flagged_first, prompt_size, self._generated)[0]

    @staticmethod
    def _rest(part: Part, files: list[FileChange]) -> str:
        is_all = len(part.pieces) == len(files) and not part.cut_files
        return "" if is_all else "(The rest does not fit in this prompt, and is not shown.)"

    def _related(self, part: Part, room: _Room) -> list[Block]:
        files = tuple(sorted(part.files_in_lines, key=lambda file: file.path))
        budget = min(context.budget_for(files, self._change.prompt_size), room.share(_RELATED, 2 / 3))
        if not files or budget < _LEAST_FOR_CODE:
            return []
        if (budget, files) not in self._chosen:  # the refuter mostly gets what the lenses got
            self._chosen[budget, files] = context.choose(files, self._tree, budget).text
        return room.take(_RELATED, self._chosen[budget, files])

    def _answers(self, title: str, looks: Sequence[Look], room: _Room, most: int) -> list[Block]:
        budget = min(most, room.share(title, 1 / 3))
        if not looks or budget < _LEAST_FOR_CODE:
            return []
        return room.take(title, context.answer(looks, self._tree, budget))

    def _flagged_code(self, blockers: list[Finding], room: _Room, may_be_whole: bool) -> list[Block]:
        """Each flagged file, changed or not: whole if that is allowed and fits, else around its findings."""
        title = "THE FLAGGED CODE AS IT IS NOW"
        paths = list(dict.fromkeys(found.path for found in blockers))
        share = room.share(title, 1 / 2) // max(len(paths), 1)
        texts = []
        for path, lines in context.shown_files(self._tree, paths):
            if not lines:
                continue
            heading = f"FILE {excerpts.quoted(path)} (as it is now)\n"
            text = heading + "".join(excerpts.numbered(lines, range(len(lines))))
            if not may_be_whole or len(text) > share:
                numbers = [found.line for found in blockers if found.path == path]
                text = _around(numbers, lines, heading, share)
            texts.append(text)
        return room.take(title, "".join(texts))


def _listed(edit: Edit) -> str:
    return (
        f"{edit.path} (renamed from {edit.before.path})"
        if edit.before and edit.status == "renamed"
        else edit.path
    )


def _around(numbers: list[int], lines: list[str], heading: str, most: int) -> str:
    for reach in (_AROUND_FINDING, _AROUND_FINDING // 4, 2):
        near = {number - 1 + step for number in numbers for step in range(-reach, reach + 1)}
        indexes = sorted(index for index in near if 0 <= index < len(lines))
        text = heading + "".join(excerpts.numbered(lines, indexes))
        if len(text) <= most:
            break
    return clipped(text, most)


def _widened(part: Part, room: _Room) -> Part:
    return excerpts.with_whole_functions(part, spare=(room.left - len(part.text)) // 2)


def _findings(findings: list[Finding], doubts: dict[str, str], room: _Room, fraction: float) -> list[Block]:
    """Each is cut on its own, so that every id is there."""
    title = "THE FINDINGS"
    share = room.share(title, fraction) // max(len(findings), 1)
    listed = []
    for found in findings:
        id_line = f"id: {found.id}\n"
        claims = "".join(f"claim: {claim}\n" for claim in (found.claim, *found.also))
        if found.id in doubts:
            claims += f"its reviewer has since come to doubt it: {doubts[found.id]}\n"
        details = (
            f"at: {found.path}:{found.line} ({found.side} side)\nquote: {found.quote}\n"
            f"{claims}proposed fix: {found.fix}\n"
        )
        listed.append(id_line + clipped(details, share - len(id_line) - 1))
    return room.take(title, "\n".join(listed))


def _names(findings: list[Finding]) -> list[Look]:
    """The identifiers that the claims are about: those in backticks, and those shared with the quote."""
    names: list[str] = []
    for found in findings:
        claim = " ".join((found.claim, *found.also))
        marked = _identifiers(" ".join(re.findall(r"`([^`]*)`", claim)))
        quoted = _identifiers(found.quote)
        names += [name for name in _identifiers(claim) if name in quoted or name in marked]
    longest_first = sorted(dict.fromkeys(names), key=len, reverse=True)  # a short one is mostly a plain word
    return [Look(symbol=name) for name in longest_first[:_MOST_NAMES]]


def _identifiers(text: str) -> list[str]:
    return re.findall(r"[^\W\d]\w{3,}", text)
