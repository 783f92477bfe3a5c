"""Files as they really are: wide encodings, stray bytes and notebooks."""

import json

from models import ORDINARY

TOKEN = "ghp_" + "a8Kd93LmQz7Xw2Rt5Vb1Nc6Hy4Jf0Gs8PeUi"  # made up
PLOT = {"output_type": "display_data", "data": {"image/png": "PLOT" * 600_000}, "metadata": {}}


def notebook(source, *outputs, count=1):
    code = {"cell_type": "code", "execution_count": count, "metadata": {}, "outputs": list(outputs)}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Sales"]},
        code | {"source": source.splitlines(keepends=True)},
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"name": "python3"}}}, indent=1)


def sections(model):
    """Each file's part of the first prompt, by its path."""
    return {part.split('"')[0]: part for part in model.prompts()[0].split('FILE "')[1:]}


def test_a_reviewer_reads_each_form_and_is_told_which_it_is(repo, model):
    repo.commit({".gitattributes": "*.jis working-tree-encoding=SHIFT-JIS\n"})
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        repo.write(f"{encoding}.ps1", "\ufeffWrite-Host größe\r\n".encode(encoding))
    repo.write("stray.js", b"// a note \0\nstart(server)\n")
    repo.write("latin.js", b"greet('caf\xe9')\n")
    repo.write("posing.sh", b"\xff\xfe\necho narrow \n")
    repo.write("menu.jis", "show('寿司')\n".encode("shift-jis"))
    repo.write("table.bin", bytes(range(128)))
    result = repo.rdd("review")
    shown = sections(model)
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        assert "1 +|Write-Host größe\n" in shown[f"{encoding}.ps1"]
        assert encoding[:6].upper() in shown[f"{encoding}.ps1"]
    assert "a note ␀\n" in shown["stray.js"] and "2 +|start(server)" in shown["stray.js"]
    assert "caf\\xe9" in shown["latin.js"] and "escaped" in shown["latin.js"]
    assert "echo narrow" in shown["posing.sh"]
    assert "寿司" in shown["menu.jis"] and "escaped" not in shown["menu.jis"]
    assert result.unread == {"table.bin": "binary"}


def test_one_line_of_a_notebook_is_read_and_its_plot_is_not_sent(repo, model):
    repo.commit({"sales.ipynb": notebook("rate = 1\nplot(rate)\n", PLOT)})
    changed = repo.write("sales.ipynb", notebook("rate = 2\nplot(rate)\n==== raw cell\n", PLOT, count=2))
    assert changed.stat().st_size > 2 * 1024 * 1024
    result = repo.rdd("review")
    shown = sections(model)["sales.ipynb"]
    assert (result.outcome, result.unread) == ("approved", {})
    assert all(text in shown for text in ("as its cells", "-|rate = 1\n", "+|rate = 2\n", "image/png"))
    assert "+|\\==== raw cell" in shown and "PLOT" not in shown


def test_the_checks_see_the_readable_form(repo):
    sound = notebook("rate = 1\n")
    repo.commit({"merged.ipynb": sound})
    printed = {"output_type": "stream", "name": "stdout", "text": ["connecting\n", f"using {TOKEN}\n"]}
    repo.write("printed.ipynb", notebook("print(token)\n", PLOT, printed))
    repo.write("merged.ipynb", sound.replace("{\n", "{\n<<<<<<< ours\n=======\n>>>>>>> theirs\n", 1))
    repo.write("wide.txt", f"first\r\nk={TOKEN}\r\n".encode("utf-16"))
    repo.write("stray.txt", f"\0{TOKEN}\n")
    repo.write("wide.json", '{"sound": true}\n'.encode("utf-16"))
    result = repo.rdd("review")
    assert {(found["path"], found["rule"], found["line"]) for found in result.findings} == {
        ("printed.ipynb", "secret", 8),
        ("merged.ipynb", "conflict-marker", 2),
        ("wide.txt", "secret", 2),
        ("stray.txt", "secret", 1),
    }
    assert TOKEN not in result.text


def test_a_change_that_its_lines_do_not_show_is_not_low_risk(repo, model):
    wide = "\ufeff" + ORDINARY
    repo.commit(
        {"recoded.py": ORDINARY, "returned.py": ORDINARY, "rerun.ipynb": notebook("a = 1\n")}
        | {"swapped.py": wide.encode("utf-16-le"), "noted.py": wide.encode("utf-16-le")}
    )
    repo.write("recoded.py", f"# Shapes\n{ORDINARY}".encode("utf-16"))
    repo.write("returned.py", f"# Shapes\rprint('this runs')\n{ORDINARY}")
    repo.write("rerun.ipynb", notebook("a = 1\n", count=2))
    repo.write("swapped.py", wide.encode("utf-16-be"))
    repo.write("noted.py", f"\ufeff# Shapes\n{ORDINARY}".encode("utf-16-le"))
    gate = repo.rdd("review", "validate", "--gate", "post-apply")
    assert gate.uncovered == ["recoded.py", "rerun.ipynb", "returned.py", "swapped.py"]
    repo.rdd("review")
    shown = sections(model)
    assert "from plain to utf-16" in shown["recoded.py"]
    assert "bytes changed" in shown["rerun.ipynb"] and "bytes changed" in shown["swapped.py"]


def test_a_receipt_moves_with_a_notebook_only_while_it_reads_the_same(repo, model):
    def odd(last):
        cell = {"cell_type": "code", "source": [], "notes": ["a\n", "b\n", "c\n", last]}
        return json.dumps({"cells": [cell]}, indent=1)

    title = notebook("rate = 1\n").replace("# Sales", "# Costs")
    repo.commit({"sales.ipynb": notebook("rate = 1\n"), "odd.ipynb": odd("d")})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"sales.ipynb": notebook("rate = 2\n"), "odd.ipynb": odd("unseen()")})
    assert repo.rdd("review").outcome == "approved" and "unseen" not in model.prompts()[0]
    repo.git("switch", "--quiet", "main")
    repo.commit({"sales.ipynb": title, "odd.ipynb": odd("d").replace("notes", "source")})
    repo.git("rebase", "--quiet", "main", "topic")
    assert repo.rdd("review", "validate", "--gate", "pre-pr").uncovered == ["odd.ipynb"]
