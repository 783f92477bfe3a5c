"""What the stories about blockers have in common."""

NOTHING = {"inspected": True, "summary": "Read it.", "findings": []}
BUGGY = "def height(n):\n    return BUG(n) * 3\n\n\nprint(height(2))\n"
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
