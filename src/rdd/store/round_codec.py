"""A round as it is stored: the fields of all its values, side by side in one JSON object."""

import msgspec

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
        plan=plan,
        results=read(body, type=Results),
        reviewer=read(body, type=ChosenReviewer),
    )
