"""What a journey does around the measured commands. Each action is one line, split as a shell would."""

import inspect
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from rdd_bench import endpoint, forge, model
from rdd_bench.calls import Call
from rdd_bench.problem import Failed, Unsupported
from rdd_bench.sandbox import Sandbox

CHANGE_THE_REPOSITORY = ("git", "git-stops", "write", "latin1", "binary", "link")
_NO_SUCH_COMMAND = r"is not an? (\S+ )?command|(unknown|no such|unrecognized) (sub)?command"


def lacks_command(call: Call) -> bool:
    return bool(call.exit_code and re.search(_NO_SUCH_COMMAND, call.words, re.IGNORECASE))


def perform(box: Sandbox, words: list[str]) -> None:
    verb, *rest = map(box.expand, words)
    VERBS[verb](box, *rest)


def mistake_in(words: list[str]) -> str:
    if not words or words[0] not in VERBS:
        return f"starts with none of {', '.join(['use', *VERBS])}"
    if words[0] in ("prove", "rdd") and words.count("=>") != 1:
        return "needs one `=>` before what is expected"
    if words[0] == "model" and words[-1] not in (moods := (*model.MOODS, *model.MOODS_FOR_ONE_RUN)):
        return f"names none of {', '.join(moods)}"
    if words[0] == "endpoint" and words[-1] not in endpoint.HABITS:
        return f"names none of {', '.join(endpoint.HABITS)}"
    try:
        inspect.signature(VERBS[words[0]]).bind(*words)
    except TypeError as error:
        return f"has the wrong number of words ({error})"
    return ""


def _git(box: Sandbox, *words: str) -> str:
    done = box.run(["git", *words])
    if done.exit_code:
        raise Failed(f"set-up: `git {shlex.join(words)}` failed: {done.stderr.strip()}")
    return done.stdout


def _git_stops(box: Sandbox, *words: str) -> None:
    if not box.run(["git", *words]).exit_code:
        raise Failed(f"set-up: `git {shlex.join(words)}` was meant to stop")


def _prove(box: Sandbox, *words: str) -> None:
    """git says the words after `=>`, on either stream; or, with none, it says nothing."""
    asked, wanted = words[: words.index("=>")], " ".join(words[words.index("=>") + 1 :])
    done = box.run(["git", "-c", "core.quotePath=false", *asked])
    said = done.stdout + done.stderr
    if wanted not in said or (said.strip() and not wanted):
        raise Failed(f"not proved: `git {shlex.join(asked)}` says {said[:200]!r}, not {wanted!r}")


def _rdd(box: Sandbox, *words: str) -> None:
    """The tool as part of the set-up, which is not measured."""
    asked, wanted = words[: words.index("=>")], words[-1]
    done = box.run([box.tool, *asked, "--json"])
    if lacks_command(done):
        raise Unsupported(f"the binary has no `{shlex.join(asked)}`")
    if done.state != wanted:
        raise Failed(f"set-up: `{shlex.join(done.argv)}` gave {done.state}, not {wanted}")


def _place(box: Sandbox, path: str) -> Path:
    place = box.home / path[2:] if path.startswith("~/") else box.cwd / path
    if not place.resolve().is_relative_to(box.root):
        raise Failed(f"set-up: {path} is outside the scratch folder")
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def _write(box: Sandbox, path: str, text: str, times: str = "1") -> None:
    _place(box, path).write_bytes("".join(text.replace("{n}", str(n)) for n in range(int(times))).encode())


def _latin1(box: Sandbox, path: str, text: str) -> None:
    _place(box, path).write_bytes(text.encode("latin-1"))


def _binary(box: Sandbox, path: str, size: str) -> None:
    _place(box, path).write_bytes(b"\x89PNG\r\n\x1a\n".ljust(int(size), b"\0"))


def _link(box: Sandbox, path: str, target: str) -> None:
    _place(box, path).symlink_to(target)


def _damage(box: Sandbox, how: str, pattern: str) -> None:
    if not (files := list(box.root.glob(pattern))):
        raise Failed(f"set-up: there is no {pattern} to damage")
    for file in files:
        data = file.read_bytes()
        file.write_bytes({"halve": data[: len(data) // 2], "overwrite": b"x" * len(data), "empty": b""}[how])


def _cd(box: Sandbox, path: str) -> None:
    box.cwd = _place(box, path).resolve()
    box.cwd.mkdir(exist_ok=True)


def _env(box: Sandbox, name: str, value: str = "") -> None:
    box.env = {key: held for key, held in (box.env | {name: value}).items() if held}


def _model(box: Sandbox, mood: str) -> None:
    (box.model / "mood").write_text(mood)


def _endpoint(box: Sandbox, habit: str) -> None:
    address = endpoint.running().new_address(box.model, habit)
    _rdd(box, "config", "set", "openai_base_url", address, "=>", "saved")
    box.env["RDD_REVIEWER"] = "openai"


def _keygen(box: Sandbox) -> None:
    key = str(_place(box, "~/.ssh/id_ed25519"))
    if box.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "bench", "-f", key]).exit_code:
        raise Unsupported("ssh-keygen does not work here")


def _forge(box: Sandbox) -> None:
    _git(box, "remote", "add", "forge", f"{forge.running().url}/{forge.REPOSITORY}.git")


def _forge_token(box: Sandbox) -> None:
    box.env["GITEA_TOKEN"] = forge.running().new_token(box.root)


def _bubblewrap(box: Sandbox) -> None:
    program = shutil.which("bwrap")
    if program:
        (box.root / "bin/bwrap").symlink_to(program)
    if box.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "/bin/true"]).exit_code:
        raise Unsupported("bubblewrap does not work here")
    # In the sandbox, a launcher could not reach the benchmark's own environment.
    (box.root / "bin/python3").unlink()
    (box.root / "bin/python3").symlink_to(os.path.realpath(sys.executable))


def _posix(_: Sandbox) -> None:
    if os.name != "posix":
        raise Unsupported("it needs a POSIX file system")


VERBS: dict[str, Callable[..., object]] = {
    action.__name__[1:].replace("_", "-"): action
    for group in (
        (_git, _git_stops, _prove, _rdd, _write, _latin1, _binary, _link),
        (_damage, _cd, _env, _model, _endpoint, _keygen, _forge, _forge_token, _bubblewrap, _posix),
    )
    for action in group
}
