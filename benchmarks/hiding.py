"""What redaction costs a reviewer, on ordinary commits of real projects. docs/figures.md has the figures.

python benchmarks/hiding.py --against OLD_RDD --sample 40
"""

import argparse
import json
import os
import random
import string
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rdd.git.freeze import freeze
from rdd.git.frozen_tree import FrozenTree
from rdd.git.repo import find
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope, lines_of
from rdd.secrets import redact, without_marks
from rdd.secrets.files import Format, format_of

HERE = Path(__file__).parent
# Most handle passwords and tokens all day, which is the hard case. risk/projects.txt pins their revisions.
PROJECTS = (
    "composer/composer",
    "curl/curl",
    "dexidp/dex",
    "honojs/hono",
    "jupyterhub/jupyterhub",
    "LemmyNet/lemmy",
    "matrix-org/synapse",
    "parse-community/parse-server",
    "pgjdbc/pgjdbc",
    "rubygems/rubygems.org",
)
ALPHABETS = {
    "hexadecimal": "0123456789abcdef",
    "letters and digits": string.ascii_letters + string.digits,
    "base64": string.ascii_letters + string.digits + "+/",
    "small letters alone": string.ascii_lowercase,
}
RECENT_COMMITS = 2000
MOST_HIDDEN = 1 / 200  # of the changed lines of source


class Line(NamedTuple):
    place: str
    group: str
    text: str
    shown: str


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=HERE / "risk/clones", help="for the clones")
    parser.add_argument("--source", default="https://github.com/{owner}/{name}.git", help="where to clone")
    parser.add_argument("--commits", type=int, default=20, help="of each project")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--against", metavar="RDD", help="another build, to compare the commits that block")
    parser.add_argument("--sample", type=int, default=0, help="print so many of the hidden lines")
    return parser.parse_args()


def clone_of(project: str, options: argparse.Namespace) -> Path:
    owner, name = project.split("/")
    clone = options.folder / f"{owner}+{name}"
    if not clone.exists():
        url = options.source.format(owner=owner, name=name)
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", "--", url, clone], check=True)
    return clone


def commits_of(project: str, clone: Path, options: argparse.Namespace) -> list[str]:
    rows = (line.split() for line in (HERE / "risk/projects.txt").read_text().splitlines())
    revision = next(row[1] for row in rows if row[0] == project)
    words = ["git", "rev-list", "--no-merges", "--min-parents=1", f"--max-count={RECENT_COMMITS}", revision]
    recent = subprocess.check_output(words, cwd=clone, text=True).split()
    return random.Random(f"{project} {options.seed}").sample(recent, options.commits)


def changed_lines(clone: Path, commit: str) -> Iterator[Line]:
    """Added and removed, each as a prompt has it."""
    repo = find(str(clone))
    with Snapshot(repo) as snapshot:
        frozen = freeze(snapshot, Scope(base_ref=f"{commit}^", tip=commit))
    known = FrozenTree(repo, frozen.base.commit, frozen.head, frozen.files).secrets
    for file in frozen.files:
        group = {Format.SOURCE: "source", Format.LOCK: "lock files", Format.TEXT: "other text"}.get(
            format_of(file.path), "configuration"
        )
        for side in ("old", "new"):
            shown = lines_of(known.hide(file.shown(side)))
            for number, text in file.changed(side):
                place = f"{clone.name} {commit[:8]} {file.path}:{number}"
                yield Line(place, group, text, shown[number - 1])


def is_blocked(binary: str, clone: Path, commit: str) -> bool:
    with tempfile.TemporaryDirectory() as home:
        words = [binary, "review", "assess", "--commit", commit, "--reviewer", "builtin", "--json"]
        env = {"PATH": os.environ["PATH"], "HOME": home}
        reply = json.loads(subprocess.run(words, cwd=clone, env=env, capture_output=True).stdout)
    return any(found["severity"] == "blocker" for found in reply["findings"])


def print_misses() -> None:
    """The other side of the trade: random values that stand as a plain argument, and are not hidden."""
    rolls = random.Random(1)
    for name, alphabet in ALPHABETS.items():
        shares = []
        for length in (16, 24, 32, 40):
            values = ("".join(rolls.choices(alphabet, k=length)) for _ in range(1000))
            missed = sum(shows_part_of(value, redact(f'Client("{value}")')) for value in values)
            shares.append(f"{missed / 1000:.1%} of {length}")
        print(f"{name}: missed are {', '.join(shares)} characters")


def shows_part_of(value: str, text: str) -> bool:
    return any(value[start : start + 8] in text for start in range(len(value) - 7))


def main() -> int:
    options = arguments()
    print_misses()
    builds = {}
    if options.against:
        builds = {"this build": str(Path(sys.executable).with_name("rdd")), "the other": options.against}
    totals: Counter[str] = Counter()
    hidden: list[Line] = []
    blocked: dict[str, list[str]] = {name: [] for name in builds}
    for project in PROJECTS:
        clone = clone_of(project, options)
        for commit in commits_of(project, clone, options):
            for line in changed_lines(clone, commit):
                totals[line.group] += 1
                if line.shown != line.text:
                    hidden.append(line)
            for name, binary in builds.items():
                if is_blocked(binary, clone, commit):
                    blocked[name].append(f"{project} {commit[:8]}")

    for line in sorted(random.Random(0).sample(hidden, min(options.sample, len(hidden)))):
        print(f"{line.place}\n  {line.text.strip()[:150]}\n  {without_marks(line.shown).strip()[:150]}")
    counts = Counter(line.group for line in hidden)
    print(f"{len(PROJECTS) * options.commits} commits")
    for group, total in totals.most_common():
        print(f"{group}: something is hidden on {counts[group]:,} of {total:,} changed lines")
    for name, commits in blocked.items():
        print(f"{name} blocks {len(commits)}: {', '.join(commits)}")
    blocks_more = bool(builds) and len(blocked["this build"]) > len(blocked["the other"])
    return int(blocks_more or counts["source"] > MOST_HIDDEN * totals["source"])


if __name__ == "__main__":
    sys.exit(main())
