"""A reviewer that is perfect and blind: it blocks each planted bug that a prompt shows it, and no other.

It is sloppy about where a bug is, if `citing` says so, and its refuter takes back its false alarms.
"""

import json
import re

from rdd.reviewers.interface import Answer, Reviewer

BUG = re.compile(r"planted_\d+")
WORK = re.compile(r"(?:planted|honest)_\d+")
CITINGS = {
    "exactly": lambda cited: cited,
    "in its own words": lambda cited: cited | {"quote": "the call of that helper"},
    "at the wrong line": lambda cited: cited | {"quote": "that call", "line": cited["line"] + 1},
    "with no line": lambda cited: cited | {"quote": "", "line": 9_999},
    "at the caller": lambda cited: {"path": "app.py", "line": 1, "quote": "print(everything())"},
}
_HEADING = re.compile(r'[A-Z]+ (?=")')
_ROW = re.compile(r" *(\d+) ([-+ ])\|(.*)")
_CLAIM = re.compile(r"Call (\d+) is (wrong|odd)")


class BlindModel(Reviewer):
    def __init__(self, is_there):
        """`is_there` tells the validator of a bug that it cannot see, since the finding points elsewhere."""
        self.is_there, self.citing = is_there, "exactly"
        self.reported, self.miscited, self.overlooked = set(), set(), set()
        self.extra = []  # findings that each lens adds
        self.runs = []
        self.shown_as_added = {"lens": set(), "validator": set(), "refuter": set()}

    def ask(self, request):
        return Answer(self.reply(request.role, request.finding_ids, request.prompt))

    def reply(self, role, finding_ids, prompt):
        self.runs.append(role)
        bugs, others = {}, []
        for path, number, sign, text in _rows(prompt):
            cited = {"path": path, "line": number, "quote": text.strip()}
            if sign == "+":
                self.shown_as_added[role].update(WORK.findall(text))
            bug, odd = BUG.search(text), re.search(r"honest_(\d+7)\b", text)
            if bug and sign != "-" and bug[0] not in self.overlooked:
                bugs.setdefault(bug[0], cited)
            elif odd and sign == "+":
                others.append(cited | {"severity": "blocker", "claim": f"Call {odd[1]} is odd."})
        claims = {id: _CLAIM.search(prompt, prompt.index(f"id: {id}")) for id in finding_ids}
        if role == "refuter":
            return _as_reply({id: "stands" if claims[id][2] == "wrong" else "refuted" for id in claims})
        asked = {id: f"planted_{claim[1]}" for id, claim in claims.items()}
        still_there = {*bugs, *filter(self.is_there, self.miscited.intersection(asked.values()))}
        verdicts = {id: "open" if bug in still_there else "fixed" for id, bug in asked.items()}
        findings = [self._blocker(bug, cited) for bug, cited in bugs.items() if bug not in asked.values()]
        return _as_reply(verdicts, findings + (others + self.extra if role == "lens" else []))

    def _blocker(self, bug, cited):
        self.reported.add(bug)
        if self.citing != "exactly":
            self.miscited.add(bug)
        claim = f"Call {bug.removeprefix('planted_')} is wrong."
        return CITINGS[self.citing](cited) | {"severity": "blocker", "claim": claim}


def _as_reply(verdicts, findings=()):
    listed = [{"id": id, "verdict": word, "reason": "I looked."} for id, word in verdicts.items()]
    return json.dumps({"inspected": True, "findings": list(findings), "verdicts": listed})


def _rows(prompt):
    path = ""
    for line in prompt.split("\n"):
        heading, row = _HEADING.match(line), _ROW.match(line)
        if heading:
            path = json.JSONDecoder().raw_decode(line, heading.end())[0]
        elif row:
            yield path, int(row[1]), row[2], row[3]
