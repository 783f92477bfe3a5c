"""People attach the log of a bug to a public report. Every value here is made up."""

import json
import random
from pathlib import Path

from faults.rig import planted
from leaks.planted import chosen, generated, plant_everywhere
from leaks.test_routes import assert_hidden

# It strikes while the change's files are in hand, and each link of its chain quotes a secret.
BUG = """
import zlib
def fail(*_):
    try:
        raise KeyError({bare!r})
    except KeyError as cause:
        error = ValueError("cannot reach postgres://me:{in_address}@db")
        error.add_note("with password = {named!r}")
        raise error from cause
zlib.compress = fail
"""


def test_the_log_of_a_bug_holds_no_secret_of_a_file_a_flag_a_variable_or_the_error(repo, model):
    rolls = random.Random(0)
    in_files = plant_everywhere(repo, rolls).values()
    repo.git("add", "--all")
    in_flag, in_variable = chosen(rolls), chosen(rolls)
    in_error = {"bare": generated(rolls), "in_address": "Violin_7_Horse", "named": chosen(rolls)}

    words = ["review", "--consent", "granted", "--intent", f"Rotate {in_flag}", "--json"]
    done = planted(repo, BUG.format(**in_error)).run("rdd", *words, env={"MAPS": in_variable})
    log = Path(json.loads(done.stdout)["error"]["message"].partition("The details are in ")[2]).read_text()

    for kept in ("KeyError: '[RED", "cannot reach postgres://me:[RED", "with password = '[RED", "ledger.py"):
        assert kept in log
    assert_hidden([*in_files, in_flag, in_variable, *in_error.values()], log=log)
