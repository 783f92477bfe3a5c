"""Install the tests' own copies of the agent CLIs, and a Node for them, into .agents-under-test/."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[2] / ".agents-under-test"
BIN = FOLDER / "node_modules" / ".bin"
PACKAGES = {
    "node": "24",  # pi needs 22.19 or newer
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.3",
    "opencode-ai": "1.19.5",
    "@earendil-works/pi-coding-agent": "1.10.0",
    "@google/gemini-cli": "0.72.0",
    "@github/copilot": "1.0.102",
    "@qwen-code/qwen-code": "0.24.4",
    "@kilocode/cli": "7.7.7",
}


def main():
    npm = shutil.which("npm") or sys.exit("npm is not on the PATH. Install Node.js first.")
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "package.json").write_text(json.dumps({"private": True, "dependencies": PACKAGES}, indent=2))
    subprocess.run([npm, "install", "--no-audit", "--no-fund", "--loglevel=error"], cwd=FOLDER, check=True)
    print(f"The agents are in {BIN}{os.sep}")


if __name__ == "__main__":
    main()
