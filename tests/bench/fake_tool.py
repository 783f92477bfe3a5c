"""A review tool that is locked until `tool unlock`. Its first argument says how it goes wrong."""

import json
import os
import sys

ADVICE = {
    "missing": "tool unlokc",
    "idle": "tool rest",
    "placeholder": "tool unlock <KEY>",
    "step": "unlock",
    "idle-after-an-edit": "tool rest",
}


def answer(flaw, words):
    if words == ["--version"]:
        return 0, {"version": "1", "hash": flaw}
    if words == ["unlock"]:
        open("unlocked", "x").close()
    elif words == ["review"] and not os.path.exists("unlocked"):
        return 3, refusal(flaw)
    elif words not in (["review"], ["rest"]):
        return 2, {"outcome": "refused", "error": {"code": "usage", "message": "That is not a command."}}
    return 0, {"outcome": "approved" if words == ["review"] else "done"}


def refusal(flaw):
    if flaw == "silent":
        return {}
    reply = {"outcome": "refused", "error": {"code": "locked", "message": "Ask the owner to unlock it."}}
    if flaw != "no-advice":
        reply["next_action"] = ADVICE.get(flaw, "tool unlock")
    extras = {
        "idle-after-an-edit": {"needs": "edit"},
        "two-forms": {"next_action": "tool rest", "next_argv": ["tool", "unlock"]},
        "vague-choice": {"choices": [{"label": "Or start over"}]},
    }
    return reply | extras.get(flaw, {})


flaw, *words = sys.argv[1:]
exit_code, reply = answer(flaw, [word for word in words if word != "--json"])
if reply and "--json" in words:
    print(json.dumps(reply))
elif reply:
    print(reply["error"]["message"] * (flaw != "reason-in-json-only") if "error" in reply else "Done.")
    if "next_action" in reply and flaw != "advice-in-json-only":
        print(f"Next: {reply['next_action']}")
sys.exit(exit_code)
