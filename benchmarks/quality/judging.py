"""Ask a judge about each case, with every arm's findings shuffled and unlabelled. Then count."""

from typing import NamedTuple

from arms import Finding, Result, result_file
from binary import Failed
from cases import git_text, hashed
from msgspec import Struct
from readers import Reader, prompt_from
from study import Study, load, save

MOST_DIFF = 60_000


class Ruling(Struct):
    regression_is_real: bool = False
    name_the_bug: list[int] = []
    have_cause: list[int] = []
    reason: str = ""


class Judged(Struct):
    """One arm's review of one case."""

    is_ordinary: bool
    is_confirmed: bool
    found: bool
    blocked_for_it: bool
    blocked_without_cause: bool
    result: Result


class Entry(NamedTuple):
    arm: str
    finding: Finding


def judge(study: Study, name: str, arms: list[str], reader: Reader) -> dict[str, Judged] | None:
    unfinished = [arm for arm in arms if not result_file(study, arm, name).exists()]
    if unfinished:
        raise Failed(f"no result yet from {', '.join(unfinished)}")
    results = {arm: load(result_file(study, arm, name), Result) for arm in arms}
    is_ordinary = not study.case(name).fix
    entries = [
        Entry(arm, finding)
        for arm in arms
        for finding in results[arm].findings
        if finding.severity == "blocker" or not is_ordinary
    ]
    entries.sort(key=lambda entry: hashed(name, entry.finding.claim))
    ruling = Ruling() if is_ordinary and not entries else _ruling(study, name, entries, reader)
    if ruling is None:
        return None
    judged = {arm: _apply(ruling, arm, entries, results[arm], is_ordinary) for arm in arms}
    save(study.key / name / "judged.json", judged)
    return judged


def _ruling(study: Study, name: str, entries: list[Entry], reader: Reader) -> Ruling | None:
    listed = [
        f"{number}. {entry.finding.path}:{entry.finding.line}: {' '.join(entry.finding.claim.split())}"
        for number, entry in enumerate(entries, 1)
    ]
    values = {
        "repository": study.repository(name),
        "message": study.message(name).read_text(encoding="utf-8").strip(),
        "diff": git_text(study.repository(name), "diff", "--cached", "--no-ext-diff", "--unified=12")[
            :MOST_DIFF
        ],
        "findings": "\n".join(listed) or "(none)",
    }
    if study.case(name).fix:
        fix = (study.key / name / "fix.txt").read_text(encoding="utf-8")[:MOST_DIFF]
        prompt = prompt_from("judge-regression", fix=fix, **values)
    else:
        prompt = prompt_from("judge-ordinary", **values)
    # The numbers in a ruling mean nothing for another list of findings.
    return reader.ask_for(Ruling, f"{name}.{hashed(*listed)[:6]}", prompt, study.repository(name))


def _apply(ruling: Ruling, arm: str, entries: list[Entry], result: Result, is_ordinary: bool) -> Judged:
    own = {number: entry.finding for number, entry in enumerate(entries, 1) if entry.arm == arm}
    naming = [own[number] for number in ruling.name_the_bug if number in own]
    return Judged(
        is_ordinary=is_ordinary,
        is_confirmed=ruling.regression_is_real and not is_ordinary,
        found=bool(naming),
        blocked_for_it=any(finding.severity == "blocker" for finding in naming),
        blocked_without_cause=is_ordinary and result.is_blocked and own.keys().isdisjoint(ruling.have_cause),
        result=result,
    )


def score(cases: list[Judged]) -> list[tuple[str, str]]:
    """Of one arm."""
    real = [case for case in cases if case.is_confirmed]
    ordinary = [case for case in cases if case.is_ordinary]
    results = [case.result for case in cases]
    read = [result.characters_read for result in results if result.characters_read is not None]
    lenses = sum(result.lenses or 0 for result in results)
    looked = sum(result.lenses_that_looked or 0 for result in results)
    return [
        ("regressions that the judge confirms", f"{len(real)} of {len(cases) - len(ordinary)}"),
        ("bugs found", f"{sum(case.found for case in real)} of {len(real)}"),
        ("bugs blocked", f"{sum(case.blocked_for_it for case in real)} of {len(real)}"),
        (
            "ordinary commits blocked",
            f"{sum(case.result.is_blocked for case in ordinary)} of {len(ordinary)}",
        ),
        ("  without cause", f"{sum(case.blocked_without_cause for case in ordinary)} of {len(ordinary)}"),
        ("findings", f"{sum(len(result.findings) for result in results)}"),
        ("characters read for a case, on average", f"{sum(read) // len(read):,}" if read else "not seen"),
        ("lenses that needed a look", f"{looked} of {lenses}" if lenses else "not seen"),
    ]
