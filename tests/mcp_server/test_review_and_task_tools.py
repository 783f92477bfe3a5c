import json

from jsonschema import Draft202012Validator
from models import ORDINARY

GUARDED = "def delete(request):\n    require_admin(request.user)\n    return erase(request.id)\n"
OPEN = "def delete(request):\n    return erase(request.id)\n"
CONTRACT = 'goal = "Dates"\n[[phase]]\nname = "parser"\npaths = ["parser/**"]\nverify = ["git --version"]\n'
BLOCKER = {
    "path": "views.py",
    "line": 2,
    "side": "new",
    "quote": "return erase(request.id)",
    "severity": "blocker",
    "claim": "Anyone can erase — 任何人.",
    "fix": "Check the owner.",
}


def play_reviewer(agent, reply, findings):
    """Follow next_tool to a verdict, answering each prompt on the way."""
    for _ in range(30):
        if reply["outcome"] != "awaiting_results":
            return reply
        more = {}
        if "prompt" in reply:
            assert "erase" in reply["prompt"]
            verdict = "stands" if reply["role"] == "refuter" else "fixed"
            verdicts = [{"id": id, "verdict": verdict, "reason": "I read it."} for id in reply["finding_ids"]]
            answer = {"inspected": True, "summary": "Read.", "findings": findings, "verdicts": verdicts}
            more["result"] = json.dumps(answer, ensure_ascii=False)
        reply = agent.follow(reply["next_tool"], **more)
    raise AssertionError(reply)


def test_an_agent_drives_a_review_and_its_correction_with_tools_alone(repo, agent):
    repo.commit({"views.py": GUARDED})
    repo.write("views.py", OPEN)
    assert agent.call("review_assess")["risk_level"] == "high"
    assert agent.follow(agent.call("review_status")["next_tool"])["outcome"] == "checked"
    started = agent.call("review_start")
    agent.call("review_context", lens="risk")
    assert (
        agent.call("review_submit", lens="risk", result="looks fine")["error"]["code"] == "reply_unreadable"
    )
    blocked = play_reviewer(agent, started, [BLOCKER])
    assert (blocked["outcome"], blocked["needs"]) == ("changes_requested", "edit")
    assert blocked["findings"][0]["claim"] == BLOCKER["claim"]
    repo.write("views.py", OPEN.replace("    return", "    require_owner(request)\n    return"))
    assert play_reviewer(agent, agent.follow(blocked["next_tool"]), [])["outcome"] == "approved"
    assert agent.call("review_validate", gate="post-apply")["outcome"] == "covered"


def test_no_tool_makes_a_persons_decision(repo, agent):
    tools = agent.tools()
    offered = {
        word for name, tool in tools.items() for word in [*name.split("_"), *tool.input_schema["properties"]]
    }
    persons = "dismiss recover mode consent trust amend accept take_over relayed reviewer authorize abandon"
    persons += " publish share restore init intent_file input"
    assert not offered & {*persons.split()}
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)
    assert agent.call("review_start", consent="granted")["error"]["code"] == "usage"
    assert "--trust names no" in agent.call("review_start", base_ref="--trust")["error"]["message"]
    repo.rdd("review", "mode", "disable")
    off = agent.call("review_start")
    assert (off["error"]["code"], off["next_tool"]) == ("review_disabled", None)
    assert "enable" in off["choices"][0]["command"]


def test_a_task_is_worked_through_tools_once_a_person_trusts_it(repo, agent):
    drafted = agent.call("task_new", name="dates", goal="Parse dates")
    repo.write(drafted["path"], CONTRACT)
    untrusted = agent.follow(drafted["next_tool"])
    assert (untrusted["needs"], untrusted["next_tool"]) == ("person", None)
    assert repo.obey(untrusted["choices"][0]["argv"]).exit_code == 0
    repo.write("server.py", "print()\n")
    assert "server.py" in json.dumps(agent.call("task_check"))
    (repo.path / "server.py").unlink()
    repo.write("parser/iso.py", "print()\n")
    agent.call("task_note", text="ISO dates only, because the API sends no others.")
    assert "ISO dates only" in json.dumps(agent.call("task_status"))
    assert agent.call("task_done")["outcome"] == "done"
    assert agent.call("task_status")["outcome"] == repo.rdd("task", "status").outcome


def test_a_scope_and_an_intent_reach_the_review_and_stay_in_its_next_steps(repo, agent):
    repo.commit({"shapes.py": ORDINARY, "views.py": GUARDED})
    pending = agent.call("review_status", commit="HEAD", path=["shapes.py"])
    assert [file["path"] for file in pending["files"]] == ["shapes.py"]
    assert agent.follow(pending["next_tool"])["change"] == pending["change"]
    started = agent.call("review_start", range="HEAD~1..HEAD", path="shapes.py", intent="Measure rooms.")
    assert "Measure rooms." in agent.follow(started["next_tool"])["prompt"]


def test_a_long_prompt_arrives_whole_in_pages_and_one_reader_answers_it_after_a_look(repo, agent):
    repo.commit({"views.py": GUARDED, "store.py": "RETENTION_DAYS = 90\n"})
    repo.write("views.py", OPEN)
    repo.write("shapes.py", "".join(f"AREA_{number} = {number} * {'9' * 50}\n" for number in range(500)))
    agent.call("review_start")
    pages = [agent.call("review_context", lens="all", page=1)]
    while pages[-1]["next_tool"]["name"] == "review_context":
        pages.append(agent.follow(pages[-1]["next_tool"]))
    whole = agent.call("review_context", lens="all")["prompt"]
    assert len(whole) > 40_000 and "".join(page["prompt"] for page in pages) == whole
    assert all(len(json.dumps(page)) < 30_000 for page in pages)
    looked = agent.follow(pages[-1]["next_tool"], result={"look": [{"path": "store.py"}]})
    shown = agent.follow(looked["next_tool"])
    assert "RETENTION_DAYS = 90" in shown["prompt"]
    answered = agent.follow(shown["next_tool"], result={"inspected": True, "findings": []})
    assert agent.follow(answered["next_tool"])["outcome"] == "approved"


def test_a_slow_call_reports_progress_until_it_ends(repo, model, connect):
    async def heard(progress, total, message):
        reports.append(progress)
        if len(reports) == 2:
            model.release()

    reports = []
    repo.write("shapes.py", ORDINARY)
    model.script(wait=["reliability"])
    with connect(repo) as agent:
        result = agent.portal.call(lambda: agent.client.call_tool("review", {}, progress_callback=heard))
    assert result.structured_content["outcome"] == "approved" and reports[0] < reports[1]


def test_a_step_that_repeats_the_call_keeps_its_folder_and_changes_only_what_was_advised(repo, connect):
    for number in range(2):
        repo.rdd("memory", "save", f"Invoice rule {number}")
    with connect(repo.at(repo.home)) as agent:
        cwd = str(repo.path)
        more = agent.call("memory_list", limit=1, cwd=cwd)["next_tool"]
        assert more == {"name": "memory_list", "arguments": {"limit": 10, "cwd": cwd}}
        refused = agent.call("review_assess", base_ref="nowhere", cwd=cwd)
        assert refused["next_tool"] == {"name": "review_assess", "arguments": {"cwd": cwd}}


def test_a_reviewer_without_its_key_points_to_the_shell(repo, connect):
    repo.write("shapes.py", ORDINARY)
    with connect(repo) as agent:
        repo.rdd("config", "set", "reviewer", "openai")
        refused = agent.call("review")
    assert refused["error"]["code"] == "reviewer_login" and "in the shell" in refused["error"]["message"]
