"""Drive the real command on real repositories, sealed off from the user's home and git settings."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import warm

SCRIPTS = Path(sys.executable).parent
REFUSALS = set()  # what the running test has shown, for refusal_audit.py
FORK_RDD = True  # conftest.py turns this off for tests that are marked `cold`, and under --cold


class Result:
    """One finished command. With --json, the reply's fields are attributes."""

    def __init__(self, done, as_json):
        self.exit_code, self.stdout, self.stderr = done.returncode, done.stdout, done.stderr
        self.text = done.stdout + done.stderr
        assert self.exit_code != 70, Path(
            self.text.split("details are in ")[1].split('"')[0].split("\n")[0]
        ).read_text()
        assert "Traceback" not in done.stderr, done.stderr
        self.json = json.loads(done.stdout) if as_json else {}

    def __getattr__(self, name):
        assert name in self.json, f"no {name!r} in {self}"
        return self.json[name]

    def __repr__(self):
        return f"<exit {self.exit_code}: {self.text[:3000]}>"

    @property
    def code(self):
        return (self.json["error"] or {}).get("code")


class Place:
    """A folder to run commands in, with a scratch home. Most are git repositories."""

    def __init__(self, path, env):
        self.path, self.env = Path(path), env
        self.home = Path(env["HOME"])
        self.path.mkdir(parents=True, exist_ok=True)

    def at(self, path):
        """Another folder of the same user."""
        return type(self)(path, self.env)

    def run(self, *argv, stdin="", env=None, timeout=120):
        program = shutil.which(str(argv[0]), path=self.env["PATH"]) or str(argv[0])
        argv, env = [program, *map(str, argv[1:])], self.env | (env or {})
        if FORK_RDD and program == str(SCRIPTS / "rdd") and warm.can_run(argv, env):
            done = warm.run(argv, cwd=self.path, env=env, stdin=stdin, timeout=timeout)
            if done:
                return done
        return subprocess.run(
            argv,
            cwd=self.path,
            env=env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            timeout=timeout,
        )

    def git(self, *words, **options):
        done = self.run("git", *words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, path, content):
        target = self.path / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)
        return target

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def commit(self, files=None, message="work"):
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def rdd(self, *words, **options):
        return Result(self.run("rdd", *words, "--json", **options), as_json=True)

    def rdd_text(self, *words, **options):
        return Result(self.run("rdd", *words, **options), as_json=False)

    def start(self, *words, env=None):
        """Run rdd in the background. Calling what this returns waits for it; `.process` is the child."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        argv = [SCRIPTS / "rdd", *words, "--json"]
        process = subprocess.Popen(argv, cwd=self.path, env=self.env | (env or {}), encoding="utf-8", **pipes)

        def finish():
            output = process.communicate(timeout=120)
            return Result(subprocess.CompletedProcess(argv, process.returncode, *output), as_json=True)

        finish.process = process
        return finish

    def obey(self, command, **options):
        """Run a command exactly as a reply printed it."""
        argv = command if isinstance(command, list) else shlex.split(command, posix=os.name != "nt")
        as_json = Path(argv[0]).stem == "rdd" and "--" not in argv
        return Result(self.run(*argv, *["--json"] * as_json, **options), as_json)

    def hand_in(self, reply, *which):
        """As a host does: fetch a prompt, and then answer it."""
        self.rdd("review", "context", *which)
        text = reply if isinstance(reply, str) else json.dumps(reply)
        return self.rdd("review", "submit", *which, "--input", "-", stdin=text)

    def follow(self, result, **options):
        """Run the reply's next action."""
        assert result.next_argv, result
        return self._take_advice(result, result.next_argv, **options)

    def choose(self, result, word, **options):
        """Run the first of the reply's choices that has `word` in its command."""
        offered = [choice["argv"] for choice in result.choices if word in choice["command"]]
        assert offered, result
        return self._take_advice(result, offered[0], **options)

    def _take_advice(self, result, argv, **options):
        after = self.obey(argv, **options)
        moved_on = after.code != result.code if after.json else after.exit_code == 0
        if result.code and moved_on:
            REFUSALS.add(f"{result.code} followed")
        return after

    def refusal(self, code, *words, **options):
        """Run a command that must be refused with `code`, for the same reason in the text and the JSON."""
        result = self.rdd(*words, **options)
        assert (result.outcome, result.code) == ("refused", code), result
        text = self.rdd_text(*words, **options)
        assert text.exit_code == result.exit_code != 0
        assert result.error["message"].split("\n")[0][:40] in text.text
        REFUSALS.add(f"{code} read")
        return result

    def at_terminal(self, *words, answers=(), env=None):
        """Run rdd on a pseudo-terminal. Each answer is (the text to wait for, the keys to type)."""
        import pty
        import select

        ours, theirs = pty.openpty()
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        environment = self.env | {"TERM": "xterm"} | (env or {})
        process = subprocess.Popen([SCRIPTS / "rdd", *words], cwd=self.path, env=environment, **streams)
        os.close(theirs)
        screen, seen, waiting, deadline = b"", 0, list(answers), time.monotonic() + 60
        try:
            while select.select([ours], [], [], max(0, deadline - time.monotonic()))[0]:
                if not (chunk := os.read(ours, 65536)):
                    break
                screen += chunk
                if waiting and waiting[0][0].encode() in screen[seen:]:
                    os.write(ours, waiting.pop(0)[1].encode())
                    seen = len(screen)
            else:
                process.kill()
        except OSError:  # Linux reports the end of a terminal as an error
            pass
        os.close(ours)
        assert not waiting, f"never asked {waiting[0][0]!r}: {screen.decode()}"
        return Result(subprocess.CompletedProcess(words, process.wait(), screen.decode(), ""), as_json=False)


@cache
def _basic_programs():
    names = "git ssh-keygen sh bash env cat sleep true false grep sed uname dirname basename"
    return {name: shutil.which(name) for name in names.split()}


def sealed_environment(folder):
    """A scratch home, and a PATH with rdd, git and the system's basics but no agent of the user's."""
    home, tools, scratch = folder / "home", folder / "bin", folder / "tmp"
    for place in (home, tools, scratch):
        place.mkdir(parents=True)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\nfsync = none\n"
    )
    if os.name == "nt":
        system = [str(Path(shutil.which(name)).parent) for name in ("git", "ssh-keygen", "cmd")]
    else:
        system = []
        for name, program in _basic_programs().items():
            (tools / name).symlink_to(program)
    kept = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT") if name in os.environ}
    return kept | {
        "PATH": os.pathsep.join([str(tools), str(SCRIPTS), *system]),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "XDG_DATA_HOME": str(home / ".local" / "share"),
        "TMPDIR": str(scratch),
        "TEMP": str(scratch),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(folder),
        "LANG": "C.UTF-8",
    }


def files_under(*folders):
    """Every file's bytes, to prove that nothing changed."""
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}
