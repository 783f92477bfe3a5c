"""What a look is answered with, and what it can never reach."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from rdd.context.looks import answer as answer_to
from rdd.context.tree import readable_text
from rdd.model.look import Look

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
KEY_LINES = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSj" + str(n) for n in range(3)]
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----"])
NET = f'def connect(host):\n    return dial(host, "{TOKEN}")\n\n\nKEY = """\n{KEY}\n"""\n'


@pytest.fixture
def project(repo):
    repo.commit(
        {
            "src/net.py": NET,
            "src/app.py": "def start():\n    connect('a')\n    reconnect('b')\n",
            "src/gone.py": "WAS_HERE = 1\n",
            "src/wide.ps1": "Write-Host wide-text\r\n".encode("utf-16"),
            "logo.bin": b"\0\1\2" * 50,
            ".env": "ANYTHING=tracked-setting\n",
            ".gitignore": "local/\n",
        }
    )
    (repo.path / "src/gone.py").unlink()
    repo.write("src/new.py", "def boot():\n    connect(ANYTHING)\n    connect(private_note)\n")
    repo.write("local/notes.py", "private_note = 'ignored-text'\n")
    return repo


def test_symbols_texts_and_paths(project, frozen):
    change = frozen(project)
    for spelling in ("connect", "Client.connect(host)"):
        answer = change.look(symbol=spelling)
        assert answer.index('"src/net.py" (defines connect)') < answer.index('"src/app.py" (uses connect)')
        assert "    2  |    connect(ANYTHING)" in answer
    assert "Nothing matches" in change.look(symbol="reconn")
    assert "    3  |    reconnect('b')" in change.look(text="nnect('b")
    assert "Nothing matches" in change.look(text="conn.*t")
    assert "src/net.py" not in change.look(text="connect", path="src/app.py")
    assert "|Write-Host wide-text\n" in change.look(text="wide-text")
    assert change.look(path="./src/app.py", first=2, last=2).endswith("    3  |    reconnect('b')\n")
    assert change.look(path="src/app.py", first=900).endswith("(3 lines)\n")
    assert '"src/new.py"' in change.look(path="src/")
    assert 'of that name: "src/app.py"' in change.look(path="App.py")
    assert "binary" in change.look(path="logo.bin")
    assert "no such file" in change.look(path="src/gone.py")


@pytest.mark.skipif(os.name == "nt", reason="makes links")
def test_nothing_outside_the_frozen_tree_is_reached(project, frozen, tmp_path):
    outside = tmp_path / "outside" / "file.py"
    outside.parent.mkdir()
    outside.write_text("private_note = 'outside-text'\n")
    (project.path / "old-link").symlink_to(outside)
    project.git("add", "old-link")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    project.git("commit", "--message=links")
    project.write("module/file.py", "private_note = 'module-text'\n")
    (project.path / "new-link").symlink_to(outside.parent)
    change = frozen(project)

    paths = [str(outside), "../outside/file.py", "old-link", "new-link", "new-link/file.py", "module/file.py"]
    paths += ["local/notes.py", ".git/config", "HEAD:.env"]
    texts = [change.look(path=path) for path in paths]
    assert not any("UNCHANGED" in text for text in texts)
    assert not any(readable_text(change.tree, path) for path in paths)
    texts += [change.look(path=".env"), change.look(path="src/../.env")]
    assert all("|ANYTHING=[REDACTED" in text for text in texts[-2:])
    texts += [change.look(symbol="private_note"), change.look(text="-"), change.choose().text]
    for hidden in ("outside-text", "ignored-text", "module-text", "tracked-setting"):
        assert hidden not in "".join(texts)


def test_secrets_are_redacted_and_a_search_cannot_test_a_guess(project, frozen):
    change = frozen(project)
    middle_of_the_key = change.look(path="src/net.py", first=8, last=8)
    texts = [middle_of_the_key, change.look(symbol="connect"), change.choose().text]
    assert all("REDACTED" in text for text in texts)
    assert not any(secret in text for text in texts for secret in (TOKEN, *KEY_LINES))
    # DA is in the key, and in the mark that stands for it.
    for right, wrong in ((TOKEN[:9], "ghp_zzzzz"), (KEY_LINES[1][:12], "MIIEzzzzzzzz"), ("DA", "ZQ")):
        said = [change.look(text=guess, path="src/net.py").replace(guess, "") for guess in (right, wrong)]
        assert "Nothing matches" in said[0]
        assert said[0] == said[1]


def test_looks_that_match_everything_share_the_budget_and_say_so(repo, frozen):
    repo.commit({f"f{n}.py": "value = 1\n" * 400 + "x" * 50_000 for n in range(30)})
    tree = frozen(repo).tree
    looks = [Look(text="e"), Look(symbol="value"), Look(path="f1.py"), Look(path="README.md")]
    answer = answer_to(looks, tree, 9_000, {})
    assert 7_000 < len(answer) <= 9_000
    assert answer.count("Cut here") == 3
    assert answer.endswith("|# Project\n")
    crowded = answer_to([Look(path=f"f{n}.py") for n in range(30)], tree, 3_000, {})
    assert len(crowded) <= 3_000
    assert "23 more looks did not fit" in crowded


def test_a_word_is_matched_whole(project, frozen):
    answer = frozen(project).look(word="reconnect")
    assert "reconnect('b')" in answer
    assert "Nothing matches" in frozen(project).look(word="reconn")


def test_lines_end_with_their_function_and_are_never_sent_twice(repo, frozen):
    functions = "".join(
        f"def step_{n}():\n" + f"    work({n})\n" * 8 + "    return 1\n\n\n" for n in range(40)
    )
    repo.commit({"steps.py": functions})
    tree, seen = frozen(repo).tree, {}
    first = answer_to([Look(path="steps.py", first=15, last=27)], tree, 5_000, seen)
    assert (first.count("|def step_"), first.count("return 1")) == (2, 2)
    whole = answer_to([Look(path="steps.py")], tree, 2_000, seen)
    assert "step_0" in whole and "step_1(" not in whole and "step_3(" in whole
    assert whole.count("|def step_") == whole.count("return 1")
    next_line = int(re.search(r"from line (\d+)", whole)[1])
    assert functions.split("\n")[next_line - 1].startswith("def step_")


def test_a_changed_file_is_never_called_unchanged_and_its_lines_have_their_signs(repo, frozen):
    repo.commit({"limits.py": "def limit():\n    return 1\n"})
    repo.write("limits.py", "def limit():\n    return 2\n")
    change = frozen(repo)
    assert "    2 -|    return 1\n    2 +|    return 2\n" in change.look(path="limits.py")
    assert '\nCHANGED "limits.py"' in change.look(symbol="limit")


def test_the_tree_stays_as_it_was_frozen_for_every_thread(project, frozen):
    change = frozen(project)
    project.commit({"src/app.py": "moved = 'on'\n", "src/new.py": "moved = 'on'\n"})
    with ThreadPoolExecutor(4) as pool:
        [answer] = set(pool.map(lambda _: change.look(symbol="connect"), range(4)))
    assert "connect('a')" in answer
    assert "connect(ANYTHING)" in answer
    assert "Nothing matches" in change.look(text="moved")


def test_before_the_first_commit(folder, frozen):
    folder.git("init", "--quiet", "--template=")
    folder.write("a.py", "first = 1\n")
    assert "|first = 1" in frozen(folder).look(symbol="first")


def test_a_base_that_is_gone_shows_only_what_can_be_vouched_for(published, frozen):
    published.git("switch", "--create", "work")
    published.commit({"pushed.py": "pushed = 1\n"})
    published.git("push", "--set-upstream", "origin", "work")
    published.git("switch", "main")
    published.commit({"landed.py": "landed = 1\n"})
    published.git("push")
    published.git("switch", "work")
    published.git("merge", "--no-edit", "main")
    published.commit({"taken_back.py": "taken_back = 1\n"})
    (published.path / "taken_back.py").unlink()
    published.write("new.py", "new = 1\n")

    change = frozen(published)
    assert published.run("git", "cat-file", "-e", change.base).returncode, "the base was a scratch merge"
    assert change.tree.paths() == ["README.md", "auth/login.py", "landed.py", "new.py", "pushed.py"]
    unsure = frozen(published, keep_unlike_head=False)
    assert unsure.tree.paths() == ["new.py"]
    assert "lacks some files" in unsure.look(symbol="pushed")


def test_a_partial_clone_is_not_fetched_from(repo, frozen, tmp_path):
    repo.commit({"here/a.py": "def shared_name():\n    return 1\n", "away/b.py": "shared_name()\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", "--sparse", repo.path.as_uri(), tmp_path / "partial")
    clone = repo.at(tmp_path / "partial")
    clone.git("sparse-checkout", "set", "here")
    clone.write("here/a.py", "def shared_name():\n    return 2\n")

    def absent():
        return clone.git("rev-list", "--objects", "--missing=print", "--quiet", "HEAD").split()

    assert len(absent()) == 1
    change = frozen(clone)
    assert "lacks some of the repository's files" in change.choose().text
    assert "return 2" in change.look(symbol="shared_name")
    assert len(absent()) == 1
