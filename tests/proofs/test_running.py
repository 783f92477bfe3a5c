import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

WIDTH = "from shop import width\nok = width() == 1\nprint('PROOF:', 'RIGHT' if ok else 'WRONG')\nexit(not ok)"
GENERATED = "q7Zr" + "Xk2Vb9Lw" + "T4nJ8sHd3Gy6"
PASSWORD = "plum-" + "7-Otter!"


@pytest.fixture
def shop(repo):
    repo.commit({"shop.py": "def width():\n    return 1\n"})
    repo.write("shop.py", "def width():\n    return 2\n")
    return repo


def test_it_runs_the_frozen_change_the_base_and_a_replacement(shop, frozen):
    change = frozen()
    shop.write("shop.py", "edited since")
    sides = [{}, {"on_base": True}, {"patched": {"shop.py": b"width = lambda: 1"}}]

    with ThreadPoolExecutor() as threads:
        said = list(threads.map(lambda side: change.run(WIDTH, **side).said, sides))

    assert said == ["wrong", "right", "right"]


def test_the_tree_has_each_kind_of_edit(repo, frozen):
    repo.commit({"gone.py": "a = 1\n", "was/folder.py": "b = 2\n", "logo.png": b"\0\1\2\xff"})
    repo.git("rm", "-r", "gone.py", "was")
    repo.write("was", "#!/bin/sh\necho ran\n").chmod(0o755)
    repo.git("add", "was")
    repo.write("logo.png", b"\0\1\2\xfe")
    repo.write("señal.py", "c = 3\n".encode("utf-16"))

    (repo.path / "zlink").symlink_to("was")
    repo.git("add", "zlink")

    seen = frozen().shell("ls; ./zlink; od -An -tx1 logo.png; wc -c < señal.py")

    assert " ".join(seen.split()) == "README.md logo.png proof.sh señal.py was zlink ran 00 01 02 fe 14"


@pytest.mark.parametrize(
    "text",
    [
        "print('PROOF: WRONG')",
        "print('PROOF: RIGHT'); exit(1)",
        "print('PROOF: WRONG'); exit(2)",
        "print('PROOF: WRONG'); print('PROOF: RIGHT'); exit(1)",
        "print('PROOF: WRONG', no_such_name)",
        "",
    ],
)
def test_anything_but_a_verdict_with_its_exit_code_is_broken(frozen, text):
    assert frozen().run(text).said == "broken"


@pytest.mark.parametrize(
    "path",
    [
        "../out.py",
        "/tmp/out.py",
        "a/../../b.py",
        "",
        ".git/x",
        "README.md",
        "./README.md",
        "docs",
        "link/x.py",
    ],
)
def test_its_path_cannot_leave_the_tree_or_replace_a_file(repo, frozen, path):
    (repo.path / "link").symlink_to("..")
    repo.commit({"docs/a.md": "a"})

    ran = frozen().run("", path, ["echo", "PROOF: RIGHT"])

    assert ran.said == "broken"
    assert "must be" in ran.output


@pytest.mark.parametrize(
    ("command", "why"),
    [([], "no command"), (["echo", "x" * 5000], "at most"), (["a\0"], "character"), (["absent"], "127")],
)
def test_a_command_that_cannot_run_says_why(frozen, command, why):
    ran = frozen().run("", command=command)

    assert (ran.said, why in ran.output) == ("broken", True)


def test_the_output_is_redacted_bounded_and_text(frozen):
    noise = r"b'line\n' * 9000 + b'\x1b]0;title\x07\xff\r\xe2\x80\xae '"
    ran = frozen().run(f"import os\nos.write(1, {noise})\nprint({GENERATED!r})\nprint('PROOF: RIGHT')")

    assert ran.output.endswith("[REDACTED]\nPROOF: RIGHT")
    assert len(ran.output) < 3100
    assert ran.output.replace("\n", "").isprintable()


@pytest.mark.parametrize("is_committed", [True, False])
def test_no_encoding_gets_a_secret_out_and_the_code_still_runs(repo, frozen, is_committed):
    files = {
        ".env": f"DEBUG=true\nDB_PASSWORD={PASSWORD}\n",
        "settings.json": f'{{"password": "{PASSWORD}", "size": 3}}',
        "keys.py": f"SEED = '{GENERATED}'\nSAME = '{GENERATED}'\nWORDS = ['{PASSWORD}']\n",
        "wide.py": f"SEED = '{GENERATED}'\n".encode("utf-16"),
        "server.p12": b"\0\1\2\xff" + GENERATED.encode(),
    }
    for path, content in files.items():
        repo.write(path, content)
    repo.git("add", "--all")
    if is_committed:
        repo.commit()
    secrets = [
        base64.b16encode(one.encode(how)) for one in (PASSWORD, GENERATED) for how in ("utf-8", "utf-16le")
    ]
    proof = (
        "import base64, json, keys\n"
        f"for path in {list(files)}:\n"
        "    spelled = base64.b16encode(open(path, 'rb').read())\n"
        f"    assert not any(secret in spelled for secret in {secrets}), path\n"
        "settings = json.load(open('settings.json'))\n"
        "assert settings['size'] == 3 and [settings['password']] == keys.WORDS\n"
        f"assert keys.SEED == keys.SAME and len(keys.SEED) == {len(GENERATED)}\n"
        "assert 'DEBUG=true' in open('.env').read()\n"
        "print('PROOF: RIGHT')"
    )

    for _ in ("searched", "remembered"):
        ran = frozen().run(proof)
        assert ran.said == "right", ran.output
    assert PASSWORD.encode() not in (repo.path / ".git/rdd/proofs.cache").read_bytes()


@pytest.mark.parametrize("name", ["FnLwtSeg6AdjustSrh", "FnLwtSeg6Action"])
def test_a_name_that_looks_generated_is_one_name_everywhere(repo, frozen, name):
    repo.commit({"table.py": f"{name} = 76\nrows = 'ab'\nprint(rows[{name}-75])\n"})

    assert frozen().shell("python3 table.py") == "b"


def test_compiled_code_in_base64_stays(repo, frozen):
    module = base64.b64encode(b"\0asm\1\0\0\0" + bytes(number * 37 % 256 for number in range(200))).decode()
    repo.commit({"parser.js": f"module.exports = '{module}'\n"})

    assert frozen().shell(f"grep -cF '{module}' parser.js") == "1"


def test_doctor_notes_why_proofs_cannot_run(repo):
    answer = repo.run("rdd", "doctor")

    assert "bubblewrap" in answer.stdout
    assert answer.returncode == 0
