"""Ways in which chat-completions servers behave, as steps for the mock model."""

import json

from real_agents.mock_model import Raw, marks_in, with_marks
from reviewers.changes import QUIET

REVIEW = ("review", "--reviewer", "openai")


def completion(content=QUIET, finish_reason="stop", usage=None, fingerprint=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return Raw(
        [json.dumps({"choices": [choice], "usage": usage, "system_fingerprint": fingerprint}).encode()]
    )


def cutting(head, tail, counts=True, fingerprint=None):
    """The model sees only so many characters of each end of a prompt, and nothing says so."""

    def answer(seen):
        kept = seen.prompt[:head] + seen.prompt[max(head, len(seen.prompt) - tail) :]
        usage = {"prompt_tokens": len(kept) // 3} if counts else None
        return completion(with_marks(QUIET, marks_in(kept)), usage=usage, fingerprint=fingerprint)

    return answer
