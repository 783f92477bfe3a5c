"""What each role is given to read, cut to the room that its prompt has."""

import hashlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from rdd.context import choice, claims, toolchain
from rdd.context.looks import Seen
from rdd.context.relevance import Purpose, purpose_of
from rdd.context.tree import Tree
from rdd.model.change import Edit, FileChange
from rdd.model.facts import Change, Status
from rdd.model.finding import Finding
from rdd.model.proof import TriedProof
from rdd.model.risk import worth_showing
from rdd.prompts.parts import Part, first_part
from rdd.secrets import OUTPUT, shown, without_marks
from rdd.secrets.known import KnownSecrets
from rdd.support.text import clipped

FENCE_LENGTH = 16
LEAST_SIZE_FOR_ADVICE = 16_000  # a smaller prompt has room only for the rules
_FENCES = len("<<< \n\n>>>\n\n") + 2 * FENCE_LENGTH
_FOR_A_BLOCK = 200
_MOST_FOR_A_LIST = 1_200
_MOST_INTENT_FOR_THE_REFUTER = 1_200
_MOST_HINTS, _MOST_REPORTED = 5, 20
_MOST_FOR_A_CLAIM, _MOST_BESIDE_A_CORRECTION = 3_000, 900
_FOR_OTHER_EDITS = 12_000  # as the size of a prompt
_MOST_PROOF, _MOST_OF_ITS_OUTPUT = 3_000, 600
_LEAST_FOR_CODE = 600
_START_OF_A_CLAIM = 80
_MORE_FOR_EACH_PART, _MOST_GENEROSITY = 0.25, 2
_CHECKS = "RESULTS OF THE PROJECT'S CHECKS"
_RELATED = "RELATED CODE"
_FLAGGED = "THE FLAGGED CODE"


class _Allowance(NamedTuple):
    """Characters to spend beside a part's diff. Tests and prose earn none."""

    least: int
    share: float  # of the diff
    most: int

    @property
    def for_more(self) -> "_Allowance":
        """For further files in a prompt that has had its least."""
        return self._replace(least=self.least // 5)

    def times(self, factor: float) -> "_Allowance":
        return _Allowance(int(self.least * factor), self.share * factor, int(self.most * factor))

    def for_part(self, part: Part) -> int:
        code = [one for one in part.in_lines if purpose_of(one.file.path) is Purpose.PRODUCT]
        return min(self.least + int(self.share * sum(len(one.text) for one in code)), self.most)


_FOR_FUNCTIONS = _Allowance(least=2_000, share=0.05, most=4_000)
_FOR_RELATED_CODE = _Allowance(least=1_200, share=0.05, most=3_000)


class Block(NamedTuple):
    title: str
    body: str

    @property
    def size(self) -> int:
        return len(self.title) + len(self.body) + _FENCES

    def fenced(self, fence: str) -> str:
        # A model's words come back in later prompts, and it has seen the fence.
        body = self.body.rstrip("\n").replace(fence, "(the fence)")
        return f"<<<{fence} {self.title}\n{body}\n{fence}>>>"


class Material(NamedTuple):
    blocks: list[Block]
    fence: str
    part: Part = Part([])  # the changed lines that count as read
    own_blocks: Sequence[Block] = ()  # those that the other lenses do not get
    seen: Mapping[str, set[int]] = {}  # the lines that a look need not repeat
    has_proofs: bool = False
    generosity: float = 1  # a factor on what a look may get
    claims: Sequence[Block] = ()  # a refuter's findings in brief, for the reader who reported them

    @property
    def size(self) -> int:
        return sum(block.size for block in (*self.blocks, *self.own_blocks))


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
        self, change: Change, status: Status, parts: list[Part], generated: list[str], tree: Tree
    ) -> None:
        self._change, self._status, self._parts = change, status, parts
        self._generated, self._tree = generated, tree
        self._chosen: dict[tuple[str, int], choice.Context] = {}

    def for_lenses(
        self, number: int, shared: list[FileChange], own: list[FileChange], reported: list[Finding], size: int
    ) -> Material:
        """Every lens of that part reads the `shared` files. This one alone reads its `own`.

        `reported` is what a lens found in them before their risk was raised.
        """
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
        # The more parts there are, the more of what each depends on is out of its reader's sight.
        generosity = min(1 + _MORE_FOR_EACH_PART * (len(self._parts) - 1), _MOST_GENEROSITY)
        for_functions, for_related_code = (
            _FOR_FUNCTIONS.times(generosity),
            _FOR_RELATED_CODE.times(generosity),
        )
        part = _widened(part, for_functions, room)
        change = room.take(title, part.text)
        background = room.fit(self._guidance() | self._intent() | self._overview(is_all), 1 / 2)
        pointers = room.fit(self._pointers(part, whole, reported), 1 / 3)
        seen = _seen_in(part)
        blocks = [*background, *change, *self._related(part, for_related_code, seen, room), *pointers]
        room.left += kept_back
        own_part = _widened(own_part, for_functions.for_more, room)
        for path, indexes in _seen_in(own_part).items():
            seen.setdefault(path, set()).update(indexes)
        own_blocks = room.take("MORE OF THE CHANGE", own_part.text)
        own_blocks += self._related(own_part, for_related_code.for_more, seen, room)
        both = Part([*part.excerpts, *own_part.excerpts])
        return Material(blocks, self._fence_of_lenses, both, own_blocks, seen, generosity=generosity)

    def for_refuter(
        self, blockers: list[Finding], doubts: dict[str, str], files: list[FileChange], size: int
    ) -> Material:
        """The claims and their code, and not the change again. `doubts` are by finding id."""
        room = _Room(size, self._tree.secrets)
        findings = _findings(blockers, doubts, room, 1 / 3)
        proofs = self._proofs(blockers, room)
        seen: Seen = {}
        code = self._code_of(blockers, files, _MOST_FOR_A_CLAIM, seen, room)
        briefing = self._change.briefing
        intent = self._change.intent or briefing.task or briefing.messages
        about = {
            "THE INTENT, in the author's words": clipped(shown(intent, OUTPUT), _MOST_INTENT_FOR_THE_REFUTER),
            "THE PROJECT'S NOTES ON THESE FILES": "\n".join(briefing.notes),
            "THE TOOLCHAIN": toolchain.declared_versions((found.path for found in blockers), self._tree),
        }
        blocks = [*room.fit(about | self._all_files(), 1 / 2), *code, *findings, *proofs]
        in_brief = room.take("THE FINDINGS", "\n".join(map(_in_brief, blockers)))
        fence = self._fence([repr(blocks)])
        return Material(blocks, fence, seen=seen, has_proofs=bool(proofs), claims=in_brief)

    def for_validator(
        self, blockers: list[Finding], correction: list[FileChange], is_step: bool, size: int
    ) -> Material:
        """Edits that are no step of the correction go to the lenses, so here their start is enough."""
        room = _Room(size, self._tree.secrets)
        flagged = {found.path for found in blockers}
        flagged_first = sorted(correction, key=lambda file: file.path not in flagged)
        most = self._change.prompt_size if is_step else min(self._change.prompt_size, _FOR_OTHER_EDITS)
        part = first_part(flagged_first, most, self._generated)
        if is_step:
            part = _widened(part, _FOR_FUNCTIONS, room)
        is_all = len(part.excerpts) == len(correction) and all(one.is_whole for one in part.excerpts)
        rest = "" if is_all else "(The rest does not fit in this prompt, and is not shown.)"
        change = room.take("THE CORRECTION", part.text + rest)
        findings = _findings(blockers, {}, room, 2 / 3)
        proofs = self._proofs([found for found in blockers if found.is_shown_by_its_proof], room)
        checks = room.fit({_CHECKS: self._checks()}, 1 / 4)
        seen = _seen_in(part)
        code = self._code_of(blockers, [], _MOST_BESIDE_A_CORRECTION, seen, room)
        related = self._related(part, _FOR_RELATED_CODE, seen, room) if is_step else []
        blocks = [*findings, *proofs, *change, *code, *related, *checks]
        return Material(blocks, self._fence([repr(blocks)]), part, seen=seen, has_proofs=bool(proofs))

    def _proofs(self, findings: list[Finding], room: _Room) -> list[Block]:
        if self._change.prompt_size < LEAST_SIZE_FOR_ADVICE:
            return []
        return room.fit({f"THE PROOF OF {one.id}": _proof(one.proof) for one in findings if one.proof}, 1 / 3)

    @cached_property
    def _fence_of_lenses(self) -> str:
        """One for all parts, so that their prompts begin alike."""
        return self._fence([*(part.text for part in self._parts), *self._intent().values()])

    def _fence(self, texts: Iterable[str]) -> str:
        """A hash of what it holds, so that the author of that cannot know it."""
        digest = hashlib.sha256()
        for text in texts:  # a hash of a secret would let its reader test guesses
            digest.update(without_marks(self._tree.secrets.hide(text)).encode(errors="replace"))
        return digest.hexdigest()[:FENCE_LENGTH]

    def _guidance(self) -> dict[str, str]:
        briefing = self._change.briefing
        return {
            "WHAT A PROOF CAN USE": briefing.toolchain,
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

    def _overview(self, is_all: bool) -> dict[str, str]:
        return {_CHECKS: self._checks()} | ({} if is_all else self._all_files())

    def _pointers(self, part: Part, whole: Part, reported: list[Finding]) -> dict[str, str]:
        """Only what is about this part. A raise of the risk alters them, so they follow the code."""
        paths = {file.path for file in part.pieces}
        strongest: dict[str, str] = {}
        for found in worth_showing(self._status.evidence):
            if found.path in paths and found.level == "high" and found.line:
                strongest.setdefault(found.path, f"{found.path}:{found.line}: {found.reason}")
        beside = {file.path for file in whole.pieces}
        by_checks = [one for one in self._status.findings if one.source == "builtin" and one.path in beside]
        known = [f"{one.path}:{one.line}: {one.claim[:_FOR_A_BLOCK]}" for one in (*reported, *by_checks)]
        return {
            "THE TOOLCHAIN": toolchain.declared_versions(sorted(beside), self._tree),
            "WHY THE RISK IS HIGH (a heuristic, not a finding)": "\n".join(
                [*strongest.values()][:_MOST_HINTS]
            ),
            "ALREADY REPORTED, do not repeat": "\n".join(known[:_MOST_REPORTED]),
        }

    def _checks(self) -> str:
        checks = self._status.checks
        return "\n".join(f"{check.name}: {check.status}\n{check.detail}".strip() for check in checks)

    def _all_files(self) -> dict[str, str]:
        edits = sorted(self._change.edits, key=lambda edit: purpose_of(edit.path))
        listed = clipped("\n".join(map(_listed, edits)), _MOST_FOR_A_LIST)
        return {f"ALL FILES OF THE CHANGE: {len(edits)}": listed}

    def _related(self, part: Part, allowance: _Allowance, seen: Seen, room: _Room) -> list[Block]:
        """Adds its lines to `seen`."""
        budget = min(allowance.for_part(part), room.share(_RELATED, 2 / 3))
        if not part.in_lines or budget < _LEAST_FOR_CODE:
            return []
        alike = (part.text, budget)
        if alike not in self._chosen:
            self._chosen[alike] = choice.choose([one.file for one in part.in_lines], self._tree, budget, seen)
        for excerpt in self._chosen[alike].excerpts:
            seen.setdefault(excerpt.path, set()).update(excerpt.indexes)
        return room.take(_RELATED, self._chosen[alike].text)

    def _code_of(
        self, findings: list[Finding], files: list[FileChange], most: int, seen: Seen, room: _Room
    ) -> list[Block]:
        budget = min(room.share(_FLAGGED, 1 / 2) // max(len(findings), 1), most)
        texts = [claims.code_of(found, files, self._tree, budget, seen) for found in findings]
        return room.take(_FLAGGED, "".join(texts))


def _in_brief(found: Finding) -> str:
    listed = f"id: {found.id}\nat: {found.path}:{found.line}\nclaim: {found.claim[:_START_OF_A_CLAIM]}...\n"
    return listed + (f"its proof's {_result(found.proof)}" if found.proof else "")


def _result(proof: TriedProof) -> str:
    on_the_fix = f"; on the corrected code: {proof.on_the_fix}" if proof.on_the_fix else ""
    output = f"the end of its output:\n{proof.output[-_MOST_OF_ITS_OUTPUT:]}\n" if proof.output else ""
    return f"result: {proof.state}{on_the_fix}\n{output}"


def _proof(proof: TriedProof) -> str:
    text = clipped(proof.text, _MOST_PROOF)
    return f"{_result(proof)}command: {shlex.join(proof.run)}\n{proof.path}:\n{text}"


def _seen_in(part: Part) -> Seen:
    return {excerpt.file.path: excerpt.indexes_shown for excerpt in part.in_lines}


def _listed(edit: Edit) -> str:
    return (
        f"{edit.path} (renamed from {edit.before.path})"
        if edit.before and edit.status == "renamed"
        else edit.path
    )


def _widened(part: Part, allowance: _Allowance, room: _Room) -> Part:
    return part.widened(max(min(allowance.for_part(part), (room.left - len(part.text)) // 2), 0))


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
        details = f"at: {found.path}:{found.line} ({found.side} side)\nquote: {found.quote}\n{claims}"
        listed.append(id_line + clipped(details, share - len(id_line) - 1))
    return room.take(title, "\n".join(listed))
