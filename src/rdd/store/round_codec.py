"""A round as it is stored: the fields of all its values, side by side in one JSON object.

Format 1 is what the first release stored. Its rounds decode as they are, since fields were only added.
"""

import msgspec
from msgspec.structs import replace

from rdd.model.change import Edit
from rdd.model.receipt import Ground, Stretch
from rdd.model.reviewer import ChosenReviewer
from rdd.model.round import (
    Briefing,
    Correction,
    FrozenFiles,
    Inheritance,
    LensReading,
    Plan,
    Results,
    Round,
    UncoveredPart,
)


class _Named(msgspec.Struct):
    id: str


class _Format1(msgspec.Struct):
    seen: dict[str, int] = {}  # by path: how many lenses read the file in earlier rounds


def encode(round: Round) -> bytes:
    values = [_Named(round.id), *msgspec.structs.astuple(round.plan), round.results, round.reviewer]
    stored: dict[str, object] = {}
    for value in values:
        stored |= zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True)
    return msgspec.json.encode(stored)


def decode(body: bytes) -> Round:
    """Each value takes its own fields from the object. Raises ValueError or TypeError on damage."""
    read = msgspec.json.decode
    plan = Plan(
        change=read(body, type=FrozenFiles),
        uncovered=read(body, type=UncoveredPart),
        reading=read(body, type=LensReading),
        briefing=read(body, type=Briefing),
        inherited=read(body, type=Inheritance),
        correction=read(body, type=Correction),
    )
    return Round(
        id=read(body, type=_Named).id,
        plan=_with_stretches(plan, read(body, type=_Format1).seen),
        results=read(body, type=Results),
        reviewer=read(body, type=ChosenReviewer),
    )


def _with_stretches(plan: Plan, seen: dict[str, int]) -> Plan:
    """A correction that format 1 began: its earlier rounds read each file up to where it starts."""
    if not seen:
        return plan
    corrected_from = {edit.path: edit.before for edit in plan.correction.edits}
    stretches = []
    for edit in plan.uncovered.edits:
        end = corrected_from.get(edit.path, edit.after)
        if seen.get(edit.path) and end != edit.before:
            stretches.append(Stretch(Edit(edit.before, end), Ground.READ, seen[edit.path]))
    return replace(plan, inherited=replace(plan.inherited, stretches=stretches))
