"""What a tool returns goes to the agent's model. Every value here is made up."""

import json
import random
import shlex
import sys

from leaks.planted import chosen, plant_everywhere
from leaks.test_routes import assert_hidden
from models import LOGIN, blocker

CONTRACT = 'goal = "Rotate"\n[[phase]]\nname = "all"\npaths = ["**"]\nverify = [{}]\n'


def test_no_step_of_a_review_returns_a_planted_secret(published, agent):
    planted = plant_everywhere(published, random.Random(0))
    published.commit()
    secrets = list(planted.values())
    published.write("auth/login.py", f"{LOGIN}connect({secrets[0]!r})\n")
    finding = blocker(f"connect({secrets[0]!r})", 8, claim=f"Anyone has {' '.join(secrets[:30])}.")
    answers = [
        {"look": [{"path": path} for path in planted]},
        {"inspected": True, "summary": " ".join(secrets), "findings": [finding]},
    ]
    replies = [agent.call("review_assess"), agent.call("review_start", intent=f"Rotate {secrets[1]}")]
    for answer in answers:
        replies.append(agent.call("review_context", lens="all"))
        replies.append(agent.call("review_submit", lens="all", result=answer))
    replies.append(agent.call("review_finalize"))
    replies.append(agent.call("review_context", role="refuter"))
    verdicts = [{"id": id, "verdict": "stands", "reason": secrets[2]} for id in replies[-1]["finding_ids"]]
    replies.append(agent.call("review_submit", role="refuter", result={"verdicts": verdicts}))
    replies.append(agent.call("review_finalize"))
    assert replies[-1]["outcome"] == "changes_requested"
    replies.append(agent.call("review_validate", gate="post-apply"))
    replies.append(agent.call("memory_search", text="Anyone"))

    returned = json.dumps(replies, indent=0, ensure_ascii=False)
    for route in ("WHAT YOU ASKED TO SEE", "Rotate [RED", "connect('[RED", "Anyone has [RED"):
        assert route in returned
    assert_hidden(secrets, tools=returned.replace("\\n", "\n"))


def test_no_note_or_output_of_a_task_returns_a_planted_secret(repo, agent):
    rolls = random.Random(0)
    ignored, committed, typed = chosen(rolls), chosen(rolls), chosen(rolls)
    repo.commit({".gitignore": ".env\n", "config.yml": f"db:\n  password: {committed}\n"})
    repo.write(".env", f"MAPS={ignored}\n")
    check = "print('It says', open('.env').read()[5:], open('config.yml').read().split()[-1]); exit(1)"
    drafted = agent.call("task_new", name="rotate", goal="Rotate")
    repo.write(drafted["path"], CONTRACT.format(json.dumps(shlex.join([sys.executable, "-c", check]))))
    assert repo.choose(repo.rdd("task", "start", "rotate"), "trust").exit_code == 0

    replies = [
        agent.call("task_note", text=f"The password is {typed}"),
        agent.call("task_done"),
        agent.call("task_status"),
        agent.call("memory_save", text=f"Log in with password = {typed}"),
        agent.call("memory_context"),
    ]
    returned = json.dumps(replies, indent=0)
    for route in ("It says [RED", "The password is [RED", "Log in with password = [RED"):
        assert route in returned
    assert_hidden([ignored, committed, typed], tools=returned)
