"""For each rule, changes that it must fire on: a path, the text before (None for a new file), and after."""


def edit(path, text, old, new):
    assert text.count(old) == 1
    return path, text, text.replace(old, new)


def added(path, text):
    return path, None, text + "\n"


def in_function(old, new, path="app.py"):
    return path, *(f"def step(item):\n    {body}\n    return item\n" for body in (old, new))


MANIFEST = '{\n  "scripts": {\n    "test": "jest"\n  }\n}\n'
WORKFLOW = ".github/workflows/build.yml"
STEPS = f"""jobs:
  test:
    runs-on: ubuntu-22.04
    strategy:
      matrix:
        node:
          - 18
    steps:
      - uses: actions/checkout@v3
      - uses: actions/cache@{"a1" * 20} # v3.0.1
        with:
          python-version: "3.11"
      - run: npm install -g npm@9.1.0
      - run: ssh deploy@10.0.0.1
"""
FORK = "shapes @ git+https://example.com/team1/shapes@v1.2\n"
GUARD = "if item.hidden:\n        raise Gone()\n    "
NEW_LINES = "\n    ".join(f"item.draw({number})" for number in range(5))
A_TEST = "def test_area():\n    assert area(2) == 4\n    assert area(3) == 9\n"

# These make a file high risk alone.
STRONG = {
    "verification-off": [
        edit("client.py", "get(place, verify=True)\n", "True", "False"),
        edit("client.py", "get(\n    place,\n    verify=True,\n)\n", "True", "False"),
        added("client.go", "package p\n\nvar c = Config{InsecureSkipVerify: true}"),
        added("client.js", "connect({ rejectUnauthorized: false });"),
    ],
    "deserialization": [
        added("cache.py", "item = pickle.loads(data)"),
        added("cache.py", "item = yaml.load(data)"),
        added("cache.php", "<?php\n$item = unserialize($data);"),
    ],
    "process": [
        added("job.py", "subprocess.run(words)"),
        added("job.go", "package p\n\nvar c = exec.Command(name)"),
        added("job.rb", "said = `ls #{name}`"),
        added("job.rs", "fn go() { Command::new(name); }"),
    ],
    "command-from-strings": [added("job.py", 'command = f"ls {name}"')],
    "code-execution": [added("calc.js", "const n = eval(text);"), added("get.sh", "curl $PLACE | sh")],
    "raw-html": [added("page.js", "node.innerHTML = text;"), added("page.html", "<p>{{ text | safe }}</p>")],
    "security-option": [
        edit("jar.js", "keep({ httpOnly: true });\n", "true", "false"),
        edit("settings.py", "DEBUG = False\n", "False", "True"),
        edit("role.json", '{"Action": "s3:GetObject"}\n', "s3:GetObject", "*"),
        edit("query.js", "parse(text, {\n  depth: 5,\n});\n", "5,", "5,\n  allowPrototypes: true,"),
        added("model.py", "rows = load(place, allow_pickle=True)"),
        edit("disk.yaml", "storage_encrypted: true\n", "true", "false"),
        edit("pod.yaml", "privileged: false\n", "false", "true"),
    ],
    "constant-time-removed": [
        in_function("same = hmac.compare_digest(a, b)", "same = a == b"),
        edit("same.js", "const same = timingSafeEqual(a, b);\n", "timingSafeEqual(a, b)", "a === b"),
    ],
    "weak-crypto": [added("sum.py", "total = hashlib.md5(data)")],
    "destructive-sql": [
        added("migrations/0002.sql", "ALTER TABLE people DROP COLUMN age;"),
        added("db/AUDIT.sql", "DROP TABLE people;"),
        added("db/migrate/2_age.rb", "remove_column :people, :age"),
        added("tidy.py", 'cursor.execute("DELETE FROM people")'),
        added("tidy.sql", 'DELETE FROM "people";'),
    ],
    "mass-delete": [added("tidy.py", "shutil.rmtree(folder)"), added("tidy.sh", 'rm -rf "$FOLDER"')],
    "unsafe-memory": [added("copy.c", "void put(char *a, char *b) { strcpy(a, b); }")],
    "sql-from-strings": [added("find.py", 'run(f"SELECT name FROM people WHERE age = {age}")')],
    "install-script": [edit("package.json", MANIFEST, '"test"', '"postinstall": "node x.js",\n    "test"')],
    "dependency-source": [
        added("requirements.txt", "shapes @ git+https://example.com/shapes"),
        edit("requirements.txt", "--trusted-host 10.0.0.1\n", "0.1", "0.2"),
        edit("requirements.txt", FORK, "team1", "team2"),
    ],
    "sanitizer-removed": [in_function("item.show(html.escape(name))", "item.show(name)")],
    "guard-loosened": [
        in_function("if a or b:\n        raise Gone()", "if b:\n        raise Gone()"),
        in_function("if a >= b:\n        raise Gone()", "if a > b:\n        raise Gone()"),
    ],
    "access-check-removed": [
        in_function("if not user.can_edit(item):\n        return None\n    item.show()", "item.show()"),
        in_function("if user.role == 'admin':\n        item.show()", "if True:\n        item.show()"),
    ],
    "owner-filter-removed": [in_function("rows.filter(owner=user, id=item)", "rows.filter(id=item)")],
    "limiter-removed": [edit("app.js", "use(rateLimit(5));\ngo();\n", "use(rateLimit(5));\n", "")],
    "limit-check-removed": [
        in_function("if len(item) > MAX:\n        return None\n    item.show()", "item.show()")
    ],
    "validator-removed": [in_function("validate(item)\n    item.show()", "item.show()")],
    "identity-removed": [
        edit("routes.js", "get('/', requireAuth, show);\n", "requireAuth, ", ""),
        edit("settings.py", "STEPS = [\n    'a.CsrfMiddleware',\n]\n", "    'a.CsrfMiddleware',\n", ""),
    ],
    "money-moved": [
        in_function("item.show()", "item.balance -= cost"),
        added("a.js", "stripe.charges.create(order);"),
    ],
    "secret-logged": [in_function("log.info('in')", "log.info('in %s', item.password)")],
    "input-as-address": [added("app.py", "page = open(request.args['page'])")],
    "guard-removed": [
        in_function("if item.hidden:\n        raise Gone()\n    item.show()", "item.show()"),
        in_function(GUARD + "item.show()", "item.draw()"),
        in_function("if a > b:\n        raise Gone()\n    item.show()", "item.show()\n    " + NEW_LINES),
        in_function(
            "if item.banned:\n        raise Gone()\n    item.show()", "item.show()\n    " + NEW_LINES
        ),
    ],
    "permission-removed": [
        in_function("require_admin()\n    item.show()", "item.show()", "views.py"),
        in_function("require_admin()\n    item.show()", NEW_LINES, "views.py"),
        in_function("if not has_permission(item):\n        raise Gone()\n    item.show()", NEW_LINES),
        edit("posts.rb", "def show\n  authorize @post\n  draw\nend\n", "  authorize @post\n", ""),
    ],
    "identity-around": [
        edit("auth/login.py", "tries = 3\n", "3", "4"),
        edit("app.ts", "const logIn: Step = async () => {\n  go(3);\n};\n", "3", "4"),
        edit("app.js", "exports.logIn = function () {\n  go(3);\n};\n", "3", "4"),
    ],
    "secret-changed": [in_function("item.show()", "item.apiKey = read()")],
    "crypto-changed": [
        in_function("item.show()", "item = encrypt(item)"),
        in_function("a = bcrypt.salt(12)", "a = bcrypt.salt(4)"),
    ],
    "money-changed": [in_function("item.show()", "issue_refund(item)")],
    "secret-added": [added("README.md", "Use " + "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")],
    "agent-settings": [added(".mcp.json", "{}")],
    "ci": [
        added(".github/workflows/build.yml", "on: push"),
        added(".gitlab-ci.yml", "stages: [one]"),
        edit(WORKFLOW, STEPS, "actions/checkout@v3", "other/checkout@v4"),
        edit(WORKFLOW, STEPS, "checkout@v3", "checkout@main"),
        edit(WORKFLOW, STEPS, "a1" * 20, "v4"),
        edit(WORKFLOW, STEPS, "10.0.0.1", "10.0.0.2"),
        edit(WORKFLOW, STEPS, "checkout@v3", "checkout@v4\n      - run: make"),
        edit(".github/workflows/triage.md", "Label it.\n", "Label", "Close"),
    ],
    "supply-chain": [added(".npmrc", "fund=false")],
    "key-file": [added(".env", "COLOUR=red")],
    "container": [
        added("Dockerfile", "FROM scratch"),
        edit("Dockerfile", "FROM a.example:5000/node:18\n", "5000", "5001"),
    ],
    "infrastructure": [
        added("main.tf", 'variable "zone" {}'),
        edit("main.tf", 'min_tls_version = "1.2"\n', "1.2", "1.0"),
    ],
    "binary-program": [added("tool.exe", "MZ\0")],
    "policy": [added(".rdd/policy.toml", "format = 1")],
}

# These add up, or pick the lens.
WEAK = {
    "request-input": [in_function("item.show()", 'item.show(request.args["page"])')],
    "error-swallowed": [in_function("item.show()", "try:\n        item.show()\n    except:\n        pass")],
    "guard-changed": [in_function("if item.a:\n        raise Gone()", "if item.b:\n        raise Gone()")],
    "guard-rewritten": [
        in_function(GUARD + "item.show()", "item.sort()\n    item.draw()"),
        in_function(GUARD + "item.show()", "item.show()\n    " + NEW_LINES),
        in_function(
            "row = item.first()\n    if not row:\n        raise Gone()\n    item.show()", "item.show()"
        ),
    ],
    "check-unwrapped": [in_function("if item is not None:\n        item.show()", "item.show()")],
    "scrub-removed": [in_function("item.pop('cookie')", "item.show()")],
    "exit-removed": [in_function("if item.done:\n        return\n    item.show()", "item.show()")],
    "bound-removed": [in_function("if item.a > 3:\n        item.show()", "item.show()")],
    "bound-changed": [
        in_function("if item.a > 3:\n        item.show()", "if item.a > 4:\n        item.show()")
    ],
    "condition-narrowed": [in_function("if a and b:\n        item.show()", "if a:\n        item.show()")],
    "code-replaced": [in_function("item.show()", "item.hide()")],
    "pattern-changed": [in_function("item = re.sub('a+', '', item)", "item = re.sub('a*', '', item)")],
    "check-call-removed": [in_function("ensure_ready(item)\n    item.show()", "item.show()")],
    "special-text-removed": [in_function("item = item.replace('..', '')", "item.show()")],
    "type-check-removed": [in_function("plain = isinstance(item, str)", "plain = True")],
    "prototype-check-removed": [edit("merge.js", "const skip = ['__proto__'];\n", "'__proto__'", "")],
    "integer-narrowed": [edit("count.c", "size_t total;\n", "size_t", "int")],
    "throw-removed": [in_function("raise Gone()", "item.show()")],
    "defence-removed": [in_function("# An attacker picks this.\n    item.trim()", "item.show()")],
    "defence-nearby": [
        in_function("# An attacker picks this.\n    a()", "# An attacker picks this.\n    b()")
    ],
    "precaution-removed": [in_function("# Prevent a second copy.\n    item.trim()", "item.show()")],
    "limit-removed": [in_function("item.read(MAX_ROWS)", "item.read()")],
    "sensitive-import": [edit("app.py", "import oauthlib\n\na = 1\n", "a = 1", "a = 1\nb = 2")],
    "scanner-silenced": [edit("app.py", "item.show()\n", "()", "()  # nosec")],
    "directive": [
        edit("app.go", "package p\n", "package", "//go:build linux\n\npackage"),
        edit("run.sh", "#!/bin/sh\necho hi\n", "/sh", "/bash"),
    ],
    "unparsed": [edit("app.js", "show(1); // one\n", "(1); // one", "(1; // two")],
    "name-changed": [in_function("a = 1\n    item.show(a)", "width = 1\n    item.show(width)")],
    "assertion-removed": [edit("tests/test_area.py", A_TEST, "    assert area(3) == 9\n", "")],
    "test-skipped": [edit("tests/test_area.py", A_TEST, "def ", "@pytest.mark.skip\ndef ")],
    "test-focused": [edit("area.test.js", "it('is', go);\n", "it(", "it.only(")],
    "agent-instructions": [added("AGENTS.md", "Be brief."), added(".claude/skills/a/SKILL.md", "Be brief.")],
    "live-markup": [added("docs/a.mdx", "import A from './a'"), added("logo.svg", "<script>go()</script>")],
    "dependencies": [added("requirements.txt", "shapes==2"), added("CMakeLists.txt", "project(a)")],
    "version-moved": [
        edit(WORKFLOW, STEPS, "checkout@v3", "checkout@v4.1.0"),
        edit(WORKFLOW, STEPS, "a1" * 20 + " # v3.0.1", "b2" * 20 + " # v4.0.0"),
        edit(WORKFLOW, STEPS, "- 18", "- 18\n          - 20"),
        edit(WORKFLOW, STEPS, "22.04", "24.04"),
        edit(WORKFLOW, STEPS, "3.11", "3.12"),
        edit(WORKFLOW, STEPS, "9.1.0", "10"),
        edit("Dockerfile", "FROM node:18-slim AS build\n", "18", "20.1"),
        edit("compose.yml", "db:\n  image: postgres:15\n", "15", "16"),
        edit("main.tf", 'module "a" {\n  version = "~> 1.2"\n}\n', "1.2", "2.0"),
        edit("requirements.txt", FORK, "v1.2", "v1.3"),
        edit("package.json", '{"dependencies": {"bcrypt": "^5.0.0"}}\n', "5.0.0", "6.0.0"),
    ],
    "lock-file": [added("poetry.lock", "a = 1")],
    "deployment": [added("k8s/app.yaml", "replicas: 2")],
    "code": [added("plugin/kubernetes/watch.go", "package p\n\nvar a = 1")],
    "migration": [added("migrations/0002.sql", "ALTER TABLE people ADD age int;")],
    "presentation": [added("site.css", "p { color: red }")],
    "test": [added("tests/test_area.py", A_TEST)],
}

# Each looks like something that a rule is about, and is not.
ORDINARY = [
    added("find.go", 'package p\n\nvar rows = db.Exec("UPDATE a SET b = 1 WHERE c = ?", id)'),
    added("find.go", "package p\n\nvar rows = db.Exec(query, id)"),
    added("find.py", 'cursor.execute("SELECT a FROM b WHERE c = %s", params)'),
    added("find.py", "cursor.execute(sql, params)"),
    added("find.py", """run('DELETE FROM "people" WHERE id = ?', params)"""),
    added("find.sql", 'DELETE FROM shop."people" WHERE id = 1;'),
    added("find.js", "const found = pattern.exec(text);"),
    added("author.py", "author = book.author"),
    added("tokenizer.py", "def tokenize(text):\n    return text.split()"),
    added("update_chart.ts", "export const updateChart = (chart: Chart) => chart.draw();"),
    added("help.py", 'HINT = "never call eval(text) or os.system(text)"'),
    in_function("return load(item, auth, 1)", "return load(item, auth, 2)"),
    in_function("item.show()", "item.balance += 1"),
    in_function("if can_fit(item):\n        item.show()", "item.show()"),
    in_function("if a:\n        raise Gone()", "if a or b:\n        raise Gone()"),
    edit("examples/auth/index.js", "var path = require('path');\ngo();\n", "'path'", "'node:path'"),
    edit("auth/login.py", "log.info('in')\n", "'in'", "'signed in'"),
    edit("request.js", "function f() {\n  return this.connection.encrypted;\n}\n", "connection", "socket"),
    edit("request.js", "if (this.connection.encrypted) go();\n", "connection", "socket"),
    in_function("item.show()", "item.show_password_hint_in_menu()"),
    in_function("item.show()", "raise AuthenticationError()"),
    in_function("subprocess.run(['ls'])", "subprocess.run(['ls', '-l'])"),
    in_function("item.show('Open a browser to authenticate again')", "item.show('Open a browser')"),
    in_function("item.show(safe_close(stream), timeout, retries)", "item.show()"),
    added("net.py", "model.eval()"),
    added("cache.py", "item = yaml.load(data, Loader=yaml.SafeLoader)"),
    added("unknown.xyz", "anything"),
    edit("app.py", "if a:\n    b()\n    c()\n", "    c()", "c()"),
    edit("app.py", 'text = """\n# one\n"""\n', "one", "two"),
    edit("app.py", 'text = "a b"\n', "a b", "a  b"),
    edit("app.js", "function f() {\n  return a;\n}\n", "return a", "return\n  a"),
    edit("app.yaml", "a:\n  b: 1\n  c: 2\n", "  c", "c"),
    edit("Makefile", "all:\n\techo a\n", "\techo", "  echo"),
]


def line_ends(path, text):
    return path, text, text.replace("\n", "\r\n")


_TWO_METHODS = "<?php\nclass A {\n  /** @PublicPage */\n  function a() {}\n  function b() {}\n}\n"

# Each looks like a comment, layout, prose or a picture, and changes what runs.
NOT_INERT = [
    edit("a.cs", 'class A {\n#if B\n#else\n  string c = "d e";\n#endif\n}\n', "d e", "de"),
    edit("a.php", "<pre>\n// one\n</pre>\n<?php echo 1;\n", "one", "two"),
    edit("tool.py", '# /// script\n# dependencies = [\n#   "one",\n# ]\n# ///\ngo()\n', "one", "two"),
    edit("Page.php", _TWO_METHODS, "PublicPage", "NoAdminRequired"),
    (
        "Page.php",
        _TWO_METHODS,
        "<?php\nclass A {\n  function a() {}\n  /** @PublicPage */\n  function b() {}\n}\n",
    ),
    edit("Page.php", '<?php\n/**\n * @Route(\n *   "/one"\n * )\n */\nfunction a() {}\n', "one", "two"),
    edit("c.go", "package p\n\n// int one(void);\n" + "// x\n" * 40 + 'import "C"\n', "one", "two"),
    edit("Run.java", "//DEPS a:one:1\nclass Run {}\n", "one", "two"),
    edit("job.sh", "#SBATCH --nodes=1\ngo\n", "1", "9"),
    edit("find.sql", "-- name: Find :one\nSELECT 1;\n", "one", "many"),
    edit("app.js", "//= require one\ngo();\n", "one", "two"),
    edit("sum.py", 'def a():\n    """\n    >>> a()\n    1\n    """\n', "1", "2"),
    edit("main.py", '"""Usage: one"""\ndocopt(__doc__)\n', "one", "two"),
    edit("page.html", "<p>a</p>\n", "</p>", "</p>\n<!-- {{ config }} -->"),
    edit("package.json", '{\n "name": "a"\n}\n', "{", "{\n // the name"),
    edit("say.pl", 'print "a\n# one\n";\n', "one", "two"),
    line_ends("run.sh", "echo hi\n"),
    line_ends("run.py", "#!/usr/bin/python\ngo()\n"),
    edit("run.py", "#!/usr/bin/python\ngo()\n", "#!", "\ufeff#!"),
    edit("a.svg", "<svg>\n<script>\none();\n</script>\n</svg>\n", "one", "two"),
    edit("a.svg", '<svg>\n<set a="b"/>\n</svg>\n', 'a="b"', 'onbegin="go()"'),
    edit("page.md", "<script setup>\nshow(`one`)\n</script>\n", "one", "two"),
    ("page.md", "```\n<script>go()</script>\n```\n", "<script>go()</script>\n"),
    edit("page.md", "{{ one() }}\n", "one", "two"),
    edit("page.md", "```{python}\none()\n```\n", "one", "two"),
    edit("page.md", "---\npermissions: read\n---\nWords.\n", "read", "write"),
    edit("page.mdx", "{\none()\n}\n", "one", "two"),
    edit("page.rst", ".. raw:: html\n\n   one\n", "one", "two"),
    edit("deps/prod.txt", "one\n", "one", "two"),
    edit("docs/deps.txt", "one==1\n", "1", "1\ntwo"),
    edit("src/allowed_hosts.txt", "one\n", "one", "*"),
    edit("templates/mail.md", "One.\n", "One", "Two"),
    edit("bin/todo", "one\n", "one", "two"),
]

INERT = [
    edit("page.md", "<script>go()</script>\n\nOne.\n", "One", "Two"),
    edit("docs/guide.txt", "One.\n", "One", "Two"),
    edit("LICENSE.txt", "2025\n", "5", "6"),
    edit("a.svg", '<svg><path d="M1"/></svg>\n', "1", "2"),
    edit("A.java", "/**\n * One.\n * @param a the one\n */\nclass A {}\n", "the one", "the other"),
    edit("run.sh", "#!/bin/sh\n# one\ngo\n", "one", "TODO: two"),
    line_ends("app.py", "go()\n"),
    added("SECURITY.md", "Report a vulnerability in the login by mail."),
    added("docs/authentication.md", "Run `eval(text)`.\n\n```html\n<script>go()</script>\n```"),
    added("docs/a.mdx", "# Title"),
    added("logo.png", "PNG\0"),
    edit("auth/login.py", "# one\ncheck(password)\n", "one", "two"),
    edit("auth/login.py", 'def login():\n    """One."""\n    check(password)\n', "One", "Two"),
    edit("auth/login.py", "check(name, 'a')\n", "(name, 'a')", '(\n    name,\n    "a",\n)'),
    edit("auth/login.sql", "-- one\nSELECT 1;\n", "one", "two"),
]

# A function with a comment and a guard, cut as (the start, the guard, the end).
_BRACES = "  if (a.hidden) {{\n    {};\n  }}\n".format
LANGUAGES = {
    "py": ("def show(a):\n  # one\n", "  if a.hidden:\n    raise Gone()\n", "  draw(a)\n"),
    "js": ("function show(a) {\n  // one\n", _BRACES("throw new Gone()"), "  draw(a);\n}\n"),
    "ts": ("function show(a: A): void {\n  // one\n", _BRACES("throw new Gone()"), "  draw(a);\n}\n"),
    "go": (
        "package p\nfunc show(a A) error {\n  // one\n",
        "  if a.hidden {\n    return errGone\n  }\n",
        "  return draw(a)\n}\n",
    ),
    "java": ("class B {\n void show(A a) {\n  // one\n", _BRACES("throw new Gone()"), "  draw(a);\n }\n}\n"),
    "kt": ("fun show(a: A) {\n  // one\n", _BRACES("throw Gone()"), "  draw(a)\n}\n"),
    "c": ("int show(struct A a) {\n  /* one */\n", _BRACES("return -1"), "  return draw(a);\n}\n"),
    "cpp": ("void B::show(A& a) {\n  // one\n", _BRACES("throw Gone()"), "  draw(a);\n}\n"),
    "cs": ("class B {\n void Show(A a) {\n  // one\n", _BRACES("throw new Gone()"), "  Draw(a);\n }\n}\n"),
    "rs": (
        "fn show(a: A) -> R {\n  // one\n",
        "  if a.hidden {\n    return Err(Gone);\n  }\n",
        "  draw(a)\n}\n",
    ),
    "rb": ("def show(a)\n  # one\n", "  raise Gone if a.hidden\n", "  draw(a)\nend\n"),
    "php": (
        "<?php\nfunction show($a) {\n  // one\n",
        "  if ($a->hidden) {\n    throw new Gone();\n  }\n",
        "  draw($a);\n}\n",
    ),
    "swift": (
        "func show(a: A) throws {\n  // one\n",
        "  guard a.shown else {\n    throw Gone()\n  }\n",
        "  draw(a)\n}\n",
    ),
    "sh": ("show() {\n  # one\n", '  if [ -z "$1" ]; then\n    exit 1\n  fi\n', '  draw "$1"\n}\n'),
}
