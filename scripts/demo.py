"""Run the real command with no model: on a scratch repository, or on the one that is named."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPTS = Path(sys.executable).parent
LOGIN = """import requests

AUTH_URL = "https://auth.example.com/login"


def login(user, password):
    reply = requests.post(AUTH_URL, data={"user": user, "password": password}%s)
    reply.raise_for_status()
    return reply.json()["token"]
"""


def rdd(*words: str, cwd: Path, env: dict[str, str]) -> int:
    print(f"\n$ rdd {shlex.join(words)}", flush=True)
    return subprocess.run([SCRIPTS / "rdd", *words], cwd=cwd, env=env).returncode


def on_scratch_repository(scratch: Path) -> bool:
    repo = scratch / "shop"
    repo.mkdir()
    ours = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "RDD_"))}
    env = ours | {
        "PATH": os.pathsep.join([str(SCRIPTS), os.environ["PATH"]]),
        "XDG_CONFIG_HOME": str(scratch),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "RDD_REVIEWER": "builtin",
    }

    def commit() -> None:
        identity = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com"]
        subprocess.run(["git", "add", "--all"], cwd=repo, env=env, check=True)
        subprocess.run(
            ["git", *identity, "commit", "--quiet", "--message=work"], cwd=repo, env=env, check=True
        )

    def scene(title: str, path: str, content: str, expected: int) -> bool:
        print(f"\n# {title}", end="")
        (repo / path).write_text(content, encoding="utf-8")
        return rdd("review", cwd=repo, env=env) == expected

    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=repo, env=env, check=True)
    (repo / "login.py").write_text(LOGIN % "", encoding="utf-8")
    commit()
    as_told = scene("A README edit asks for nothing.", "README.md", "# Shop\n", 0)
    commit()
    leak = LOGIN % ", verify=False" + f'\n\nSERVICE_TOKEN = "ghp_{os.urandom(18).hex()}"\n'
    as_told &= scene("Login code that leaks a token is stopped.", "login.py", leak, 1)
    (repo / "login.py").write_text(LOGIN % "", encoding="utf-8")
    prices = "def total(prices):\n    return sum(prices)\n\n\nprint(total([1, 2]))\n"
    as_told &= scene("That is taken back, and ordinary code is added.", "prices.py", prices, 0)
    subprocess.run(["git", "switch", "--quiet", "--create", "prices"], cwd=repo, env=env, check=True)
    commit()
    print("\n# The receipt outlives the commit.", end="")
    as_told &= rdd("review", "validate", "--gate", "pre-pr", cwd=repo, env=env) == 0

    subprocess.run(["git", "branch", "--force", "main"], cwd=repo, env=env, check=True)
    reviewer = [sys.executable, str(Path(__file__).with_name("demo_reviewer.py"))]
    env["RDD_REVIEWER"] = "command:" + (subprocess.list2cmdline if os.name == "nt" else shlex.join)(reviewer)
    title = (
        "The reviewer from here on is scripted, not a model. Its blocker's proof runs if there is a sandbox."
    )
    as_told &= scene(title, "prices.py", prices.replace("sum(prices)", "sum(set(prices))"), 1)
    fixed = prices.replace("sum(prices)", "sum(prices, start=0)")
    return as_told and scene("The proof runs again on the fix.", "prices.py", fixed, 0)


def main() -> int:
    if sys.argv[1:]:
        words = ("review", "--reviewer", "builtin", "--cwd", os.path.expanduser(sys.argv[1]))
        exit_code = rdd(*words, cwd=Path.cwd(), env=dict(os.environ))
        return 0 if exit_code == 1 else exit_code  # a finding is a result, not a failure of the demo
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return 0 if on_scratch_repository(Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
