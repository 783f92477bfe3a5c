import json
import shutil
import sys
from pathlib import Path

import pytest

from rdd_bench.sandbox import write_launcher

LOCKED = """
[fixtures]
unlock = ["write unlocked yes", "prove init => Initialized"]

[locked]
mode = "on"
steps = [{{ run = "rdd review", ends = "approved"{more} }}]
"""


class Bench:
    def __init__(self, place):
        self.place = place

    def __call__(self, *words):
        """The exit code, and the one JSON object."""
        done = self.place.run("rdd-bench", words[0], "--json", *words[1:])
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, json.loads(done.stdout)

    def tool(self, flaw):
        folder = self.place.path / flaw
        folder.mkdir(exist_ok=True)
        script = Path(__file__).with_name("fake_tool.py")
        write_launcher(folder / "tool", [sys.executable, "-IS", str(script), flaw])
        return shutil.which("tool", path=folder)

    def drive(self, flaw, *flags, more="", journeys=""):
        corpus = self.place.write("mine.toml", LOCKED.format(more=more and f", {more}") + journeys)
        return self("run", "--binary", self.tool(flaw), "--corpus", corpus, *flags)


@pytest.fixture
def bench(folder):
    return Bench(folder)
