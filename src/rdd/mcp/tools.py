"""Which commands are tools, and with which of their arguments.

Whatever a person must decide is left out: it is neither a tool nor an argument.
"""

from rdd.cli import tree
from rdd.mcp.wrapper import Json, Tool
from rdd.model.advice import Refusal

_SCOPE = ("projection", "base_ref", "committed_only", "tip")
_JOB = ("lens", "role", "part", "review")
_ALL = [
    Tool(
        "memory save",
        "replaces",
        "Save one lasting fact for later sessions and other agents: a decision and its reason, a root cause, "
        "a convention, a preference. Not what the code or git already says.",
        ("text", "topic", "files", "personal", "pin"),
    ),
    Tool(
        "memory search",
        "reads",
        "Find saved notes by any words. Check a stale one before you rely on it: its files have changed.",
        ("text", "limit", "personal"),
    ),
    Tool("memory list", "reads", "List the pinned notes, then the newest.", ("limit", "personal")),
    Tool("memory show", "reads", "One note in full.", ("id",)),
    Tool(
        "memory update",
        "replaces",
        "Change a note. With only an id, confirm that a stale note still holds.",
        ("id", "text", "topic", "files", "pin", "unpin"),
    ),
    Tool("memory forget", "replaces", "Delete a note that is wrong or no longer of use.", ("id",)),
    Tool("memory context", "reads", "The few notes to start a session with.", ("budget",)),
    Tool("review assess", "reads", "The risk of the unpublished change, with its evidence.", _SCOPE),
    Tool("review status", "reads", "Where the change's review stands, and the next step.", _SCOPE),
    Tool(
        "review",
        "adds",
        "Review the change with the reviewer that the user has set; with none, only built-in checks run and "
        "the outcome is at best `checked`. To be the reviewer yourself, call review_start.",
        _SCOPE,
    ),
    Tool(
        "review start",
        "adds",
        "Freeze the change and begin a review in which you are the reviewer. Call it again after a fix.",
        _SCOPE,
    ),
    Tool(
        "review context",
        "reads",
        "The prompt for one of a review's requests. Answer it from the prompt alone, in a fresh sub-agent "
        "if you can, and pass the answer to review_submit.",
        _JOB,
    ),
    Tool("review submit", "adds", "Hand in the answer to one prompt.", _JOB, ("--input=-",)),
    Tool("review finalize", "adds", "Give the verdict, once every answer is in.", ("review",)),
    Tool(
        "review validate", "reads", "Whether receipts cover a commit, push or release.", ("gate", "base_ref")
    ),
    Tool(
        "task new",
        "adds",
        "Draft a contract file to fill in, for work that spans phases or writers. Small work needs none.",
        ("name", "goal"),
    ),
    Tool("task start", "adds", "Freeze a task's contract, and claim a phase's paths.", ("name", "phase")),
    Tool("task check", "reads", "Find writes and dependencies that the phase does not allow."),
    Tool("task done", "replaces", "Run the phase's commands. Only this closes a phase.", ("name", "phase")),
    Tool("task status", "reads", "The phases of the tasks, who holds them, and their evidence.", ("name",)),
]
TOOLS = {tool.command.replace(" ", "_"): tool for tool in _ALL}


def as_tool_call(argv: list[str], program: list[str]) -> Json | None:
    """The call that does what a printed command does, if a tool can."""
    words = argv[len(program) :]
    if not words or argv[: len(program)] != program:
        return None
    try:
        name, definition = tree.resolve(words)
        tool_name = name.replace(" ", "_")
        if not definition or tool_name not in TOOLS:
            return None
        call = vars(tree.parse(definition, words))
    except Refusal:
        return None
    parser, offered = tree.parser_for(definition), TOOLS[tool_name].schema()["properties"]
    arguments = {key: value for key, value in call.items() if value != parser.get_default(key)}
    arguments.pop("input", None)  # the tool takes it as `result`
    return {"name": tool_name, "arguments": arguments} if arguments.keys() <= offered.keys() else None
