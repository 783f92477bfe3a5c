"""Say which files pass although no model read their lines, and why."""

from rdd.model.receipt import Ground
from rdd.model.reply import Line
from rdd.support.text import some

_NOT_READ = {
    Ground.LOCK_FILE: "Summed up as lock files",
    Ground.GENERATED: "Summed up, since the policy calls them generated",
    Ground.ACCEPTED: "Accepted unread by a person",
    Ground.CHECKED: "Seen only by the built-in checks",
}


def ground_lines(grounds: dict[str, Ground]) -> list[Line]:
    lines: list[Line] = []
    for ground, label in _NOT_READ.items():
        paths = [path for path in grounds if grounds[path] is ground]
        if paths:
            lines.append([(f"{label}: {some(paths)}.", "dim")])
    return lines
