"""What `status`, `show`, `log` and a gate tell of a stored review: its facts, and none of their wording."""

_REVIEW = ("outcome", "review", "risk_level", "reviewers", "self_reported", "one_reader")
_PARTS = {
    "findings": ("id", "path", "line", "side", "quote", "severity", "claim", "fix", "replacement", "state"),
    "dismissals": ("id", "reason", "authorization", "signer"),
    "checks": ("name", "status"),
    "files": ("path", "status"),
}
_RECEIPT = ("review", "outcome", "reviewers", "checks")
_LOGGED = ("review", "outcome", "created", "branch", "risk_level", "changed_files", "open_blockers")


def views(place):
    """Only commands that read are run, so the world stays as it was caught."""
    told = {"status": _review(place.rdd("review", "status").json)}
    gate = place.rdd("review", "validate", "--gate", "post-apply").json
    told["gate"] = _pick(gate, ("outcome", "uncovered", "grounds"))
    for number, logged in enumerate(place.rdd("review", "log").reviews):
        told[f"log {number}"] = _pick(logged, _LOGGED)
        shown = place.rdd("review", "show", logged["review"]).json
        told[f"show {number}"] = _review(shown) | _pick(shown, ("summaries",))
        if shown["receipt"]:
            told[f"receipt {number}"] = _pick(shown["receipt"], _RECEIPT) | _parts(
                shown["receipt"], "dismissals"
            )
    return told


def _review(reply):
    return _pick(reply, _REVIEW) | _parts(reply, *_PARTS)


def _parts(reply, *names):
    return {name: [_pick(item, _PARTS[name]) for item in reply[name]] for name in names if reply.get(name)}


def _pick(reply, keys):
    return {key: reply[key] for key in keys if reply.get(key)}
