"""The two promises: what a release stored still opens, and a program written for it still works."""

import json
import os

import harness
import pytest
from refusal_audit import refusal_codes
from release import stages, stories
from release.views import views
from release.world import STORED, World, mcp_tools, shape_of

from rdd.cli import tree


def pinned(name):
    return {path.parent.name: json.loads(path.read_text()) for path in sorted(STORED.glob(f"*/{name}"))}


INTERFACES, VIEWS = pinned("interface.json"), pinned("views.json")
STAGES = [(release, stage) for release in VIEWS for stage in VIEWS[release]]
STORIES = [
    (release, story)
    for release, interface in INTERFACES.items()
    for story in interface["replies"]
    if (release, story) not in STAGES
]
each_interface = pytest.mark.parametrize("interface", INTERFACES.values(), ids=list(INTERFACES))
posix_only = pytest.mark.skipif(os.name == "nt", reason="the stored files are those of a POSIX system")


def lost(promised, present, where=""):
    """The fields that are gone, or have another type. A null or an empty list says nothing of a type."""
    if not promised or present is None or present == []:
        return []
    if type(promised) is not type(present):
        return [where]
    if isinstance(promised, list):
        return lost(promised[0], present[0], f"{where}[]")
    if isinstance(promised, dict):
        gone = [f"{where}.{key}" for key in promised if key not in present]
        return gone + [
            path for key in promised for path in lost(promised[key], present.get(key), f"{where}.{key}")
        ]
    return [] if promised == present else [where]


@posix_only
@pytest.mark.parametrize(("release", "story"), STORIES)
def test_today_carries_on_from_the_release_with_all_its_fields(release, story, tmp_path):
    world = World(tmp_path).unpack(STORED / release / "user")
    getattr(stories, story)(world)
    assert lost(INTERFACES[release]["replies"][story], shape_of(world.replies)) == []


@posix_only
@pytest.mark.parametrize(("release", "stage"), STAGES)
def test_a_review_caught_at_any_stage_opens_whole_and_can_be_finished(release, stage, tmp_path, request):
    harness.FORK_RDD = not request.config.getoption("--cold")  # the stories above start new processes
    world = World(tmp_path).unpack(STORED / release / stage)
    assert views(world.shop) == VIEWS[release][stage]
    stages.ALL[stage].finish(world)
    assert lost(INTERFACES[release]["replies"][stage], shape_of(world.replies)) == []


def test_a_field_that_is_gone_or_retyped_is_noticed():
    promised = shape_of({"findings": [{"id": "a", "line": 1}], "review": "r", "tokens": None})
    present = shape_of({"findings": [{"id": "a", "line": "1", "new": 1}], "tokens": 5})
    assert lost(promised, present) == [".review", ".findings[].line"]


def command_lines(arguments):
    """The shortest command line, and that with each flag and each of its choices."""
    shortest, optional = [], []
    for argument in arguments:
        values = [[value] for value in argument.get("choices", ["1"])] if argument["takes_value"] else [[]]
        if argument["names"][0].startswith("-"):
            forms = [[name, *value] for name in argument["names"] for value in values]
            required = argument.get("required")
        else:
            forms, required = values, argument.get("nargs") not in ("?", "*")
        if required:
            shortest += forms[0]
        if argument["names"][0].startswith("-") or not required:
            optional += forms
    return [[*shortest, *more] for more in ([], ["--json", "--cwd", "."], *optional)]


@each_interface
def test_every_command_flag_and_choice_still_parses(interface):
    for name, arguments in interface["commands"].items():
        found, definition = tree.resolve(name.split())
        assert found == name
        for words in command_lines(arguments):
            tree.parse(definition, [*name.split(), *words])  # wrong usage raises


@each_interface
def test_every_error_code_is_still_there(interface):
    assert set(interface["error_codes"]) <= refusal_codes()


@each_interface
def test_every_mcp_tool_still_takes_its_arguments(interface, repo):
    def accepted(schema):
        forms = schema.get("anyOf", [schema])
        return {(form.get("type"), value) for form in forms for value in form.get("enum", [None])}

    today = mcp_tools(repo)
    for tool, promised in interface["mcp_tools"].items():
        assert set(today[tool].get("required", [])) <= set(promised.get("required", [])), tool
        for argument, schema in promised.get("properties", {}).items():
            assert accepted(schema) <= accepted(today[tool]["properties"][argument]), (tool, argument)
