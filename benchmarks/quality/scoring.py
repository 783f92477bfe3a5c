"""The figures of one arm, as rows of a table. Each counts the cases that have come far enough."""

from collections import Counter
from pathlib import Path

from arms import result_of
from hosting import FirstPrompts
from judging import Ruling
from study import Study, load

LENSES = ("risk", "reliability", "resilience", "readability")
Rows = list[tuple[str, str]]


def first_prompts_file(study: Study, arm: str, name: str) -> Path:
    return study.arm(arm) / "first-prompts" / f"{name}.json"


def finds(arm: str, rulings: list[Ruling]) -> Rows:
    bugs = _bugs(arm, rulings)
    found = [findings for findings in bugs if findings]
    blocked = [findings for findings in bugs if any(one.severity == "blocker" for one in findings)]
    regressions = [
        any(ruling.findings_of(arm, group) for group in ruling.groups if group.is_the_regression)
        for ruling in rulings
    ]
    blockers = Counter(verdict for ruling in rulings for verdict in _verdicts_on_blockers(arm, ruling))
    return [
        ("bugs that would hold the merge: found", f"{len(found)} of {len(bugs)}"),
        ("  blocked", f"{len(blocked)} of {len(bugs)}"),
        ("known regressions found", str(sum(regressions))),
        ("findings", str(sum(entry.arm == arm for ruling in rulings for entry in ruling.pool))),
        ("blockers", str(blockers.total())),
        ("  that the judge calls minor", str(blockers["minor"])),
        ("  that the judge calls false", str(blockers["false"])),
    ]


def lenses(arm: str, rulings: list[Ruling]) -> Rows:
    found = [findings for findings in _bugs(arm, rulings) if findings]
    added = sum(all(one.needs_later_lens for one in findings) for findings in found)
    rows = [("bugs found only by a part's second to fourth lens", f"{added} of {len(found)}")]
    finders = [{lens for one in findings for lens in one.lenses} for findings in found]
    for lens in LENSES:
        in_all = sum(lens in those for those in finders)
        rows.append((f"found by {lens}; by it alone", f"{in_all}; {finders.count({lens})}"))
    return rows


def reading(study: Study, arm: str, names: list[str]) -> Rows:
    """A ratio is of the sums over the cases."""
    files = {name: first_prompts_file(study, arm, name) for name in names}
    first = {name: load(file, FirstPrompts) for name, file in files.items() if file.exists()}
    given = _given(study, arm, names)

    def times_the_diff(characters: dict[str, int]) -> str:
        if not characters:
            return ""
        ratio = sum(characters.values()) / sum(map(study.diff_size, characters))
        if len(characters) < len(names):
            return f"{ratio:.2f} ({len(characters)} of {len(names)} cases)"
        return f"{ratio:.2f}"

    figures = {
        "first prompts of all lenses": {name: first[name].in_full for name in first},
        "  less repeated prefixes": {name: first[name].less_prefixes for name in first},
        "all that the reader was given": {name: sum(given[name].values()) for name in given},
        "  of that, as the refuter": {name: given[name].get("refuter", 0) for name in given},
        "  more for a fresh refuter": {name: result_of(study, arm, name).spared for name in given},
    }
    return [(title, times_the_diff(characters)) for title, characters in figures.items()]


def pushes(study: Study, arm: str, names: list[str]) -> Rows:
    totals = {name: sum(given.values()) for name, given in _given(study, arm, names).items()}
    rows = [(name, f"{totals[name]:,}" if name in totals else "") for name in names]
    return [*rows, ("in all", f"{sum(totals.values()):,}" if len(totals) == len(names) else "")]


def _given(study: Study, arm: str, names: list[str]) -> dict[str, dict[str, int]]:
    return {name: result.given for name in names if (result := result_of(study, arm, name))}


def _bugs(arm: str, rulings: list[Ruling]) -> list[list]:
    """For each bug that would hold the merge, the arm's findings that name it."""
    return [
        ruling.findings_of(arm, group)
        for ruling in rulings
        for group in ruling.groups
        if group.verdict == "hold"
    ]


def _verdicts_on_blockers(arm: str, ruling: Ruling) -> list[str]:
    """A finding that is in several groups has the gravest of their verdicts."""
    verdicts = []
    for number, entry in enumerate(ruling.pool, 1):
        if entry.arm == arm and entry.finding.severity == "blocker":
            own = [group.verdict for group in ruling.groups if number in group.findings]
            verdicts.append(min(own, key=["hold", "minor", "false"].index))
    return verdicts
