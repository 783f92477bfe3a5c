"""Stores that are cut short or overwritten at seeded places. RDD_TEST_DAMAGES sets how many."""

import os
import random

from faults.rig import STORE, is_covered, users_files
from models import BUGGY_LOGIN

DAMAGES = int(os.environ.get("RDD_TEST_DAMAGES", "1"))
TASK = 'goal = "Log in"\n[[phase]]\nname = "all"\npaths = ["**"]\nverify = ["true"]\n'


def damaged(sound, *chosen):
    """First `chosen`, each a text and what takes its place. Then the seeded ones, where the file has data."""
    for text, noise in chosen:
        assert text in sound
        yield sound.replace(text, noise)
    used = [at for at, byte in enumerate(sound) if byte]
    for dice in map(random.Random, range(DAMAGES)):
        at, size = dice.choice(used), dice.choice([1, 4, 64, 512, 4096])
        one_bit = bytes([sound[at] ^ 1 << dice.randrange(8)])
        noise = dice.choice([b"", bytes(size), dice.randbytes(size), one_bit])
        yield sound[:at] + noise + (sound[at + len(noise) :] if noise else b"")


def carried_out(place, *words):
    """If it is refused, it names a repair, and after that it works."""
    if (result := place.rdd(*words)).code:
        assert result.code.endswith("_damaged") and place.follow(result).outcome == "repaired", result
        result = place.rdd(*words)
    assert not result.code, result
    return result


def test_no_damage_to_the_reviews_lets_a_blocker_through(login, model):
    login.rdd("review")
    login.write("auth/token.py", BUGGY_LOGIN)
    assert login.rdd("review").outcome == "changes_requested"
    sound, before = (login.path / STORE).read_bytes(), users_files(login)
    a_key, the_schema = (b'"findings":[{', b'"findingr":[{'), (b"TABLE labels", b"TABL\xff labels")
    for broken in damaged(sound, a_key, the_schema, (sound[:64], sound[:60] + b"\x7f" * 4)):
        login.write(STORE, broken)
        assert carried_out(login, "review").outcome == "changes_requested"
        assert not is_covered(login)
    assert users_files(login) == before


def test_a_damaged_memory_takes_notes_again(repo):
    repo.rdd("memory", "save", "an old fact")
    sound = (store := repo.home / ".local/share/rdd/memory.sqlite").read_bytes()
    for broken in damaged(sound, (b"pinned INTEGER", b"pinn\xffd INTEGER")):
        store.write_bytes(broken)
        carried_out(repo, "memory", "save", "a new thought")
        assert carried_out(repo, "memory", "search", "thought").notes[0]["text"] == "a new thought"


def test_a_damaged_record_of_tasks_lets_one_start_again(repo):
    repo.commit({".rdd/tasks/login.toml": TASK})
    repo.rdd("task", "start", "login", "--trust")
    sound = (store := repo.path / ".git/rdd/tasks.sqlite").read_bytes()
    desk = b'"desks":{"' + repo.read(".git/rdd-worktree").encode()
    for broken in damaged(sound, (desk, desk[:-1] + b"z")):
        store.write_bytes(broken)
        carried_out(repo, "task", "check")
        assert carried_out(repo, "task", "start", "login", "--trust").outcome == "started"
