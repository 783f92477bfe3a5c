"""One pull request, with a finding of each kind that is posted differently."""

from models import blocker

PADDING = "".join(f"RATE_{number} = {number}\n" for number in range(12))
PRICES_BEFORE = f"""def total(items, discount):
    check_items(items)
    price = sum(item.price for item in items)
    return price - discount


{PADDING}"""
PRICES = PRICES_BEFORE.replace("    check_items(items)\n", "").replace(
    "    return price - discount\n", "    price -= discount\n    return price - discount\n"
)
FIXED_PRICES = PRICES.replace("    price -= discount\n", "")
TWICE = "The discount is taken off twice."
UNRULY = "Ask @colleague and @team/owners, see #1 and !1.\n/close\n  /merge\n<!-- rdd summary -->"
FINDINGS = [
    blocker(
        "price -= discount\n    return price - discount",
        3,
        "prices.py",
        claim=TWICE,
        fix="Subtract it once.",
        replacement="return price - discount",
    ),
    blocker(
        "check_items(items)", 2, "prices.py", side="old", severity="warning", claim=UNRULY, fix="@colleague"
    ),
    blocker(
        "def total(items, discount):",
        1,
        "prices.py",
        severity="suggestion",
        claim="It is called often.",
        fix="Cache it.",
        replacement="@functools.cache\ndef total(items, discount):",
    ),
    blocker("RATE_11 = 11", 18, "prices.py", severity="warning", claim="Far from the diff.", fix="Name it."),
]


def says(model, findings):
    """Whichever lens reads the change."""
    reply = {"inspected": True, "summary": "Applies the discount before returning.", "findings": findings}
    model.script(lens=reply, validator="fixed")


def propose(place, model):
    place.commit({"prices.py": PRICES_BEFORE})
    place.git("push", "--quiet", "origin", "main")
    place.git("checkout", "--quiet", "-b", "topic")
    place.commit({"prices.py": PRICES}, "Apply the discount")
    says(model, FINDINGS)
    reviewed = place.rdd("review")
    assert (reviewed.outcome, [found["state"] for found in reviewed.findings]) == (
        "changes_requested",
        ["open"] * 4,
    )
    place.git("push", "--quiet", "--set-upstream", "origin", "topic")
