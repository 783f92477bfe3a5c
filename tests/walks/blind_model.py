"""A reviewer that is perfect and blind: it blocks each planted bug that a prompt shows it, and no other."""

import json
import re

from rdd.reviewers.interface import Answer

BUG = re.compile(r"planted_\d+")
WORK = re.compile(r"(?:planted|honest)_\d+")
_HEADING = re.compile(r'[A-Z]+ (?=")')
_ROW = re.compile(r" *(\d+) ([-+ ])\|(.*)")


class BlindModel:
    def __init__(self):
        self.reported = set()
        self.shown_as_added = {"lens": set(), "validator": set(), "refuter": set()}

    def ask(self, request):
        return Answer(self.reply(request.role, request.finding_ids, request.prompt))

    def reply(self, role, finding_ids, prompt):
        findings = {}
        for path, number, sign, text in _rows(prompt):
            if sign == "+":
                self.shown_as_added[role].update(WORK.findall(text))
            bug = BUG.search(text)
            if bug and sign != "-":
                finding = {"path": path, "line": number, "quote": text.strip(), "severity": "blocker"}
                findings.setdefault(bug[0], finding | {"claim": f"{bug[0]} is a bug."})
        if role == "refuter":
            return json.dumps({"verdicts": [{"id": id, "verdict": "stands"} for id in finding_ids]})
        self.reported.update(findings)
        verdicts = []
        for id in finding_ids:
            bug = BUG.search(prompt, prompt.index(f"id: {id}"))[0]
            verdicts.append({"id": id, "verdict": "open" if bug in findings else "fixed"})
        return json.dumps({"inspected": True, "findings": list(findings.values()), "verdicts": verdicts})


def _rows(prompt):
    path = ""
    for line in prompt.split("\n"):
        heading, row = _HEADING.match(line), _ROW.match(line)
        if heading:
            path = json.JSONDecoder().raw_decode(line, heading.end())[0]
        elif row:
            yield path, int(row[1]), row[2], row[3]
