"""The projects of projects.txt and their cases. Each is cloned once, and its cases are kept beside it."""

import argparse
import hashlib
import pickle
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from history import Case, draw

from rdd.model.change import Content, Edit, FileChange, Version
from rdd.model.readable import is_binary

HERE = Path(__file__).parent
CASES_PER_GROUP = 15


class Project(NamedTuple):
    name: str
    revision: str
    listed: str  # first or wider
    use: str  # tuned or held-out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--folder", type=Path, default=HERE / "clones", help="for the clones and their cases")
    parser.add_argument("--source", default="https://github.com/{owner}/{name}.git", help="where to clone")


def having(words: list[str]) -> list[Project]:
    """Those whose line has all of the words."""
    rows = [line.split() for line in (HERE / "projects.txt").read_text().splitlines() if line[0] != "#"]
    return [Project(*row) for row in rows if set(words) <= set(row)]


def cases_of(project: Project, folder: Path, source: str) -> list[Case]:
    owner, name = project.name.split("/")
    clone, kept = folder / f"{owner}+{name}.git", folder / f"{owner}+{name}+{project.revision[:12]}.cases"
    if not kept.exists():
        folder.mkdir(parents=True, exist_ok=True)
        try:
            if not clone.exists():
                print(f"Cloning {project.name}", file=sys.stderr)
                url = source.format(owner=owner, name=name)
                subprocess.run(["git", "clone", "--quiet", "--bare", "--", url, clone], check=True)
            cases = draw(project.name, clone, project.revision, CASES_PER_GROUP)
        except subprocess.CalledProcessError:
            sys.exit(f"{project.name} could not be read at {project.revision}. Run this again to resume.")
        unfinished = kept.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(cases))
        unfinished.replace(kept)
    return pickle.loads(kept.read_bytes())


def change_of(case: Case) -> list[FileChange]:
    contents: dict[str, Content] = {}

    def version(path: str, data: bytes | None) -> Version | None:
        if data is None:
            return None
        oid = hashlib.sha256(data).hexdigest()
        contents[oid] = "binary" if is_binary(data) else data
        return Version(path, "100644", oid)

    edits = [Edit(version(path, before), version(path, after)) for path, before, after in case.files]
    return [FileChange(edit, contents) for edit in edits if edit.before != edit.after]
