"""What is chosen to stand beside a diff."""

import pytest

from rdd.context import shown, toolchain


def filler(count, prefix="other"):
    return "".join(
        f"def {prefix}_{n}(value):\n    step = value + {n}\n    return step\n\n\n" for n in range(count)
    )


def edit(repo, path, old, new):
    assert old in repo.read(path)
    repo.write(path, repo.read(path).replace(old, new))


ORDERS = f"""from shop.money import round_cents

FREE_SHIPPING_FROM = 50


def read_limit(settings):
    return settings["order_limit"]


{filler(120)}def order_total(order, settings):
    net = sum(order.lines)
    return net


{filler(120, "more")}def old_discount(order):
    return 0
"""


@pytest.fixture
def shop(repo):
    repo.commit(
        {
            "shop/orders.py": ORDERS,
            "shop/money.py": f"{filler(30)}def round_cents(amount):\n    return int(amount * 100) / 100\n",
            "shop/model.py": "class Order:\n    lines: list\n    gift_wrap: bool | None = None\n",
            "web/checkout.py": "def pay(order):\n    charge(order_total(order, {}))\n",
            "web/offers.py": "def offer(order):\n    return old_discount(order)\n",
            "admin/forms.py": 'def store(settings):\n    settings["order_limit"] = "none"\n',
            "tests/test_orders.py": "def test_total():\n    assert order_total(EMPTY, {}) == 0\n",
            "misc/weather.py": "def forecast():\n    return 'rain'\n",
        }
    )
    changed = (
        'if order.gift_wrap and net < FREE_SHIPPING_FROM:\n        net = min(net, settings["order_limit"])'
    )
    edit(repo, "shop/orders.py", "return net", f"{changed}\n    return round_cents(net)")
    edit(repo, "shop/orders.py", "def old_discount(order):\n    return 0\n", "")
    return repo


def test_each_kind_of_related_code_is_chosen_and_nothing_unrelated(shop, frozen):
    change = frozen(shop)
    rows = change.chosen_rows(5_000)
    assert {
        ("web/checkout.py", "charge(order_total(order, {}))"),
        ("web/offers.py", "return old_discount(order)"),
        ("shop/money.py", "return int(amount * 100) / 100"),
        ("shop/model.py", "gift_wrap: bool | None = None"),
        ("admin/forms.py", 'settings["order_limit"] = "none"'),
        ("shop/orders.py", "FREE_SHIPPING_FROM = 50"),
        ("shop/orders.py", 'return settings["order_limit"]'),
    } <= set(rows)
    why = {excerpt.path: excerpt.why for excerpt in change.choose(5_000).excerpts}
    assert not why.keys() & {"misc/weather.py", "tests/test_orders.py"}
    assert why["shop/money.py"] == "defines round_cents"


def test_no_line_of_the_diff_is_repeated_and_every_budget_holds(shop, frozen):
    change = frozen(shop)
    [file] = change.files
    in_diff = shown.shown_indexes(file, shown.WIDTHS[0])
    for budget in (0, 100, 700, 3_000, 50_000):
        chosen = change.choose(budget)
        assert len(chosen.text) <= budget
        assert 'FILE "' not in chosen.text
        for excerpt in chosen.excerpts:
            assert excerpt.path != file.path or not in_diff & excerpt.indexes
    assert len(chosen.text) < 2_000  # room alone brings in nothing


def test_a_common_word_brings_in_only_what_the_change_means_by_it(repo, frozen):
    def package(name):
        return f"package {name}\n\nfunc New() *T {{\n\treturn {name}()\n}}\n\nfunc (t *T) Close() {{\n}}\n"

    main = 'package main\n\nimport "shop/queue"\n\nfunc run(file *os.File) {\n\tstart()\n}\n'
    repo.commit(
        {f"{name}/{name}.go": package(name) for name in ("queue", "cache", "pool", "a", "b", "c", "d")}
        | {
            "main.go": main,
            "store/store.go": "package store\n\nfunc LoadOrder() {\n}\n",
            "store/mock_store.go": "package store\n\nfunc LoadOrder() {\n}\n",
            "CHANGELOG.md": "LoadOrder is new.\n",
            "web/page.js": "function show(text) {\n  return text;\n}\n",
            "far/numbers.js": "export function parseInt(text) {\n  return 0;\n}\n",
        }
    )
    edit(repo, "main.go", "start()", "queue.New()\n\tfile.Close()\n\tstore.LoadOrder()")
    edit(repo, "web/page.js", "return text", "return parseInt(text)")
    why = {excerpt.path: excerpt.why for excerpt in frozen(repo).choose().excerpts}
    assert why == {"queue/queue.go": "defines New", "store/store.go": "defines LoadOrder"}


def test_a_rare_name_goes_before_a_common_one_and_the_rest_is_listed(repo, frozen):
    users = {f"app/user_{n}.py": f"def use_{n}():\n    return write_log({n})\n" for n in range(80)}
    repo.commit(
        users
        | {
            "app/core.py": "def write_log(line):\n    return 1\n\n\ndef close_books():\n    return 1\n",
            "far/away/year.py": "def end_year():\n    close_books()\n",
        }
    )
    edit(repo, "app/core.py", "return 1", "return None")
    chosen = frozen(repo).choose(2_000)
    assert chosen.excerpts[0].path == "far/away/year.py"
    listed = len(chosen.excerpts) - 1
    assert chosen.left_out[0].startswith("more uses of write_log")
    assert chosen.left_out[0].endswith(f"and {80 - listed - 1} more")


def test_imports_of_what_went_away_are_shown(repo, frozen):
    repo.commit(
        {
            "lib/dates.py": "def parse_day(text): ...\ndef parse_year(text): ...\n",
            "lib/colours.py": "RED = 1\n",
            "lib/__init__.py": "from .dates import (\n    parse_day,\n)\n",
            "app/theme.py": "import lib.colours\n",
            "app/clock.py": "from lib.dates import parse_year\n",
        }
    )
    edit(repo, "lib/dates.py", "parse_day", "read_day")
    repo.git("mv", "lib/colours.py", "lib/palette.py")
    why = {excerpt.path: excerpt.why for excerpt in frozen(repo).choose().excerpts}
    assert why == {"lib/__init__.py": "uses parse_day", "app/theme.py": "uses colours"}


# The ending; a function NAME whose one statement is BODY; and what stands around a file's functions.
LANGUAGES = [
    ("py", "def NAME(a):\n    BODY\n", "{}"),
    ("js", "export const NAME = async (a) => {\n  BODY;\n};\n", "{}"),
    ("ts", "  private NAME<T>(\n    a: T,\n  ): number {\n    BODY;\n  }\n", "class K {{\n{}}}\n"),
    ("go", "func (k *K) NAME(a int) (int, error) {\n\tBODY\n}\n", "package k\n\n{}"),
    ("java", "  @Override\n  int NAME(int a)\n      throws E {\n    BODY;\n  }\n", "class K {{\n{}}}\n"),
    ("kt", "fun NAME(a: Int): Int {\n    BODY\n}\n", "{}"),
    ("c", "static int\nNAME(int a) /* why */\n{\n#ifdef X\nout:\n#endif\n  BODY;\n}\n", "{}"),
    ("cpp", "int K::NAME(int a) const {\n  BODY;\n}\n", "{}"),
    ("cs", "  public int NAME(int a)\n  {\n    BODY;\n  }\n", "class K\n{{\n{}}}\n"),
    ("rs", "pub(crate) fn NAME(a: u8) -> u8 {\n    BODY\n}\n", "{}"),
    ("rb", "  def NAME(a)\n    BODY\n  end\n", "class K\n{}end\n"),
    ("php", "function NAME($a)\n{\n    BODY;\n}\n", "<?php\n{}"),
    ("swift", "func NAME(a: Int) -> Int {\n    BODY\n}\n", "{}"),
    ("sh", "NAME() {\n  echo $(BODY)\n}\n", "{}"),
    ("scala", "def NAME(a: Int): Int = {\n  BODY\n}\n", "{}"),
    ("lua", "local function NAME(a)\n  BODY\nend\n", "{}"),
    ("ex", "  defp NAME(a) do\n    BODY\n  end\n", "defmodule K do\n{}end\n"),
    ("dart", "Future<int> NAME(int a) async {\n  BODY;\n}\n", "{}"),
    ("sol", "  function NAME(uint a) public {\n    BODY;\n  }\n", "contract K {{\n{}}}\n"),
    ("pl", "sub NAME {\n    BODY;\n}\n", "{}"),
    ("zig", "pub fn NAME(a: u8) u8 {\n    BODY;\n}\n", "{}"),
    ("unheard", "proc NAME(a) =\n  BODY\n", "{}"),
]


def test_callers_and_definitions_in_every_language(repo, frozen):
    def source(language, name, body):
        _, function, frame = language
        return frame.format(function.replace("NAME", name).replace("BODY", body))

    for language in LANGUAGES:
        ending = language[0]
        repo.write(f"{ending}/changed.{ending}", source(language, f"changed_{ending}", "before(1)"))
        repo.write(f"{ending}/caller.{ending}", source(language, "top", f"changed_{ending}(2)"))
        repo.write(f"{ending}/helper.{ending}", source(language, f"helper_{ending}", "deep(3)"))
    repo.commit()
    for ending, *_ in LANGUAGES:
        edit(repo, f"{ending}/changed.{ending}", "before(", f"helper_{ending}(")
    excerpts = {excerpt.path: excerpt for excerpt in frozen(repo).choose(60_000).excerpts}
    for ending, *_ in LANGUAGES:
        caller, helper = excerpts[f"{ending}/caller.{ending}"], excerpts[f"{ending}/helper.{ending}"]
        assert (caller.why, helper.why) == (f"uses changed_{ending}", f"defines helper_{ending}")
        assert "deep(3)" in helper.text


def test_a_changed_function_is_whole_and_a_huge_one_is_bounded(repo, frozen):
    def steps(count):
        return "".join(f"    step({n})\n" for n in range(count))

    repo.commit(
        {
            "long.py": f"import os\n\n\n{filler(100)}def long(first):\n{steps(200)}\n\n{filler(100, 'more')}",
            "huge.py": f"def huge(first):\n{steps(3000)}",
            "route.js": f"{'note();' * 2}\n" * 400 + f"app.get('/', (request) => {{\n{steps(200)}}});\n",
        }
    )
    for path, number in (("long.py", 100), ("huge.py", 1500), ("route.js", 100)):
        edit(repo, path, f"step({number})", "leap()")
    change = frozen(repo)
    long, huge = change.shown("long.py"), change.shown("huge.py")
    assert {"def long(first):", "    step(0)", "    step(199)"} <= set(long)
    assert len(long) < 220 and "import os" not in long
    assert {"def huge(first):", "    step(1450)", "    leap()"} <= set(huge)
    assert len(huge) < 200
    assert {"app.get('/', (request) => {", "    step(199)"} <= set(change.shown("route.js"))


def test_the_toolchain_is_that_of_the_changed_files(repo, frozen):
    repo.commit({"api/go.mod": "module api\n\ngo 1.21\n", "pyproject.toml": 'requires-python = ">=3.9"\n'})
    tree = frozen(repo).tree
    assert toolchain.declared_versions(["api/cmd/main.go"], tree) == "api/go.mod: go 1.21"
    assert toolchain.declared_versions(["tool.py"], tree) == 'pyproject.toml: requires-python = ">=3.9"'
