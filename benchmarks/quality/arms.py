"""The reviews that are compared: rdd with some reviewer, and a plain agent that has the repository."""

from pathlib import Path
from typing import Literal

from binary import Failed, Rdd
from cases import hashed
from msgspec import Struct
from readers import Reader, prompt_from
from study import Study, load, save

VERDICTS = ("passed", "checked", "approved", "changes_requested", "escalated")
MOST_STEPS = 30


class Finding(Struct):
    path: str
    line: int
    severity: Literal["blocker", "warning", "suggestion"]
    claim: str


class Result(Struct):
    findings: list[Finding]  # those that the author is shown as open
    characters_read: int | None = None  # None where it cannot be seen
    lenses: int | None = None
    lenses_that_looked: int | None = None

    @property
    def is_blocked(self) -> bool:
        return any(finding.severity == "blocker" for finding in self.findings)


class Exchange(Struct):
    """One prompt that was answered."""

    job: str
    role: str
    characters: int


def result_file(study: Study, arm: str, name: str) -> Path:
    return study.arm(arm) / "results" / f"{name}.json"


def plain_review(study: Study, name: str, reader: Reader) -> Result | None:
    message = study.message(name).read_text(encoding="utf-8").strip()
    prompt = prompt_from("plain", repository=study.repository(name), message=message)
    return reader.ask_for(Result, name, prompt, study.repository(name))


def review_by(rdd: Rdd, arm: str, name: str, flags: list[str]) -> Result:
    """rdd runs the reviewer itself, so the prompts are not seen from here."""
    with rdd.store_kept_in(name, rdd.study.arm(arm) / "stores" / name):
        return Result(_findings(rdd.review(name, "--consent", "granted", *flags)))


def host_review(rdd: Rdd, arm: str, name: str, reader: Reader) -> Result | None:
    """Go as far as the replies at hand allow. None while one is awaited."""
    log = rdd.study.arm(arm) / "exchanges" / f"{name}.json"
    exchanges = load(log, dict[str, Exchange]) if log.exists() else {}
    with rdd.store_kept_in(name, rdd.study.arm(arm) / "stores" / name):
        for _ in range(MOST_STEPS):
            reply = rdd.review(name, "start")
            if reply["outcome"] == "awaiting_results" and not reply["requests"]:
                reply = rdd.run(name, [rdd.binary, "review", "finalize"])
            if reply["outcome"] != "awaiting_results":
                return _host_result(reply, list(exchanges.values()))
            answered = len(exchanges)
            for request in reply["requests"]:
                exchanges |= _exchange(rdd, name, request, reader)
                save(log, exchanges)
            if len(exchanges) == answered:
                return None
    raise Failed(f"no verdict after {MOST_STEPS} steps")


def _exchange(rdd: Rdd, name: str, request: dict, reader: Reader) -> dict[str, Exchange]:
    prompt = rdd.prompt(name, request)
    job = f"{request['lens'] or request['role']}-{request['part']}"
    # After a look the prompt is another, so it gets a file of its own.
    file_name = f"{name}.{job}.{hashed(prompt)[:6]}"
    reply = reader.ask(file_name, prompt)
    if reply is None:
        return {}
    try:
        rdd.run(name, request["submit"]["argv"], stdin=reply)
    except Failed as refusal:
        raise Failed(f"mend or delete {reader.reply_file(file_name)}: {refusal}") from None
    return {file_name: Exchange(job, request["role"], len(prompt))}


def _host_result(reply: dict, exchanges: list[Exchange]) -> Result:
    lens_runs = [exchange.job for exchange in exchanges if exchange.role == "lens"]
    return Result(
        _findings(reply),
        characters_read=sum(exchange.characters for exchange in exchanges),
        lenses=len(set(lens_runs)),
        lenses_that_looked=len({job for job in lens_runs if lens_runs.count(job) > 1}),
    )


def _findings(reply: dict) -> list[Finding]:
    if reply["outcome"] not in VERDICTS:
        raise Failed(f"the review ended {reply['outcome']}: {reply['message']}")
    return [
        Finding(
            found["path"],
            found["line"],
            found["severity"],
            " ".join([found["claim"], *found.get("also", []), found["fix"]]),
        )
        for found in reply["findings"]
        if found["state"] == "open"
    ]
