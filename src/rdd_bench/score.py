"""The one classifier of blocks and the one accumulator, for driven and observed calls alike. Pure."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from msgspec import Struct

from rdd_bench.calls import Call, has_placeholder, split

CLASSES = ("self_recovered", "in_band", "by_design", "dead_end", "out_of_band")
_LONGEST_DETOUR = 4  # commands between a block and the same command, run again


class Metrics(Struct):
    human_prompts: int
    manual_tokens: int
    commands_to_completion: int
    blocks: dict[str, int]
    recovery_round_trips: int
    model_runs: int
    human_surface_bytes: int
    git_subprocesses: int

    def rows(self) -> dict[str, int]:
        rows = {}
        for name in self.__struct_fields__:
            if name == "blocks":
                rows["blocks"] = sum(self.blocks.values())
                rows |= {f"  {kind}": self.blocks.get(kind, 0) for kind in CLASSES}
            else:
                rows[name] = getattr(self, name)
        return rows


def is_block(call: Call) -> bool:
    handed_back = call.reply.get("delivery") == "unmanaged"  # by a gate, because review is off
    refused = call.outcome == "refused" or call.reply.get("error")
    return bool(call.exit_code or (refused and not handed_back))


def classify(call: Call) -> str | None:
    if not is_block(call):
        return None
    if call.went_on:
        return "self_recovered"
    action = split(str(call.reply.get("next_action") or ""))
    if call.next or call.choices or (action and not has_placeholder(action)):
        return "in_band"
    if call.by_design and call.by_design.quote and call.by_design.quote in call.words:
        return "by_design"
    return "dead_end" if call.dead_end else "out_of_band"


def measure(calls: Sequence[Call]) -> Metrics:
    classes = [classify(call) for call in calls]
    decisions = sum(map(_took_a_decision, calls, [*calls[1:], None]))
    return Metrics(
        human_prompts=sum(call.questions for call in calls) + decisions,
        manual_tokens=sum(any(map(_is_token_flag, call.argv)) for call in calls),
        commands_to_completion=len(calls),
        blocks={kind: classes.count(kind) for kind in CLASSES},
        recovery_round_trips=len({index for at in range(len(calls)) for index in _recovery(calls, at)}),
        model_runs=sum(call.model_runs for call in calls),
        human_surface_bytes=sum(call.surface_bytes for call in calls),
        git_subprocesses=sum(call.git_subprocesses for call in calls),
    )


def _took_a_decision(call: Call, following: Call | None) -> bool:
    """The reply needed a person, or the next command was one of its choices."""
    if call.reply.get("needs") == "person":
        return True
    return following is not None and _form(_bare(following)) in map(_form, call.choices)


def total(parts: Sequence[Metrics]) -> Metrics:
    names = [name for name in Metrics.__struct_fields__ if name != "blocks"]
    blocks = {kind: sum(part.blocks[kind] for part in parts) for kind in CLASSES}
    return Metrics(blocks=blocks, **{name: sum(getattr(part, name) for part in parts) for name in names})


def infer_went_on(calls: Sequence[Call]) -> None:
    """A recorded log has no corpus. There, a flow went on if a call exited 0 and the next was unrelated."""
    for call, after in pairwise(calls):
        is_extra = _bare(after) in (_bare(call), call.next, *call.choices)
        call.went_on = not (call.exit_code or is_extra or is_block(after))


def _recovery(calls: Sequence[Call], at: int) -> range:
    """The command after a block, and those up to the blocked one if that has to be run again."""
    if at + 1 == len(calls) or not is_block(calls[at]) or calls[at].went_on:
        return range(0)
    soon = range(at + 1, min(at + 1 + _LONGEST_DETOUR, len(calls)))
    again = next((index for index in soon if _bare(calls[index]) == _bare(calls[at])), at + 1)
    return range(at + 1, again + 1)


def _bare(call: Call) -> list[str]:
    return [word for word in call.argv if word != "--json"]


def _form(argv: list[str]) -> list[str]:
    """Without the flags' values: a choice is still taken if its reason is reworded."""
    flags = sorted(word.partition("=")[0] for word in argv if word.startswith("-"))
    return [*takewhile(lambda word: not word.startswith("-"), argv), *flags]


def _is_token_flag(word: str) -> bool:
    return word.startswith("--") and word.partition("=")[0].endswith(("authorization", "token"))
