"""Find the repository and run git in it. Hooks import this on every turn, so it stays light."""

from __future__ import annotations

import os
import subprocess

from rdd.git import jujutsu
from rdd.git.names import as_text
from rdd.model.advice import Again, Choice, Command, Refusal

# What git sets for its hooks. A child that inherits them works on the wrong repository.
_LOCAL_VARIABLES = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
}
_QUIET = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}


def outside_git() -> dict[str, str]:
    """The environment for a child process, less the variables that tie it to this repository."""
    return {name: value for name, value in os.environ.items() if name not in _LOCAL_VARIABLES}


class Repo:
    def __init__(self, root: str, git_dir: str, common_dir: str, index: str, object_format: str) -> None:
        self.root = root
        self.git_dir = git_dir  # this worktree's
        # To store, and the same after the clone is moved or copied.
        self.worktree_name = "." if git_dir == common_dir else as_text(os.path.basename(git_dir))
        self.common_dir = common_dir  # shared by all worktrees of the clone
        self.index = index
        self.object_format = object_format
        self.empty_tree = _EMPTY_TREES[object_format]
        self.store_dir = os.path.join(common_dir, "rdd")
        location = {"GIT_DIR": git_dir, "GIT_WORK_TREE": root, "GIT_INDEX_FILE": index}
        self.environment = outside_git() | _QUIET | location
        self._started_ahead: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    @property
    def is_partial(self) -> bool:
        """Whether git fetches objects as it needs them. It marks each pack that came from such a remote."""
        packs = os.path.join(self.common_dir, "objects", "pack")
        return os.path.isdir(packs) and any(name.endswith(".promisor") for name in os.listdir(packs))

    def attempt(
        self, *words: str, stdin: bytes = b"", env: dict[str, str] | None = None, timeout: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            ["git", *words],
            cwd=self.root,
            env=self.environment | (env or {}),
            input=stdin,
            capture_output=True,
            timeout=timeout,
        )

    def git(self, *words: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        if words in self._started_ahead:
            return output_of(self._started_ahead.pop(words))
        done = self.attempt(*words, stdin=stdin, env=env)
        if done.returncode:
            raise failure(done.stderr)
        return done.stdout

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        """To do something else while git works. Use it in a `with`, and take its `output_of`."""
        return subprocess.Popen(
            ["git", *words],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def start_ahead(self, *words: str) -> None:
        """For what only reads. The next call of `git` with these words gets its answer."""
        self._started_ahead[words] = self.start(*words)

    def ask(self, *words: str) -> str:
        """The answer to a question that git may have none for, such as a config value."""
        done = self.attempt(*words)
        return "" if done.returncode else os.fsdecode(done.stdout).strip()


def output_of(started: subprocess.Popen[bytes]) -> bytes:
    stdout, stderr = started.communicate()
    if started.returncode:
        raise failure(stderr)
    return stdout


def failure(stderr: bytes) -> Refusal:
    said = stderr.decode(errors="replace").strip()[-600:] or "it was stopped"
    return Refusal("git_failed", f"git could not do its part: {said}", needs="world")


def find(cwd: str | None = None) -> Repo:
    """The repository at `cwd`. With none: the one here, or the one that git names to its hook."""
    where = cwd or os.getcwd()
    paths = ["--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "index"]
    # A tracked folder can pose as a bare repository, with a config that runs commands.
    words = ["git", "-c", "safe.bareRepository=explicit", "rev-parse", "--path-format=absolute"]
    environment = (outside_git() if cwd else dict(os.environ)) | _QUIET
    try:
        done = subprocess.run(
            [*words, *paths, "--show-object-format"], cwd=where, env=environment, capture_output=True
        )
    except FileNotFoundError:
        message = "git is not on the PATH. Install git 2.39 or newer."
        raise Refusal("git_missing", message, needs="world") from None
    if done.returncode:
        raise _why_not(where, done.stderr)
    *places, object_format = os.fsdecode(done.stdout).rstrip("\n").split("\n")
    root, git_dir, common_dir, index = map(os.path.normpath, places)
    if where != root:
        jujutsu.require_no_hidden_workspace(where)
    hook_index = os.path.realpath(os.environ.get("GIT_INDEX_FILE", index))
    if os.path.dirname(hook_index) == git_dir:  # `git commit -a` stages in a file of its own
        index = hook_index
    return Repo(root, git_dir, common_dir, index, object_format)


def find_if_any(cwd: str | None = None) -> Repo | None:
    """For commands that also work outside a repository."""
    try:
        return find(cwd)
    except Refusal as refusal:
        if refusal.code in ("not_a_repository", "no_working_tree"):
            return None
        raise


def _why_not(where: str, stderr: bytes) -> Refusal:
    said = os.fsdecode(stderr)
    if "dubious ownership" in said:
        owned = said.partition("repository at '")[2].partition("'\n")[0]
        trust = Command("config", "--global", "--add", "safe.directory", owned, program="git")
        message = f"git does not trust {owned}, because another user owns it."
        return Refusal("unsafe_repository", message, choices=[Choice("Trust this repository", trust)])
    if "bare repository" in said or "must be run in a work tree" in said:
        return _no_working_tree(where, said)
    if "not a git repository" in said:
        jujutsu.require_no_hidden_workspace(where)
        create = Choice("Make this folder a repository", Command("init", program="git"))
        return Refusal("not_a_repository", f"{where} is not in a git repository.", choices=[create])
    return failure(stderr)


def _no_working_tree(where: str, said: str) -> Refusal:
    bare = os.path.abspath(said.partition("repository '")[2].partition("' (")[0] or where)
    message = f"{bare} is a bare repository or git's own folder, so it has no working tree."
    # An older git names its own folder. A newer one does not, and we may stand deep inside it.
    top, in_git_folder, _ = f"{bare}{os.sep}".rpartition(f"{os.sep}.git{os.sep}")
    if in_git_folder:
        return Refusal("no_working_tree", message, next=Again("--cwd", top))
    checkout = bare.removesuffix(".git") + "-checkout"
    if os.path.exists(os.path.join(checkout, ".git")):
        return Refusal("no_working_tree", message, next=Again("--cwd", checkout))
    clone = Choice("Make a checkout beside it", Command("clone", bare, checkout, program="git"))
    return Refusal("no_working_tree", message, choices=[clone])
