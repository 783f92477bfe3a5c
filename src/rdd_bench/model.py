"""A stand-in for a model. It runs as a `command:` reviewer, as a script, so it imports only the stdlib.

It knows one flaw and one fix, both in the corpus's login code. A journey sets its mood.
"""

import json
import os
import sys
import time

FLAW, FIX = "return user.session or GUEST_SESSION", "return user.start_session()"
MOODS = ("well", "chatty", "proving", "doubting", "inventing", "garbled", "down", "slow")
MOODS_FOR_ONE_RUN = ("garbled-once", "switches-off-once")
_PROOF = """from types import SimpleNamespace
from auth import login

login.hash_password, login.GUEST_SESSION = str, "the guest's"
user = SimpleNamespace(locked=False, password_hash="word", session=None, start_session=lambda: "her own")
is_wrong = login.login(user, "word") == "the guest's"
print("PROOF: WRONG" if is_wrong else "PROOF: RIGHT")
raise SystemExit(is_wrong)
"""


def answer(folder: str, role: str, lens: str, ids: list[str], prompt: str) -> str:
    """`folder` has the mood, and gets one file for each run."""
    with open(os.path.join(folder, f"{os.urandom(8).hex()}.run"), "x"):
        mood = _mood(folder)
    if mood in MOODS_FOR_ONE_RUN:
        with open(os.path.join(folder, "mood"), "w", encoding="utf-8") as file:
            file.write("well")
    if mood.startswith("garbled"):
        return "I cannot read the diff."
    reply: dict[str, object]
    if role == "lens":
        finding = {"path": "auth/login.py", "line": 7, "side": "new", "quote": FLAW, "severity": "blocker"}
        finding |= {
            "claim": "A user with no session gets the guest's.",
            "fix": "Start a session.",
            "replacement": FIX,
        }
        if mood == "proving":
            finding["proof"] = {"path": "proof.py", "text": _PROOF, "run": ["python3", "proof.py"]}
        found = mood == "inventing" or (FLAW in prompt and FIX not in prompt)
        reply = {"inspected": True, "summary": "Read.", "findings": [finding] * (found and lens == "risk")}
    else:
        refuter, validator = (
            "refuted" if mood == "doubting" else "stands",
            "fixed" if FIX in prompt else "open",
        )
        verdict = refuter if role == "refuter" else validator
        reply = {"verdicts": [{"id": id, "verdict": verdict, "reason": "The code shows it."} for id in ids]}
    return f"Here it is:\n```json\n{json.dumps(reply)}\n```" if mood == "chatty" else json.dumps(reply)


def _mood(folder: str) -> str:
    with open(os.path.join(folder, "mood"), encoding="utf-8") as file:
        return file.read()


def _main(folder: str, tool: str) -> None:
    prompt = sys.stdin.buffer.read().decode(errors="replace")
    ids = [id for id in os.environ.get("RDD_FINDINGS", "").split(",") if id]
    mood = _mood(folder)
    reply = answer(folder, os.environ.get("RDD_ROLE", "lens"), os.environ.get("RDD_LENS", ""), ids, prompt)
    match mood:
        case "down":
            sys.exit("401 Unauthorized")
        case "slow":
            time.sleep(4)
        case "switches-off-once":  # the user switches review off while the reviewer reads
            import subprocess  # here, since it adds a quarter to what any other run costs

            subprocess.run([tool, "review", "mode", "disable"], capture_output=True, check=True)
    print(reply)


if __name__ == "__main__":
    _main(*sys.argv[1:])
