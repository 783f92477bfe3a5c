"""Take one journey, and do what the tool says until each step has reached its end.

Two scratch users take it side by side. The agent passes --json and decides by the reply. The person gets
the text, and runs each command as the text spells it. So advice must be in both, and work in both.
"""

import re
import shlex
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rdd_bench import actions, model
from rdd_bench.calls import Call, commands_in
from rdd_bench.journeys import Corpus, Journey, Step
from rdd_bench.problem import Failed, Unsupported
from rdd_bench.results import Travelled, travelled
from rdd_bench.sandbox import Sandbox, ask_once
from rdd_bench.score import classify, is_block

_MOST_COMMANDS = 60  # for one step
_DISMISSING = ("It is meant so.", "y")  # what the person types where their agent would relay it
_IDS = re.compile(r"\b[0-9a-f]{6,}+\b|[\w.=-]{100,}+")


def travel(name: str, journey: Journey, corpus: Corpus, binary: Path) -> Travelled:
    with tempfile.TemporaryDirectory(prefix="rdd-bench-", ignore_cleanup_errors=True) as folder:
        trip = _Trip(corpus, Path(folder).resolve(), binary)
        try:
            trip.take(journey)
        except Unsupported as lack:
            return Travelled(name, "unsupported", str(lack))
        except (Failed, OSError, ValueError, LookupError) as failure:
            return travelled(name, trip.calls, "failed", str(failure))
        return travelled(name, trip.calls, "completed")


@cache
def _starts_off(binary: Path) -> bool:
    return ask_once(binary, "review", "mode", "status").outcome == "disabled"


class _Remedies(NamedTuple):
    """What a step's user still has ready for the replies to come."""

    edit: list[str]
    world: list[str]
    choose: list[str]

    def take(self, needs: object) -> str | None:
        """The next fixture for a reply that needs this."""
        fixtures = {"edit": self.edit, "world": self.world}.get(str(needs))
        return fixtures.pop(0) if fixtures else None


class _Trip:
    def __init__(self, corpus: Corpus, folder: Path, binary: Path) -> None:
        self.corpus, self.binary = corpus, binary
        self.agent, self.person = Sandbox(folder / "a", binary), Sandbox(folder / "p", binary)
        self.calls: list[Call] = []
        self.text = ""  # what the person saw last
        self.asked: Call | None = None  # the last reply with a prompt for the calling agent

    def take(self, journey: Journey) -> None:
        if journey.mode == "off":
            self.act("rdd review mode disable => disabled")
        elif _starts_off(self.binary):
            self.act("rdd review mode enable => enabled")
        for step in (*journey.given, *journey.steps):
            if isinstance(step, str):
                self.act(step)
            else:
                self.pursue(step)

    def act(self, line: str) -> None:
        for words in self.corpus.actions(line):
            for box in (self.agent, self.person):
                actions.perform(box, words)

    def pursue(self, step: Step) -> None:
        """Run the step's command, and then the advice of each reply, until the step's end."""
        remedies = _Remedies(list(step.edit), list(step.world), list(step.choose))
        answers = None if step.answers is None else list(step.answers)
        words = shlex.split(re.sub(r"^rdd\b", shlex.quote(self.agent.tool), step.run))
        own = [*map(self.agent.expand, words)], [*map(self.person.expand, words)]
        argvs, stdin, first = own, "", len(self.calls)
        seen: set[str] = set()  # the replies since the last remedy
        remedy = None
        for _ in range(_MOST_COMMANDS):
            call = self.run(argvs, stdin, answers, step.relays)
            call.by_design, call.dead_end = step.by_design, step.dead_end
            self.check(call, step, advised=argvs is not own)
            arrived = call.outcome in step.ends.split("|")
            if arrived and not call.exit_code:
                call.went_on = is_block(call) and argvs is own
                return self.check_end(call, step, self.calls[first:])
            self.check_way_on(call, seen, after_a_remedy=bool(remedy))
            is_by_design = classify(call) == "by_design"
            if arrived and is_by_design:
                return self.check_end(call, step, self.calls[first:])
            needs = "world" if is_by_design else call.reply.get("needs")
            remedy = remedies.take(needs)
            if remedy:
                self.act(f"use {remedy}")
                seen.clear()
                advice = call.next
            else:
                advice = _pick(call, remedies.choose) or _unaided(call)
            if not advice and argvs is own and not remedy:
                raise Failed(f"`{_spelled(call)}` gave {call.state}, not {step.ends}")
            argvs = (advice, self.as_printed(advice)) if advice else own
            stdin = self.results() if needs == "results" and advice and "-" in advice else ""
        raise Failed(f"`{step.run}` had not reached {step.ends} after {_MOST_COMMANDS} commands")

    def check_way_on(self, call: Call, seen: set[str], after_a_remedy: bool) -> None:
        """A reply that is not the end must be a new one, and must lead somewhere."""
        reply = repr((call.argv, call.state, call.next, call.choices))
        if reply in seen:
            raise Failed(f"`{_spelled(call)}` gave {call.state} again: the advice did not move the flow")
        seen.add(reply)
        if after_a_remedy and not (is_block(call) or call.next or call.choices):
            # The step's own command might pass now, but the advised one led nowhere.
            raise Failed(f"`{_spelled(call)}` gave {call.state}: the advice did not move the flow")
        if classify(call) in ("dead_end", "out_of_band"):
            raise Failed(f"`{_spelled(call)}` stopped with no runnable command: {self.text[:200]!r}")

    def run(
        self, argvs: tuple[list[str], list[str]], stdin: str, answers: list[str] | None, relays: list[str]
    ) -> Call:
        """`argvs` has the agent's command, and then the person's. Only the person is ever at a terminal."""
        as_json = ["--json"] if argvs[0][0] == self.agent.tool else []
        if answers is None and "--relayed" in argvs[0] and "--relayed" not in argvs[1]:
            answers = list(_DISMISSING)
        plain = self.person.run(argvs[1], stdin, answers)
        relayed = relays if plain.questions else []
        call = self.agent.run([*argvs[0], *relayed, *as_json], stdin, None)
        self.text = plain.stdout + plain.stderr
        if "prompt" in call.reply:
            self.asked = call
            self.text = plain.stderr  # the prompt on stdout is for a model, so no person reads it
        call.surface_bytes = len(self.text.replace(str(self.person.root), "").encode())
        call.questions, self.person.finding = plain.questions, self.agent.finding
        self.calls.append(call)
        if call.exit_code != plain.exit_code:
            raise Failed(f"`{_spelled(call)}` exits {plain.exit_code}, but {call.exit_code} with --json")
        return call

    def check(self, call: Call, step: Step, advised: bool) -> None:
        if advised and (call.exit_code == 127 or call.state == "usage" or actions.lacks_command(call)):
            raise Failed(f"`{_spelled(call)}` was named, and does not exist: {call.words.strip()[:200]}")
        if actions.lacks_command(call) and call.state not in step.meets:
            raise Unsupported(f"the binary has no `{step.run}`")
        if call.state == "internal_error" or call.exit_code < 0:
            raise Failed(f"`{_spelled(call)}` crashed: {call.words.strip()[:200]}")
        if call.unrunnable:
            raise Failed(f"`{_spelled(call)}` names a step ({call.unrunnable}) with no runnable command")
        if self.shape(call.reason.partition("\n")[0]) not in self.shape(self.text):
            raise Failed(f"`{_spelled(call)}` gives its reason only in the JSON: {call.reason[:200]}")
        for advice in filter(None, [call.next, *call.choices]):
            self.as_printed(advice)

    def check_end(self, call: Call, step: Step, way: list[Call]) -> None:
        # An iterator: each `in` goes on from the last find, which is what checks the order.
        states = (state for one in way for state in dict.fromkeys([one.state, one.outcome]))
        if not all(state in states for state in step.meets):
            raise Failed(f"`{step.run}` met {[one.state for one in way]}, not {step.meets}")
        wanted, got = dict(step.has), dict(call.reply)
        if step.files is not None:
            wanted["files"] = sorted(step.files)
            got["files"] = sorted(file["path"] for file in got.get("files", []))
        for name, value in wanted.items():
            if got.get(name) != value:
                raise Failed(f"`{_spelled(call)}` has {name} = {got.get(name)!r}, not {value!r}")
        if step.says not in self.text:
            raise Failed(f"`{_spelled(call)}` does not say {step.says!r}: {self.text[:200]!r}")

    def as_printed(self, advice: list[str]) -> list[str]:
        """The same command in the person's text. Of those that differ only in ids, the very same first."""
        printed = commands_in(self.text, advice[:1])
        for argv in sorted(printed, key=lambda argv: argv != advice):
            if self.essence(argv) == self.essence(advice):
                return argv
        raise Failed(f"`{shlex.join(advice)}` is named in the JSON, and not in the text: {self.text[:200]!r}")

    def essence(self, argv: list[str]) -> list[str]:
        """A person will be asked at a terminal, so their command may lack the flags that relay an answer."""
        if "--relayed" in argv:
            argv = argv[: argv.index("--relayed")]
        return [*map(self.shape, argv)]

    def shape(self, text: str) -> str:
        """Without what differs between the two users."""
        return _IDS.sub("#", text.replace(str(self.agent.root), "").replace(str(self.person.root), ""))

    def results(self) -> str:
        if not self.asked:
            raise Failed("results are needed, and no reply gave a prompt")
        job = self.asked.reply
        return model.answer(
            str(self.agent.model), job["role"], job["lens"], job["finding_ids"], job["prompt"]
        )


def _pick(call: Call, wishes: list[str]) -> list[str] | None:
    for choice in call.choices if wishes else ():
        if set(wishes[0].split("|")) & set(choice):
            wishes.pop(0)
            return choice
    return None


def _unaided(call: Call) -> list[str] | None:
    """The way on when the journey has no edit, act or decision to add."""
    needs = call.reply.get("needs")
    if needs in ("edit", "world", "person") or (is_block(call) and not call.next):
        offered = [shlex.join(choice) for choice in call.choices]
        raise Failed(
            f"`{_spelled(call)}` gave {call.state} and needs {needs or 'a choice'}, which the journey has "
            f"given already or does not expect. {call.words.strip()[:200]} Offered: {offered}"
        )
    return call.next


def _spelled(call: Call) -> str:
    return shlex.join(word for word in call.argv if word != "--json")
