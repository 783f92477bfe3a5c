"""A stand-in for a model, run as a `command:` reviewer. `Model` in models.py writes its script.

Unless the script says otherwise, the first lens calls each added line with BUG in it a blocker, the
refuter lets blockers stand, and the validator calls them fixed once no line with BUG is left.

It starts thousands of times, and importing `json` or `re` would double what each start costs.
"""

import marshal
import os
import sys
import time
from _json import encode_basestring_ascii, scanstring

folder, role, lens = sys.argv[1], os.environ["RDD_ROLE"], os.environ.get("RDD_LENS", "")
ids = [id for id in os.environ.get("RDD_FINDINGS", "").split(",") if id]
prompt = sys.stdin.buffer.read().decode()
with open(os.path.join(folder, "script"), "rb") as file:
    script = marshal.load(file)
call = {"role": role, "lens": lens, "ids": ids, "prompt": prompt, "env": dict(os.environ), "pid": os.getpid()}
record = os.path.join(folder, f"{time.time_ns()}-{os.getpid()}")
with open(record, "wb") as file:
    marshal.dump(call, file)
os.rename(record, f"{record}.call")

while (lens or role) in script.get("wait", []) and not os.path.exists(os.path.join(folder, "go")):
    time.sleep(0.02)
if (lens or role) in script.get("fail", []):
    sys.exit("the model is down")


def bugs(signs):
    path = ""
    for row in prompt.split("\n"):
        gutter, _, text = row.partition("|")
        if row.startswith('FILE "'):
            path = scanstring(row, len('FILE "'))[0]
        elif "BUG" in text and gutter[-1:] in signs and gutter[:-1].strip().isdigit():
            finding = {"path": path, "line": int(gutter[:-1]), "side": "new", "quote": text.strip()}
            yield finding | {"severity": "blocker", "claim": "It fails.", "fix": "Do not fail."}


def as_json(value):
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_json(key)}: {as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_json, value)) + "]"
    if value is None:
        return "null"
    return str(value).lower()  # a number or a boolean


reply = script.get(lens) or script.get(role)
looks_left = script.get("looks", {}).get(lens or role, [])[prompt.count("WHAT YOU ASKED TO SEE") :]
if looks_left:
    reply = {"look": looks_left[0]}
elif role == "lens" and reply is None:
    first = lens == "risk" or "You are the only reviewer" in prompt
    reply = {"inspected": True, "summary": "Read it.", "findings": list(bugs("+")) if first else []}
elif role != "lens" and reply in (None, "stands", "refuted", "unsure", "fixed", "open"):
    verdict = reply or ("stands" if role == "refuter" else "open" if list(bugs("+ ")) else "fixed")
    reply = {"verdicts": [{"id": id, "verdict": verdict, "reason": "I looked."} for id in ids]}
print(reply if isinstance(reply, str) else as_json(reply), flush=True)
os._exit(0)  # taking the interpreter apart is a tenth of a run
