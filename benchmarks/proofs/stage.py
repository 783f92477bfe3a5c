"""Stage real regressions blind, and check that each one's code loads in the sandbox on both sides.

STUDY/cases/NAME    a repository with one commit, and the culprit as staged work
STUDY/answers/NAME  what no reader may see: the project's own later fix
STUDY/installs      dependencies, which the cases share through links
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

from rdd.git.freeze import freeze
from rdd.git.repo import find
from rdd.git.snapshot import Snapshot
from rdd.model.change import Scope
from rdd.model.proof import Proof
from rdd.proofs.run import Prover
from rdd.secrets.known import KnownSecrets

LOADS = {
    "fastify/fastify": "node -e \"require('./')().ready()\"",
    "nodejs/undici": "node -e \"require('./')\"",
    "python/mypy": ".venv/bin/python -c 'import mypy.main, mypy.checker'",
    "opencontainers/runc": "go list -deps ./libcontainer/configs ./libcontainer/cgroups/systemd",
}
MYPY_NEEDS = (
    "typing_extensions",
    "mypy_extensions",
    "tomli",
    "toml",
    "pathspec",
    "attrs",
    "librt",
    "typed_ast",
)
WITHOUT_TESTS = (":!test", ":!test-data", ":!tests", ":!*_test.go", ":!docs")


def git(folder: Path, *words: str, stdin: bytes = b"") -> bytes:
    author = ("-c", "user.name=Author", "-c", "user.email=author@example.com")
    done = subprocess.run(["git", *author, *words], cwd=folder, input=stdin, capture_output=True, check=True)
    return done.stdout


def stage(clone: Path, culprit: str, case: Path) -> None:
    before, after = git(clone, "rev-parse", f"{culprit}^^{{tree}}", f"{culprit}^{{tree}}").decode().split()
    case.mkdir(parents=True)
    git(case, "init", "--initial-branch=main")
    pack = git(
        clone, "pack-objects", "--revs", "--stdout", "--window=0", stdin=f"{before}\n{after}\n".encode()
    )
    git(case, "index-pack", "--stdin", stdin=pack)
    git(case, "update-ref", "HEAD", git(case, "commit-tree", "-m", "Start", before).decode().strip())
    git(case, "read-tree", "-u", "--reset", after)
    (case / ".git/info/exclude").write_text("/node_modules\n/.venv\n")


def keep_fix(clone: Path, fix: str, case: Path, answers: Path) -> bool:
    """Whether the fix, less its tests, applies to the culprit. Other commits came between the two."""
    answers.mkdir(parents=True, exist_ok=True)
    (answers / "fix.txt").write_bytes(git(clone, "show", fix))
    patch = git(clone, "diff", f"{fix}^", fix, "--", *WITHOUT_TESTS)
    (answers / "fix.patch").write_bytes(patch)
    try:
        git(case, "apply", "--check", "-C1", stdin=patch)
    except subprocess.CalledProcessError:
        return False
    return True


def install(project: str, case: Path, installs: Path) -> None:
    if project == "python/mypy":
        shared = installs / "mypy/.venv"
        if not shared.exists():
            subprocess.run([sys.executable, "-m", "venv", shared], check=True)
            subprocess.run([shared / "bin/pip", "install", "--quiet", *MYPY_NEEDS], check=True)
    elif project == "fastify/fastify":
        needs = json.dumps({"dependencies": json.loads((case / "package.json").read_text())["dependencies"]})
        shared = installs / hashlib.sha256(needs.encode()).hexdigest()[:8] / "node_modules"
        if not shared.exists():
            shared.parent.mkdir(parents=True, exist_ok=True)
            (shared.parent / "package.json").write_text(needs)
            quickly = ("--silent", "--ignore-scripts", "--no-audit", "--prefer-offline")
            subprocess.run(["npm", "install", *quickly], cwd=shared.parent, check=True)
    else:
        return  # undici has no dependencies, and those of runc are committed
    (case / shared.name).unlink(missing_ok=True)
    (case / shared.name).symlink_to(shared)


def why_it_does_not_load(project: str, case: Path) -> str:
    repo = find(str(case))
    with Snapshot(repo) as snapshot:
        frozen = freeze(snapshot, Scope())
    prover = Prover(repo, frozen.base.commit, KnownSecrets())
    proof = Proof("loads.sh", f"{LOADS[project]} > /dev/null && echo PROOF: RIGHT", ["sh", "loads.sh"])
    runs = (prover.run(files, proof) for files in (frozen.files, []))
    return next((ran.output for ran in runs if ran.said != "right"), "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=Path, help="the folder to fill")
    parser.add_argument(
        "--clones", required=True, help="where a project's clone is, such as 'clones/{owner}/{name}'"
    )
    parser.add_argument("--project", help="only this one, such as python/mypy")
    given = parser.parse_args()
    study, failed = given.study.resolve(), False
    rows = Path(__file__).with_name("regressions.txt").read_text().splitlines()
    for project, culprit, fix in (row.split() for row in rows if not row.startswith("#")):
        if given.project not in (None, project):
            continue
        owner, repository = project.split("/")
        clone = Path(given.clones.format(owner=owner, name=repository))
        name = f"case-{hashlib.sha256(culprit.encode()).hexdigest()[:6]}"
        case, answers = study / "cases" / name, study / "answers" / name
        if not case.exists():
            stage(clone, culprit, case)
        install(project, case, study / "installs")
        fix_applies = keep_fix(clone, fix, case, answers)

        # A project's cases share most of their files, which need be searched for secrets only once.
        own, shared = case / ".git/rdd/proofs.cache", study / "answers" / f"{repository}.cache"
        if shared.exists():
            own.parent.mkdir(exist_ok=True)
            shutil.copy(shared, own)
        trouble = why_it_does_not_load(project, case)
        if own.exists():
            shutil.copy(own, shared)

        about = {
            "project": project,
            "culprit": culprit,
            "fix": fix,
            "fix_applies": fix_applies,
            "loads": not trouble,
        }
        (answers / "case.json").write_text(json.dumps(about))
        print(name, project, f"fix applies: {fix_applies}", trouble[-600:] or "loads", flush=True)
        failed |= bool(trouble)
    return failed


if __name__ == "__main__":
    sys.exit(main())
