"""`rdd doctor`"""

from rdd.app.doctor import Diagnosis, Health, examine
from rdd.cli.tree import Call, command
from rdd.model.reply import Line, Reply
from rdd.support.text import count

_MARKS = {Health.OK: ("✓ ", "green"), Health.NOTE: ("· ", "yellow"), Health.FAILED: ("✗ ", "bold red")}


@command("doctor")
def doctor(call: Call) -> Reply:
    """Try each part for real, and name a fix for what fails. It changes nothing."""
    result = examine(call.cwd)
    lines = [line for diagnosis in result.diagnoses for line in _lines(diagnosis)]
    rows = [{"name": it.name, "status": it.health, "detail": it.detail} for it in result.diagnoses]
    if result.failures:
        summary = f"{count(len(result.failures), 'part')} to fix."
        reply = Reply("unhealthy", [*lines, "", summary], {"checks": rows}, exit_code=1)
    else:
        reply = Reply("healthy", [*lines, "", "All that was tried works."], {"checks": rows})
    remedy = result.remedy
    reply.needs, reply.next, reply.choices = remedy.needs, remedy.next, remedy.choices
    return reply


def _lines(diagnosis: Diagnosis) -> list[Line]:
    first, *rest = diagnosis.detail.split("\n")
    return [[_MARKS[diagnosis.health], (diagnosis.name, "bold"), f": {first}"], *rest]
