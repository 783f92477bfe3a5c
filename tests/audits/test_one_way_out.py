"""No route goes round `secrets.shown`: what builds a prompt, a report or a comment has no raw text."""

import ast
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "src/rdd"
WAYS_OUT = ("reviewers", "prompts", "context", "report", "forges", "sharing", "mcp", "hooks", "cli")
RAW = {"old_text", "new_text", "old_lines", "new_lines", "old_bytes", "new_bytes"}
RAW_CALLS = {"lines", "changed", "read_each", "readable_text", "texts"}

# Each function that does touch it, and why none of it gets out.
ALLOWED = {
    # They count lines, or compare one with a finding's digest.
    "context/changed:touched_lines",
    "forges/anchors:_lines_shown",
    "report/findings:_code",
    "report/html:_file",
    "report/html:_rows",
    "report/sarif:_present_line",
    # They decide which files or lines to show. The text then comes from `shown`.
    "context/changed:_parse_new_side",
    "context/changed:old_side",
    "context/looks:_files_with",
    "context/looks:_symbol",
    "context/survey:_search",
    "context/tree:shown_files",
    # Admission places a quote in it.
    "context/tree:readable_text",
}


def uses_raw_text(node):
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Attribute) and node.func.attr in RAW_CALLS and bool(node.args)
    return isinstance(node, ast.Attribute) and node.attr in RAW


def functions_in(folders):
    for path in (path for folder in folders for path in (SOURCE / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef):
                yield f"{path.relative_to(SOURCE).with_suffix('').as_posix()}:{node.name}", node


def test_only_these_functions_of_the_ways_out_touch_a_files_raw_text():
    touching = {name for name, node in functions_in(WAYS_OUT) if any(map(uses_raw_text, ast.walk(node)))}
    assert touching == set(ALLOWED)


def test_every_block_of_a_prompt_is_made_where_known_secrets_are_hidden():
    def fills_a_block(node):
        is_block = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Block"
        return is_block and len(node.args) == 2 and ast.unparse(node.args[1]) != "''"

    makers = {name for name, node in functions_in(["prompts"]) if any(map(fills_a_block, ast.walk(node)))}
    assert makers == {"prompts/material:take", "prompts/wording:_answer"}  # a look reads `Tree.shown`


def test_only_the_secrets_package_knows_how_to_find_one():
    finders = ("search", "named", "tokens", "configuration", "formats", "repeats")
    for path in SOURCE.rglob("*.py"):
        if "secrets" not in path.relative_to(SOURCE).parts:
            assert not any(f"rdd.secrets.{name}" in path.read_text("utf-8") for name in finders), path
