"""What the stories about blockers have in common."""

NOTHING = {"inspected": True, "summary": "Read it.", "findings": []}
BUGGY = "def height(n):\n    return BUG(n) * 3\n\n\nprint(height(2))\n"
EARLY = "def total(rows):\n    net = 0\n    for row in rows:\n        net += row\n        return net\n"
LATE = EARLY.replace("        return", "    return")
STOCK = "STOCK = {}\n\n\ndef stock_of(name):\n    return STOCK.get(name, 0)\n"
SHELF = "from stock import stock_of\n\n\ndef is_there(name):\n    return stock_of(name) > 0\n"


def on_main(place, files):
    """Someone else's commit, with the branch `topic` rebased on it."""
    place.git("switch", "--quiet", "main")
    place.commit(files)
    place.git("push", "--quiet")
    place.git("switch", "--quiet", "topic")
    place.git("rebase", "--quiet", "main")


def finding(*findings):
    return {**NOTHING, "findings": list(findings)}


def reach(outcome, place, *words):
    reply = place.rdd("review", *words)
    if reply.outcome != outcome:
        raise RuntimeError(f"the story did not get as far as {outcome}: {reply}")
    return reply


def block(place, *words):
    return reach("changes_requested", place, *words)


def gate(place, name="pre-pr"):
    return place.rdd("review", "validate", "--gate", name, "--strict")


def review(place, model, *words):
    before = len(model.calls)
    outcome = place.rdd("review", *words).outcome
    return outcome, [call["role"] for call in model.calls[before:]]


def push(place):
    place.git("push", "--quiet", "--force", "--set-upstream", "origin", "HEAD")
