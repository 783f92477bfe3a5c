"""The only thing that the tests fake, and the changes that they review."""

import json
import marshal
import shlex
import subprocess
import sys
import time
from pathlib import Path

LOGIN_BEFORE = """import hmac


def login(user, password):
    if not hmac.compare_digest(user.password_hash, hash_password(password)):
        raise PermissionError("wrong password")
    return user.session
"""
LOGIN = LOGIN_BEFORE.replace(
    "not hmac.compare_digest(user.password_hash, hash_password(password))",
    "user.password_hash != hash_password(password)",
)
BUGGY_LOGIN = LOGIN.replace("return user.session", "return user.session or BUG")
ORDINARY = "def area(width, height):\n    return width * height\n\n\nprint(area(2, 3))\n"


class Model:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir()
        words = [
            sys.executable,
            "-S",
            "-E",
            str(Path(__file__).with_name("scripted_reviewer.py")),
            str(folder),
        ]
        self.name = "command:" + (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(words)
        self.script()

    def script(self, **replies):
        """By lens or role: a reply, or a verdict. `fail` and `wait` list those that do that.

        `looks` gives, by lens or role, the lists of looks to send before the reply.
        """
        plain = json.loads(json.dumps(replies))
        (self.folder / "script").write_bytes(marshal.dumps(plain))

    def finds(self, *findings, **others):
        self.script(risk={"inspected": True, "summary": "Read it.", "findings": list(findings)}, **others)

    @property
    def calls(self):
        return [marshal.loads(path.read_bytes()) for path in sorted(self.folder.glob("*.call"))]

    def prompts(self, role="lens"):
        return [call["prompt"] for call in self.calls if call["role"] == role]

    def await_calls(self, number):
        deadline = time.monotonic() + 60
        while len(list(self.folder.glob("*.call"))) < number:
            assert time.monotonic() < deadline, f"only {len(self.calls)} calls came"
            time.sleep(0.02)

    def release(self):
        (self.folder / "go").touch()


def blocker(quote, line=5, path="auth/login.py", **others):
    words = {"severity": "blocker", "claim": "It leaks through timing.", "fix": "Use compare_digest."}
    return {"path": path, "line": line, "side": "new", "quote": quote, **words, **others}
