"""What is known of a file, in each language that has a grammar and in one that has none."""

import warnings

import pytest

from rdd.syntax import grammars
from rdd.syntax.file import ParsedFile
from rdd.syntax.languages import LANGUAGES

# In each, `show` calls `draw`, on a line of its own. `hidden` is only in a comment and a string.
BRACES = '{head} {{\n  // hidden()\n  draw("é hidden()");\n}}\n'
IN_A_CLASS = (
    'class Page {\n  void show() {\n    // hidden()\n    draw("é hidden()");\n  }\n  int size = 1;\n}\n'
)
SAMPLES = {
    "py": 'def show():\n    # hidden()\n    draw("é hidden()")\n',
    "rb": 'def show\n  # hidden()\n  draw "é hidden()"\nend\n',
    "lua": 'function show()\n  -- hidden()\n  draw("é hidden()")\nend\n',
    "ex": 'def show() do\n  # hidden()\n  draw("é hidden()")\nend\n',
    "go": "package p\n" + BRACES.format(head="func show()"),
    "php": "<p>hi</p>\n<?php\n" + BRACES.format(head="function show()"),
    "rs": BRACES.format(head="fn show()"),
    "kt": BRACES.format(head="fun show()"),
    "swift": BRACES.format(head="func show()"),
    "scala": BRACES.format(head="def show(): Unit ="),
    **dict.fromkeys(("js", "ts", "tsx", "sol"), BRACES.format(head="function show()")),
    **dict.fromkeys(("c", "cpp", "dart"), BRACES.format(head="void show()")),
    **dict.fromkeys(("java", "cs"), IN_A_CLASS),
}


def parsed(path, text):
    return ParsedFile(path, text.splitlines())


@pytest.mark.parametrize("ending", SAMPLES)
def test_definitions_references_and_the_function_around_a_line(ending):
    file = parsed(f"a.{ending}", f"{SAMPLES[ending]}\n\n")
    call = next(at for at, line in enumerate(file.source.lines) if "draw" in line)
    assert file.source.broken_at is None
    assert [one.name for one in file.definitions if one.is_function] == ["show"]
    named = [(one.name, one.line) for one in file.references if one.name in ("show", "draw", "hidden")]
    assert named == [("draw", call)]
    function = file.function_around(call)
    assert (function.name, function.lines.start) == ("show", call - 2)
    assert file.function_around(len(file.source.lines) - 1) is None


def test_the_grammars_own_tags_add_constants_and_types():
    assert [one.name for one in parsed("a.py", "MOST = 3\n").definitions] == ["MOST"]
    typed = parsed("a.ts", "function show(page: Page) {}\n")
    assert [one.name for one in typed.references] == ["Page"]


def test_a_definition_that_a_string_only_quotes_is_none():
    assert parsed("a.py", 'print("""\ndef show():\n    pass\n""")\n').definitions == []


def test_a_callback_belongs_to_the_function_that_holds_it():
    file = parsed("a.js", "function show() {\n  items.map((item) => {\n    draw(item);\n  });\n}\n")
    assert file.function_around(2).name == "show"


def test_columns_are_characters_and_not_bytes():
    source = parsed("a.py", 'größe = "😀é" + rest  # ñ\n').source
    assert source.bare == ['größe = "    + rest     ']
    assert source.comments == {0: "# ñ"}


@pytest.mark.parametrize("language", [one for one in LANGUAGES if one.has_grammar], ids=lambda one: one.name)
def test_each_grammar_loads_and_has_the_nodes_that_are_asked_of_it(language):
    with warnings.catch_warnings(action="error"):
        grammar = grammars.grammar.__wrapped__(language.name)
    kinds = f"{language.comments} {language.strings} {language.definitions}".split()
    assert [kind for kind in kinds if not grammar.id_for_node_kind(kind, True)] == []


def test_a_grammar_is_loaded_without_its_package(login):
    """The package imports `importlib.resources`, which takes longer than all the parsing."""
    imports = login.rdd("review", "assess", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "tree_sitter" in imports and "tree_sitter_python" not in imports
