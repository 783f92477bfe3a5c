"""The reply of a review command while review is switched off."""

from rdd.model.outcome import Outcome
from rdd.model.reply import Reply
from rdd.store.switch import Switch


def disabled_reply(switch: Switch) -> Reply:
    fields: dict[str, object] = {
        "review": None,
        "risk_level": None,
        "selected_lenses": [],
        "risk_evidence": [],
        "files": [],
        "findings": [],
        "model_runs": 0,
        "message": switch.reason,
        "source": switch.source,
    }
    return Reply(Outcome.DISABLED, [[("• disabled", "bold cyan"), f": {switch.reason}"]], fields)
