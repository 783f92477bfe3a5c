"""Time `rdd memory search` on 10,000 notes against 100: whole commands, interleaved, medians."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

RDD = str(Path(sys.executable).with_name("rdd"))
SIZES = (100, 10_000)
ROUNDS = 21
TARGET = 1.5

chance = random.Random(1)
WORDS = ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(3, 9))) for _ in range(5000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUERIES = {
    "a rare word": WORDS[900],
    "a word that is in every note": "note",
    "the eight commonest words, and an unknown one": " ".join([*WORDS[:8], "zzzz"]),
    "Chinese, in every note": "数据库迁移",
    "no match": "zzzz",
}


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "init", "--quiet", scratch], check=True)
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        subprocess.run(
            ["git", *identity, "commit", "-q", "--allow-empty", "-m", "a"], cwd=scratch, check=True
        )

        def seconds(size: int, *words: str, stdin: bytes = b"") -> float:
            env = os.environ | {"XDG_DATA_HOME": os.path.join(scratch, str(size))}
            start = time.perf_counter()
            argv = [RDD, "memory", *words]
            subprocess.run(argv, cwd=scratch, env=env, input=stdin, check=True, capture_output=True)
            return time.perf_counter() - start

        for size in SIZES:
            texts = (" ".join(chance.choices(WORDS, cum_weights=ZIPF, k=30)) for _ in range(size))
            notes = [{"text": f"note {text} 先备份再做数据库迁移"} for text in texts]
            seconds(size, "import", "-", stdin=json.dumps({"notes": notes}).encode())
        ratios = []
        for name, query in QUERIES.items():
            rounds = [[seconds(size, "search", query) for size in SIZES] for _ in range(ROUNDS)]
            few, many = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(statistics.median(large / small for small, large in rounds))
            print(f"{name:48}{few * 1000:5.0f} ms{many * 1000:5.0f} ms{ratios[-1]:6.2f} x")
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main())
