from concurrent.futures import ThreadPoolExecutor


def test_a_note_saved_through_a_tool_is_found_from_the_command_line(repo, connect):
    with connect(repo, mode="legacy") as agent:  # the handshake that most agents use
        saved = agent.call(
            "memory_save", text="数据库 runs on 6543", topic="db", files=["README.md"], pin=True
        )
        printed = repo.rdd("memory", "search", "数据库").json
        assert printed["notes"][0]["id"] == saved["id"]
        assert agent.call("memory_search", text="数据库", limit=3) == printed | {"next_tool": None}
        assert not agent.call("memory_update", id="db", text="6544", unpin=True)["pinned"]
        assert "6544" in agent.call("memory_context")["context"]
        agent.call("memory_forget", id="db")
        refusal = agent.call("memory_show", id="db")
        assert refusal["error"]["code"] == "unknown_note"
        assert agent.follow(refusal["next_tool"])["notes"] == []


def test_values_are_never_flags_and_bad_calls_do_not_end_the_server(repo, agent):
    texts = ["--help", "--personal", "--cwd=/", "-x y"]
    with ThreadPoolExecutor(4) as pool:
        saved = list(pool.map(lambda text: agent.call("memory_save", text=text, topic=text), texts))
    assert [(note["text"], note["personal"]) for note in saved] == [(text, False) for text in texts]
    assert agent.call("memory_save", text="-")["error"]["code"] == "note_invalid"  # the wire is not its stdin
    bad = [{}, {"text": 7}, {"text": "a\0"}, {"text": "a" * 10**6}, {"text": "a", "pin": "no"}, {"txet": "a"}]
    for arguments in [*bad, {"text": "a", "topic": "--"}, {"text": "a", "cwd": "missing"}]:
        assert agent.call("memory_save", **arguments)["error"]["code"] == "usage"
    assert "memory_save" in agent.call("remember")["error"]["message"]
    assert len(agent.call("memory_list")["notes"]) == len(texts)


def test_a_server_that_was_started_elsewhere_is_told_the_project(repo, connect):
    with connect(repo.at(repo.home)) as agent:
        agent.call("memory_save", text="from afar", cwd=str(repo.path))
    assert repo.rdd("memory", "search", "afar").outcome == "found"
