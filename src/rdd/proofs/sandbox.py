"""Run a command under bubblewrap. It sees the system's programs, what it is handed, and nothing else.

Its files arrive as an archive and are unpacked in memory, so nothing that it writes ever reaches a disk.
"""

import os
import shutil
import sys
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from rdd.proofs import archive, limits, system_calls
from rdd.support import process
from rdd.support.scratch import scratch_folder
from rdd.support.text import printable

HOME = "/home/proof"
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

# Not all of /usr: /usr/src and /usr/local/etc hold people's own files.
_SYSTEM = (
    "/bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec "
    "/usr/include /usr/share /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec "
    "/usr/local/include /usr/local/share /nix/store /gnu/store /home/linuxbrew/.linuxbrew/Cellar "
    "/home/linuxbrew/.linuxbrew/lib /home/linuxbrew/.linuxbrew/opt"
)
_SYSTEM_SETTINGS = (
    "/etc/alternatives /etc/ld.so.cache /etc/ld-musl-*.path /etc/os-release /etc/mime.types /etc/protocols "
    "/etc/services /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/pki/tls/certs "
    "/etc/crypto-policies /etc/fonts /etc/java /etc/java-* /etc/php/*/mods-available /etc/php/*/cli/conf.d"
)
_OWN_FILES = {
    "/etc/hosts": b"127.0.0.1 localhost proof\n::1 localhost\n",
    "/etc/passwd": f"proof:x:1000:1000::{HOME}:/bin/sh\n".encode(),
    "/etc/group": b"proof:x:1000:\n",
}
_ENVIRONMENT = {"HOME": HOME, "USER": "proof", "LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "CI": "1"}
_ISOLATED = (
    "--unshare-all --unshare-user --uid 1000 --gid 1000 --hostname proof --cap-drop ALL --new-session "
    f"--die-with-parent --proc /proc --remount-ro /proc --dev /dev --dir /tmp --dir /var/tmp --dir {HOME}"
)
# A shell opens the two files, as `process.run` hands a child no more than its three streams.
_OUTSIDE = 'folder=$1; shift; exec "$@" 3>"$folder/started" 4<"$folder/filter"'
_INSIDE = 'tar -xmf - -C / || exit; ulimit -c 0; exec nice -- "$@" </dev/null 2>&1'
_TRIAL_SECONDS = 20


class Mount(NamedTuple):
    source: str
    place: str
    takes_writes: bool = False  # which are thrown away; read-only where there is no overlay


class View(Struct):
    """What a command gets of this machine, beside the system's programs."""

    mounts: list[Mount] = []
    links: dict[str, str] = {}  # each place with its target
    covered: list[str] = []  # files and folders within the mounts, which look empty
    path: list[str] = []
    variables: dict[str, str] = {}


class Ended(NamedTuple):
    exit_code: int
    output: str  # both of the command's streams
    trouble: str  # a sentence, if it was stopped or never started


@cache
def why_unavailable() -> str | None:
    """None if the sandbox works here. Otherwise the cause, and what helps."""
    if sys.platform == "win32":
        return "Windows has no bubblewrap, the sandbox for proofs; run rdd in WSL 2 to have them run."
    if sys.platform != "linux":
        return "Only Linux has bubblewrap, the sandbox for proofs; review there, as in CI, to have them run."
    if not _bubblewrap():
        return "The sandbox for proofs is not installed; install your system's package `bubblewrap`."
    ended = _run(["true"], "/", View(), b"", [], _TRIAL_SECONDS)
    if ended.exit_code == 0:
        return None
    return _explained(ended.trouble or printable(ended.output.strip()))


def _explained(said: str) -> str:
    if "tar: " in said and "not found" in said:
        return "The sandbox for proofs needs tar; install your system's package of that name."
    if _kernel_setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor forbids the user namespaces that bubblewrap needs; an administrator can allow them "
            "with a profile that grants `userns` to bwrap."
        )
    if "0" in (
        _kernel_setting("user/max_user_namespaces"),
        _kernel_setting("kernel/unprivileged_userns_clone"),
    ):
        return (
            "User namespaces, which bubblewrap needs, are switched off here; run rdd outside this container "
            "or sandbox, or have an administrator switch them on."
        )
    return (
        f"bubblewrap does not work here ({said.removeprefix(_DID_NOT_START).rstrip('.')}); a container or an "
        "agent's own sandbox usually forbids it, so run rdd outside of that."
    )


def _kernel_setting(name: str) -> str:
    try:
        with open(f"/proc/sys/{name}", encoding="ascii") as file:
            return file.read().strip()
    except OSError:
        return ""


def search_path(root: str) -> list[str]:
    """The user's PATH, less the folders that the repository at `root` could have filled."""
    folders = filter(os.path.isabs, os.get_exec_path())
    return [folder for folder in folders if not is_within(os.path.realpath(folder), root)]


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def is_of_the_system(path: str) -> bool:
    return any(is_within(path, folder) for folder in _SYSTEM.split())


@cache
def _bubblewrap() -> str:
    """Never one of a project's own: `npm run` and an activated environment put those on the PATH."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        found = shutil.which("bwrap", path=folder)
        if found and (is_of_the_system(os.path.realpath(found)) or not _is_in_a_repository(folder)):
            return found
    return ""


def _is_in_a_repository(folder: str) -> bool:
    if os.path.lexists(os.path.join(folder, ".git")):
        return True
    return folder != os.path.dirname(folder) and _is_in_a_repository(os.path.dirname(folder))


@cache
def _takes(*options: str) -> bool:
    """Whether this bubblewrap and this kernel can do that."""
    return _run(["true"], "/", View(), b"", list(options), _TRIAL_SECONDS).exit_code == 0


def run(command: list[str], root: str, view: View, files: bytes, seconds: float) -> Ended:
    """Start `command` in `root`, which holds only `files` (members of an archive) and the view's mounts."""
    if reason := why_unavailable():
        return Ended(1, "", reason)
    options = ["--tmpfs", root]
    for folder in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(root)):
        if is_of_the_system(folder) and os.path.isdir(folder) and folder not in _SYSTEM.split():
            options = ["--tmpfs", folder, *options]
    if _takes("--disable-userns"):
        options.append("--disable-userns")
    return _run(command, root, view, files, [*options, *_mounted(view)], seconds)


def _mounted(view: View) -> list[str]:
    options = []
    for mount in sorted(set(view.mounts), key=lambda mount: mount.place):
        # Whether an overlay works depends on the file system beneath it, too.
        if mount.takes_writes and _takes("--overlay-src", _sample_of(mount.source), "--tmp-overlay", "/mnt"):
            options += ["--overlay-src", mount.source, "--tmp-overlay", mount.place]
        else:
            options += ["--ro-bind", mount.source, mount.place]
    for place, target in view.links.items():
        options += ["--symlink", target, place]
    for mount in set(view.mounts):
        for covered in {path for path in view.covered if is_within(path, mount.source)}:
            place = mount.place + covered.removeprefix(mount.source)
            options += ["--tmpfs", place] if os.path.isdir(covered) else ["--dev-bind", os.devnull, place]
    return options


_samples: dict[int, str] = {}


def _sample_of(folder: str) -> str:
    """The first folder that was asked about on the same file system."""
    return _samples.setdefault(os.stat(folder).st_dev, folder)


@cache
def _system() -> list[str]:
    from glob import glob

    options = []
    for folder in _SYSTEM.split():
        options += ["--ro-bind-try", folder, folder] if not os.path.islink(folder) else _same_link(folder)
    for pattern in _SYSTEM_SETTINGS.split():
        for path in glob(pattern):
            options += ["--ro-bind-try", path, path]
    return options


def _same_link(path: str) -> list[str]:
    return ["--symlink", os.readlink(path), path]


_DID_NOT_START = "The sandbox did not start: "


def _run(
    command: list[str], root: str, view: View, files: bytes, options: list[str], seconds: float
) -> Ended:
    variables = _ENVIRONMENT | view.variables | {"PATH": ":".join(dict.fromkeys([*view.path, *SYSTEM_PATH]))}
    words = [_bubblewrap(), "--info-fd", "3", *_system(), *_ISOLATED.split(), *options, "--chdir", root]
    if system_calls.FILTER:
        words += ["--seccomp", "4"]
    for name, value in variables.items():
        words += ["--setenv", name, value]
    words += ["--", "/bin/sh", "-c", _INSIDE, "sh", *command]
    own_files = b"".join(archive.file(path, data) for path, data in _OWN_FILES.items())

    with scratch_folder() as folder:
        with open(os.path.join(folder, "filter"), "wb") as file:
            file.write(system_calls.FILTER)
        with limits.watched(os.path.join(folder, "started"), root, len(files)) as watch:
            # With no variables even for bubblewrap itself: the command can read those of its first process.
            finished = process.run(
                ["/bin/sh", "-c", _OUTSIDE, "sh", folder, *words],
                cwd="/",
                env={},
                stdin=b"".join([own_files, files, archive.END]),
                timeout=seconds,
            )
    return Ended(finished.exit_code, finished.stdout, watch.trouble or _trouble(finished, seconds))


def _trouble(finished: process.Finished, seconds: float) -> str:
    if finished.timed_out:
        return f"It was stopped after {seconds:g} seconds."
    if finished.flooded:
        return f"It was stopped for printing more than {process.MOST_OUTPUT // 2**20} MiB."
    if finished.exit_code and finished.stderr:  # the command's own errors are in stdout
        return _DID_NOT_START + printable(finished.stderr.strip().partition("\n")[0][:300])
    return ""
