"""Where this copy of rdd came from, and how its installer updates it."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

PACKAGE = "rdd-review"


class Origin(NamedTuple):
    installer: str  # pipx, uv tool, uv or pip
    url: str
    address: str  # as an installer takes it
    revision: str  # the branch, tag or commit that was asked for
    commit: str  # empty unless it came from git
    editable: bool

    @property
    def folder(self) -> str:
        return url2pathname(urlsplit(self.url).path)

    def matches_folder(self) -> bool | None:
        """Whether the checkout that it came from has the same code now. None if it came from elsewhere."""
        source = Path(self.folder, "src", "rdd")
        if not (self.address.startswith("file:") and source.is_dir()):
            return None
        return _code(source) == _code(Path(__file__).parents[1])

    def steps(self) -> list[list[str]]:
        """pip takes an unchanged version number for an unchanged package, so it is told to reinstall."""
        forced = ["install", "--force-reinstall", "--no-deps", self.address]
        pip = [sys.executable, "-P", "-m", "pip"]
        fresh = ["--reinstall-package", PACKAGE]
        name = os.path.basename(sys.prefix)
        return {
            "pipx": [["pipx", "runpip", name, *forced], ["pipx", "upgrade", name]],
            "uv tool": [["uv", "tool", "upgrade", *fresh, PACKAGE]],
            "uv": [["uv", "pip", "install", "--python", sys.executable, *fresh, self.address]],
            "pip": [[*pip, *forced], [*pip, "install", self.address]],
        }[self.installer]


def free_launchers(launchers: Iterable[Path]) -> None:
    """Windows can rename a running program, but not replace it. So each moves aside, and a copy stands in.

    What an earlier upgrade moved aside is deleted, unless an agent's `rdd mcp` still runs from it.
    """
    for launcher in {path.resolve() for path in launchers if path.is_file()}:
        for earlier in launcher.parent.glob(f"{launcher.name}.old-*"):
            with suppress(OSError):
                earlier.unlink()
        running = launcher.with_name(f"{launcher.name}.old-{os.urandom(4).hex()}")
        fresh = launcher.with_name(f"{running.name}-copy")
        shutil.copy2(launcher, fresh)
        launcher.rename(running)
        fresh.rename(launcher)


def _code(package: Path) -> dict[Path, bytes]:
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package): path.read_bytes() for path in files}


def find() -> Origin | None:
    """None if the installer kept no source. A name alone is never a source: anyone can publish under it."""
    metadata.MetadataPathFinder().invalidate_caches()
    package = next(iter(metadata.distributions(name=PACKAGE)), None)
    recorded = package.read_text("direct_url.json") if package else None
    if not (package and recorded):
        return None
    source = json.loads(recorded)
    url, git = source["url"], source.get("vcs_info", {})
    revision = git.get("requested_revision", "")
    address = f"{git['vcs']}+{url}" if git else url
    if revision:
        address += f"@{revision}"
    if source.get("subdirectory"):
        address += f"#subdirectory={source['subdirectory']}"
    editable = source.get("dir_info", {}).get("editable", False)
    installer = _installer((package.read_text("INSTALLER") or "").strip())
    return Origin(installer, url, address, revision, git.get("commit_id", ""), editable)


def _installer(recorded: str) -> str:
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return "pipx"
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        return "uv tool"
    return "uv" if recorded == "uv" else "pip"
