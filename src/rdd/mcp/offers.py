"""Which commands are tools, and with which of their arguments.

Whatever a person must decide is left out: it is neither a tool nor an argument.
"""

from typing import Literal, NamedTuple


class Offer(NamedTuple):
    command: str
    effect: Literal["reads", "adds", "replaces"]
    description: str
    arguments: tuple[str, ...] = ()
    takes_result: bool = False  # a reply to a prompt, which the command reads on stdin


_SCOPE = ("projection", "base_ref", "committed_only", "tip", "commit", "range", "path")
_JOB = ("lens", "role", "part", "review")
OFFERS = [
    Offer(
        "memory save",
        "replaces",
        "Save one lasting fact for later sessions and other agents: a decision and its reason, a root cause, "
        "a convention, a preference. Not what the code or git already says.",
        ("text", "topic", "files", "personal", "pin"),
    ),
    Offer(
        "memory search",
        "reads",
        "Find saved notes, and past review findings with their fixes, by any words. Check a stale note "
        "before you rely on it: its files have changed.",
        ("text", "limit", "personal"),
    ),
    Offer("memory list", "reads", "List the pinned notes, then the newest.", ("limit", "personal")),
    Offer("memory show", "reads", "One note in full.", ("id",)),
    Offer(
        "memory update",
        "replaces",
        "Change a note. With only an id, confirm that a stale note still holds.",
        ("id", "text", "topic", "files", "pin", "unpin"),
    ),
    Offer("memory forget", "replaces", "Delete a note that is wrong or no longer of use.", ("id",)),
    Offer("memory context", "reads", "The few notes to start a session with.", ("budget",)),
    Offer("review assess", "reads", "The risk of the unpublished change, with its evidence.", _SCOPE),
    Offer("review status", "reads", "Where the change's review stands, and the next step.", _SCOPE),
    Offer(
        "review",
        "adds",
        "Review the change with the reviewer that the user has set; with none, you are the reviewer. "
        "Follow next_tool, and call it again after a fix. If it ends `checked`, call review_start.",
        (*_SCOPE, "intent"),
    ),
    Offer(
        "review start",
        "adds",
        "Begin a review in which you are the reviewer, whoever is set. Call it again after a fix.",
        (*_SCOPE, "intent"),
    ),
    Offer(
        "review context",
        "reads",
        "The prompt for one of a review's requests. Answer it from the prompt alone, in a fresh sub-agent "
        "if you can, and pass the answer to review_submit. With no sub-agents, ask for lens `all`. Start "
        "with page 1 and follow next_tool through the pages: an answer counts only once all were fetched.",
        (*_JOB, "page", "new"),
    ),
    Offer(
        "review submit",
        "adds",
        "Hand in the answer to one prompt, or a `look` to see more code first.",
        (*_JOB, "change"),
        takes_result=True,
    ),
    Offer(
        "review prove", "reads", "Run a finding's proof in the sandbox, to try a fix for free.", ("finding",)
    ),
    Offer("review finalize", "adds", "Give the verdict, once every answer is in.", ("review",)),
    Offer(
        "review validate", "reads", "Whether receipts cover a commit, push or release.", ("gate", "base_ref")
    ),
    Offer(
        "task new",
        "adds",
        "Draft a contract file to fill in, for work that spans phases or writers. Small work needs none.",
        ("name", "goal"),
    ),
    Offer("task start", "adds", "Freeze a task's contract, and claim a phase's paths.", ("name", "phase")),
    Offer("task check", "reads", "Find writes and dependencies that the phase does not allow."),
    Offer("task done", "replaces", "Run the phase's commands. Only this closes a phase.", ("name", "phase")),
    Offer(
        "task note",
        "adds",
        "Keep a decision and its reason, or a step, with the task, for whoever resumes it.",
        ("text", "task"),
    ),
    Offer("task status", "reads", "The phases of the tasks, who holds them, and their evidence.", ("name",)),
]
