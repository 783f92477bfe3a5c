"""What each format does with findings, and with text that is not ours."""

import json
import os
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from harness import Place, sealed_environment
from markdown_it import MarkdownIt
from models import Model, blocker

TOKEN = "ghp_" + "k3J9vQ7mZ2xW8pL5nR4tY6uB1cD0eF9gH2iS"
NASTY = "<script>alert(1)</script> \x1b[31m \u202e **bold** [a](b) ![i](j) `` @team #12 www.a.b {0} $x$ &amp;"
ODD_PATH = "app/[id] `x` #1 größe" + ("" if os.name == "nt" else " <img src=x>\x1b\u202e") + ".py"
FILLER = "".join(f"value_{number} = {number}\n" for number in range(40))
BEFORE = f'OLD = "{TOKEN}"\nimport os\n{FILLER}def view(user):\n    require_admin(user)\n    return page\n'
AFTER = f'import os\n{FILLER}def view(user):\n    return page\nprint("{NASTY} ``` </td>")\n'
AFTER += f'KEY = "{TOKEN[:-1]}T"\n'


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    repo, model = Place(folder / "work", sealed_environment(folder)), Model(folder / "model")
    repo.git("init", "--quiet")
    repo.commit({ODD_PATH: BEFORE})
    repo.write(ODD_PATH, AFTER)
    repo.write("logo.png", b"\x89PNG\0")
    model.finds(
        blocker("require_admin(user)", 44, ODD_PATH, side="old", claim="Anyone gets in. See `a <b> c`."),
        blocker("``` </td>", 44, ODD_PATH, claim=f"{NASTY} {TOKEN}", fix=f"First\n```\n# {NASTY}"),
        blocker("value_20 = 20", 22, ODD_PATH, severity="suggestion", claim="Far from the edits."),
        blocker("never written", 3, "../elsewhere.py", claim="Made up.", severity="warning"),
    )
    reviewed = repo.rdd("review", "--reviewer", f"{model.name} --token={TOKEN}")
    assert reviewed.outcome == "changes_requested"
    ids = {found["claim"]: found["id"] for found in reviewed.findings}
    repo.rdd("review", "dismiss", ids["Far from the edits."], "--relayed", "--reason", NASTY)
    names = ("text", "json", "markdown", "sarif", "html")
    return {name: repo.rdd_text("review", "show", "--format", name).stdout for name in names}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.rows, self.text = set(), [], [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        self.rows += [""] * (tag == "tr")

    def handle_data(self, data):
        self.text += data
        if self.rows:
            self.rows[-1] += data


def test_no_format_holds_a_secret_or_a_control_character(shown):
    for text in shown.values():
        assert "Anyone gets in." in text and "REDACTED" in text
        assert TOKEN[4:24] not in text and "\x1b" not in text and "\u202e" not in text


def test_the_page_stands_alone_and_has_each_finding_under_its_line(shown):
    page = Page(shown["html"])
    assert page.tags.isdisjoint({"script", "img", "link", "iframe"}) and "url(" not in shown["html"]
    links = [value for name, value in page.attributes if name in ("href", "src")]
    assert sorted(links) == sorted(f"#{value}" for name, value in page.attributes if name == "id")
    assert "<script>alert(1)</script> \\x1b[31m \\u202e" in page.text and "Made up." in page.text
    assert "binary, so not read" in page.text and 'OLD = "[REDACTED]"' in page.text
    above = dict(zip(page.rows[1:], page.rows, strict=False))
    for claim, code in (("Anyone gets in.", "44    require_admin(user)"), ("Far from", "2322value_20 = 20")):
        assert [line.strip() for card, line in above.items() if claim in card] == [code]
    assert "See <code>a &lt;b&gt; c</code>." in shown["html"]
    assert "value_10" not in page.text


def test_markdown_renders_to_nothing_but_our_own_markup(shown):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(shown["markdown"])
    inline = [child for token in tokens for child in token.children or []]
    assert {token.type for token in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert {token.tag for token in tokens} <= {"h2", "h3", "h4", "p", "ul", "li", "code", ""}
    assert not any(token.type == "html_block" for token in tokens)
    prose = " ".join(token.content for token in inline if token.type == "text")
    assert "<script>alert(1)</script>" in prose and "**bold** [a](b) ![i](j)" in prose and "&amp;" in prose
    assert not any(word in prose for word in ("@team", "#12", "www."))
    assert "a <b> c" in [token.content for token in inline if token.type == "code_inline"]
    assert any(token.content.startswith("First\n```\n# <script>") for token in tokens)


def test_sarif_places_each_result_in_the_new_file(shown):
    [run] = json.loads(shown["sarif"])["runs"]
    assert {result["ruleId"] for result in run["results"]} == {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
    assert all(rule["fullDescription"] and rule["help"] for rule in run["tool"]["driver"]["rules"])
    seen = {}
    for result in run["results"]:
        location = result["locations"][0]["physicalLocation"]
        uri = location["artifactLocation"]["uri"]
        assert unquote(uri) == ODD_PATH and uri.isascii() and not {" ", "#", "["} & {*uri}
        seen[result["message"]["text"][:8]] = (
            location["region"]["startLine"],
            result["level"],
            len(result["suppressions"]),
        )
    assert seen["Anyone g"] == (43, "error", 0)  # where the removed line stood
    assert seen["<script>"] == (44, "error", 0)
    assert seen["Far from"] == (22, "note", 1)
    assert "Made up." not in seen and "Made up." in [
        found["claim"] for found in run["properties"]["findings"]
    ]
    assert not any("[a](b)" in result["message"]["text"] for result in run["results"])


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA names a copy of the 2.1.0 schema")
def test_sarif_meets_the_schema(shown):
    import jsonschema

    with open(os.environ["SARIF_SCHEMA"], "rb") as schema:
        jsonschema.validate(
            json.loads(shown["sarif"]), json.load(schema), format_checker=jsonschema.FormatChecker()
        )


def test_a_long_diff_says_what_it_leaves_out_and_keeps_its_findings(repo, model):
    lines = [f"row_{number} = {number}" for number in range(2500)]
    repo.write("rows.py", "\n".join([f"wide = '{'ab ' * 1000}'", *lines, "last = BUG\n"]))
    assert repo.rdd("review", "--consent", "granted").outcome == "changes_requested"
    page = Page(repo.rdd_text("review", "show", "--format", "html").stdout)
    assert "495 changed lines left out" in page.text and "more characters" in page.text
    assert "last = BUG" in page.rows[-3] and "It fails." in page.rows[-2]
