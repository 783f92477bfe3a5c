"""The demo's scripted reviewer. It knows one bug, and brings a proof of it."""

import json
import os
import sys

BUG = "return sum(set(prices))"
PROOF = """from prices import total

paid = total([5, 5])
print(f"Two items at 5 cost {paid}.")
print("PROOF: RIGHT" if paid == 10 else "PROOF: WRONG")
raise SystemExit(paid != 10)
"""
FINDING = {
    "path": "prices.py",
    "line": 2,
    "quote": BUG,
    "severity": "blocker",
    "claim": "Two items of the same price are charged once.",
    "fix": "Add up the list, not a set of it.",
    "proof": {"path": "proof_total.py", "text": PROOF, "run": ["python3", "proof_total.py"]},
}

prompt, role = sys.stdin.buffer.read().decode(), os.environ["RDD_ROLE"]
if role == "lens":
    findings = [FINDING] if BUG in prompt else []
    print(json.dumps({"inspected": True, "summary": "It changes the total.", "findings": findings}))
else:
    verdict, reason = (
        ("stands", "A set drops repeats.") if role == "refuter" else ("fixed", "It sums the list.")
    )
    print(
        json.dumps({"verdicts": [{"id": os.environ["RDD_FINDINGS"], "verdict": verdict, "reason": reason}]})
    )
