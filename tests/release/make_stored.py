"""Pin a released rdd: PYTHONPATH=tests python tests/release/make_stored.py VENV/bin/rdd RELEASE

Run it for a release only. What it writes is the promise that later versions are held to.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import harness
from models import BUGGY_LOGIN, LOGIN, LOGIN_BEFORE, ORDINARY
from release import stages, stories
from release.stages import expect
from release.views import views
from release.world import STORED, World, in_lines, mcp_tools, shape_of

NEUTRAL_PLACE = Path("/tmp/released-rdd")
POLICY = """signers = ["{key}"]
maintainers = ["{key}"]

[[path]]
match = ["billing/**"]
at_least = "high"
guidance = "Amounts are integer cents."

[[path]]
match = ["sketches/**"]
at_most = "low"

[[rule]]
name = "refunds"
contains = ["refund("]
level = "high"
lines = "added"
paths = ["*.py"]
reason = "it moves money"
lens = "risk"

[[check]]
name = "tests"
run = "true"
timeout = 60

[strict]
reviewers = ["command", "host"]
dismissals = ["relayed", "signed"]
"""
CONTRACT = """goal = "Parse semicolons too"
non_goals = ["No network code"]

[[phase]]
name = "core"
paths = ["src/**"]
verify = ["true"]
timeout = 60

[[phase]]
name = "docs"
after = ["core"]
paths = ["docs/**"]
verify = ["true"]
new_dependencies = ["mkdocs"]
"""
SETTINGS = {
    "reviewer": "builtin",
    "model": "small",
    "timeout": "200",
    "question_timeout": "30",
    "max_model_runs": "20",
    "prompt_size": "150000",
    "openai_base_url": "https://models.example.com/v1",
    "openai_key_variable": "MODELS_KEY",
    "max_looks": "3",
    "parallel_runs": "4",
    "language": "Spanish",
    "readability_model": "smaller",
}
# Runs in the release's own Python, because only it can import the release's command tree.
DESCRIBE = """
import json, pathlib, re, rdd
from rdd.cli import tree
commands = {
    definition.name: [
        {"names": names, "takes_value": options.get("action") != "store_true"}
        | {key: options[key] for key in ("choices", "required", "nargs") if key in options}
        for names, options in definition.arguments
    ]
    for group in tree.GROUPS for definition in tree.definitions(group)
}
source = "".join(path.read_text() for path in pathlib.Path(rdd.__file__).parent.rglob("*.py"))
codes = sorted(set(re.findall(r'Refusal\\(\\s*"(\\w+)"', source)))
print(json.dumps({"commands": commands, "error_codes": codes}))
"""


def set_up_the_user(world, rdd):
    for key, value in SETTINGS.items():
        expect("saved", world.shop.rdd("config", "set", key, value))
    for flip in ("disable", "enable"):
        world.shop.rdd("review", "mode", flip, "--scope", "global")
    world.shop.write(world.shop.home / ".claude/CLAUDE.md", stories.OWN_INSTRUCTIONS)
    # The record holds digests of hooks that name rdd's own path, so that path can be no placeholder.
    NEUTRAL_PLACE.symlink_to(rdd.parents[1])
    try:
        install = ("install", "--agent", "claude", "--persona", "mentor", "--yes")
        assert world.shop.run(NEUTRAL_PLACE / "bin/python", "-m", "rdd", *install).returncode == 0
    finally:
        NEUTRAL_PLACE.unlink()


def review_on_branches(world):
    shop, key = world.shop, world.key
    policy = POLICY.format(key=world.make_key())
    world.place("origin.git").git("init", "--quiet", "--bare", "--template=")
    shop.git("init", "--quiet", "--template=")
    shop.commit({".rdd/policy.toml": policy, "auth/login.py": LOGIN_BEFORE, "auth/admin.py": LOGIN_BEFORE})
    shop.git("remote", "add", "origin", world.folder / "origin.git")
    shop.git("push", "--quiet", "--set-upstream", "origin", "main")

    def branch(name, files):
        shop.git("checkout", "--quiet", "-b", name, "main")
        shop.commit(files)

    branch("approved", {"auth/login.py": LOGIN})
    expect("approved", shop.rdd("review", "--trust"))
    expect("shared", shop.rdd("review", "share", "--key", key))
    shop.git("push", "--quiet", "origin", "approved:shared", "refs/rdd/receipts/*:refs/rdd/receipts/*")

    branch("dismissed", {"shapes.py": ORDINARY + "print('BUG')\n"})
    [found] = expect("changes_requested", shop.rdd("review")).findings
    expect("approved", shop.rdd("review", "dismiss", found["id"], "--reason", "A test hook", "--relayed"))

    branch("authorized", {"sizes.py": ORDINARY + "print('another BUG')\n"})
    [found] = expect("changes_requested", shop.rdd("review")).findings
    signed = shop.rdd("review", "authorize", found["id"], "--reason", "Set at build time", "--key", key)
    shop.write(shop.home / "authorization.json", json.dumps({"id": found["id"], "token": signed.token}))

    branch("blocked", {"auth/admin.py": BUGGY_LOGIN})
    expect("changes_requested", shop.rdd("review"))

    branch("hosted", {"billing/total.py": "def total(prices):\n    return sum(prices)\n"})
    expect("awaiting_results", shop.rdd("review", "start"))
    for lens in ("risk", "reliability"):
        stages.hand_in(shop, stages.CLEAN, "--lens", lens)


def take_notes(shop):
    shop.rdd("memory", "save", "Amounts are integer cents.", "--topic", "money", "--pin")
    shop.rdd("memory", "save", "Logins are compared in constant time.", "--file", "auth/login.py")
    shop.rdd("memory", "save", "Answer briefly.", "--personal")
    expect("exported", shop.rdd("memory", "export", str(shop.home / "notes.json")))


def start_a_task(planned):
    planned.git("init", "--quiet", "--template=")
    planned.commit({"src/parser.py": "SEPARATORS = ','\n", ".rdd/tasks/parser.toml": CONTRACT})
    expect("started", planned.rdd("task", "start", "parser", "--trust"))
    planned.commit({"src/parser.py": "SEPARATORS = ',;'\n"})
    expect("done", planned.rdd("task", "done"))
    expect("started", planned.rdd("task", "start", "parser", "--phase", "docs"))
    planned.rdd("review", "mode", "disable", "--scope", "clone")


def fields_of(shape, where=""):
    if isinstance(shape, dict):
        return {field for key, item in shape.items() for field in fields_of(item, f"{where}.{key}")}
    if isinstance(shape, list):
        return {field for item in shape for field in fields_of(item, f"{where}[]")} | {where}
    return {f"{where}: {shape}"}


def with_new_fields(replies, seen):
    """The shapes of those replies that show a field of their command for the first time."""
    kept = {}
    for name, shape in shape_of(replies).items():
        fields = fields_of(shape, name.partition(":")[0])
        if not fields <= seen:
            kept[name] = shape
            seen |= fields
    return kept


def store_the_user(world, rdd, stored):
    set_up_the_user(world, rdd)
    review_on_branches(world)
    take_notes(world.shop)
    start_a_task(world.planned)
    world.pack(stored)


def main(rdd, release, scratch):
    """The release tells each story and finishes each stage too, which shows that what is stored is whole."""
    harness.SCRIPTS, harness.FORK_RDD = rdd.parent, False  # so every `rdd` below is the release's
    shutil.rmtree(release, ignore_errors=True)
    store_the_user(World(scratch / "user"), rdd, release / "user")
    replies, seen, told = {}, set(), {}
    for story in stories.ALL:
        world = World(scratch / story.__name__).unpack(release / "user")
        story(world)
        replies[story.__name__] = with_new_fields(world.replies, seen)
    for name, stage in stages.ALL.items():
        caught = World(scratch / "caught" / name)
        stages.begin(caught, stage.policy)
        stage.catch(caught)
        caught.pack(release / name)
        told[name] = views(caught.shop)
        world = World(scratch / name).unpack(release / name)
        assert views(world.shop) == told[name], name
        stage.finish(world)
        replies[name] = with_new_fields(world.replies, seen)
    interface = json.loads(subprocess.check_output([rdd.with_name("python"), "-I", "-c", DESCRIBE]))
    interface |= {"replies": replies, "mcp_tools": mcp_tools(world.shop)}
    (release / "interface.json").write_text(in_lines(interface, depth=3))
    (release / "views.json").write_text(in_lines(told, depth=2))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).absolute(), STORED / sys.argv[2], Path(folder).resolve())
