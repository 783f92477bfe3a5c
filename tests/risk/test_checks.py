"""The built-in reviewer."""

from risk.examples import A_TEST, INERT, ORDINARY, added, edit, in_function

KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7xq3Zt8Lp0Wv2"
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", KEY_LINE, "-----END " + "PRIVATE KEY-----"])
CONFLICT = "\n".join(["<" * 7 + " ours", "a = 1", "=" * 7, "a = 2", ">" * 7 + " theirs"])
WORKFLOW = ".github/workflows/greet.yml"
STEPS = "on: issues\njobs:\n  greet:\n    steps:\n"
TITLE = "${{ github.event.issue.title }}"
C_WITH_MACROS = "#include <a.h>\nAPI(a) int EXPORT b(void) C D { return 1; }\n"

FOUND = {
    ("secret", "blocker"): [added("README.md", KEY)],
    ("secret", "warning"): [added("tests/key.txt", KEY), added("db.py", 'password = "x9Kq2mVt7Lp4"')],
    ("conflict-marker", "blocker"): [added("a.py", CONFLICT), added("README.md", CONFLICT)],
    ("syntax", "blocker"): [
        edit("a.py", "show(1)\n", ")", ""),
        edit("a.py", "a = 1\nb = 2\n", "b", "  b"),
        edit("a.py", "if a:\n    b = 2\n", "b = 2", "# none"),
        edit("a.py", 'def a():\n    "Why."\n', '"Why."', "# Why."),
        edit("a.json", '{"a": 1}\n', "1", "1,"),
        edit("a.toml", "a = 1\n", "1", "one"),
        edit("a.toml", "a = {\n  b = 1,\n}\nc = 2\n", "2", "= 2"),
        edit("a.json", '{"a": 1}\n', "}", "}}"),
        edit("a.py", "def a():\n    pass\n", ":", ""),
        edit("a.c", C_WITH_MACROS, "}", ""),
        edit("a.jsx", "function A() {\n  return <p>a</p>;\n}\n", "}", ""),
        edit("a.go", "package p\n\nfunc a() {\n}\n", "}", ""),
    ],
    ("verification-off", "blocker"): [added("a.py", "get(place, verify=False)")],
    ("verification-off", "warning"): [added("a.py", "if asked:\n    get(place, verify=False)")],
    ("shell-from-strings", "blocker"): [added("a.py", 'name = request.args["a"]\nos.system(f"ls {name}")')],
    ("shell-from-strings", "warning"): [
        added("a.py", 'os.system("ls " + name)'),
        added("a.js", "execSync(`ls ${name}`);"),
    ],
    ("sql-from-strings", "blocker"): [added("a.py", "run(f\"SELECT a FROM b WHERE c = '{name}'\")")],
    ("sql-from-strings", "warning"): [added("a.js", "run(`SELECT a FROM b WHERE c = ${id}`);")],
    ("deserialization", "blocker"): [
        added("a.py", "pickle.loads(request.data)"),
        added("a.rb", "Marshal.load(params[key])"),
    ],
    ("deserialization", "warning"): [added("a.py", "pickle.loads(cached)")],
    ("bidirectional-text", "blocker"): [added("a.js", "const role = 'user\u202e';")],
    ("workflow-injection", "blocker"): [
        added(WORKFLOW, f"{STEPS}      - run: echo {TITLE}"),
        added(WORKFLOW, f"{STEPS}      - run: |\n          ls\n          echo {TITLE}"),
    ],
    ("test-focused", "blocker"): [edit("a.test.js", "it('is', go);\n", "it(", "it.only(")],
    ("test-skipped", "warning"): [edit("tests/test_a.py", A_TEST, "def ", "@pytest.mark.skip\ndef ")],
}
QUIET = [
    edit("a.py", "get(place, verify=False)\nshow(1)\n", "1", "2"),
    edit("a.py", "show(1\nshow(2)\n", "2", "3"),
    added("a.py", "# get(place, verify=False)"),
    added("a.py", 'os.system("ls " + shlex.quote(name))'),
    added("a.py", 'password = os.environ["PASSWORD"]'),
    added("tests/test_a.py", "get(place, verify=False)"),
    added("tsconfig.json", '{\n  // why\n  "a": 1,\n}'),
    added("README.md", f"Title\n=======\n\n```\n{CONFLICT}\n```"),
    added("README.md", "Set it to AKIA" + "IOSFODNN7EXAMPLE."),
    added("README.md", "\u202bשלום\u202c"),
    added(WORKFLOW, f'{STEPS}      - run: echo "$TITLE"\n        env:\n          TITLE: {TITLE}'),
    in_function("item.show()", "item.hide()"),
    *INERT,
    *(row for row in ORDINARY if row[0] not in ("tokenizer.py", "update_chart.ts")),
]


def test_each_check_fires_as_gravely_as_it_is_certain_and_on_nothing_else(assess_all):
    expected = {row: [verdict] for verdict, rows in FOUND.items() for row in rows} | {
        row: [] for row in QUIET
    }
    found = assess_all(list(expected))
    assert {row: [(one["rule"], one["severity"]) for one in found[row][1]] for row in found} == expected


def test_valid_code_that_a_parser_here_cannot_read_is_never_blocked(assess_all):
    toml = ["a = { b = 1, }", 'a = "\\e\\x41"', "a = 07:32", "a = {\n  b = 1\n}"]
    python = ["class A[T = int]: pass", "def a[\n    T: (int, str) = int,\n](): pass", "lazy import json"]
    python += ["a = {**b for b in c}", "match a:\n    case +1: pass", 'a = t"{b}"']
    macros = ['#define A "1)"', "#define A do {", "#define A \\\n  '{'", "#if 0\nvoid a() {\n#endif"]
    rows = [added("a.toml", text) for text in toml] + [added("a.py", text) for text in python]
    rows += [("a.c", C_WITH_MACROS, f"{C_WITH_MACROS}{text}\n") for text in macros]
    rows += [added("a.jsx", "const a = <p>1) R&D</p>;"), added("a.json", "[1]\n[2]")]
    found = assess_all(rows)
    assert [row for row in rows if any(one["severity"] == "blocker" for one in found[row][1])] == []


def test_a_key_in_the_readme_blocks_unseen_until_it_is_taken_out(repo, model):
    repo.write("README.md", f"# Project\n\n{KEY}\n")
    blocked = repo.rdd("review")
    assert (blocked.outcome, blocked.exit_code) == ("changes_requested", 1)
    assert KEY_LINE not in blocked.text + repo.rdd_text("review").text + str(model.calls)
    repo.write("README.md", "# Project\n\nSet the key in the environment.\n")
    assert repo.follow(blocked).exit_code == 0


def test_a_new_function_is_a_suggestion_until_something_in_the_repository_refers_to_it(repo):
    repo.commit({"main.py": "from shapes import area\n"})
    repo.write("shapes.py", "def area():\n    return 1\n\n\ndef volume():\n    return 2\n")
    reviewed = repo.rdd("review")
    assert reviewed.outcome == "checked"
    assert [(one["rule"], one["severity"], one["line"]) for one in reviewed.findings] == [
        ("unused-function", "suggestion", 5)
    ]
