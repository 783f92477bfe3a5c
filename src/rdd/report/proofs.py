"""The words that every format uses for a proof."""

import shlex

from rdd.model.proof import Proof, TriedProof

_STATES = {
    "proved": "proved: it fails with this change, and not before it",
    "reproduced": "reproduced: it fails with this change, and cannot run before it",
    "fails_before_too": "it fails with this change, and before it too",
    "not_reproduced": "not reproduced: its example does not fail",
    "broken": "broken: it says neither right nor wrong",
    "not_run": "not run",
}
_ON_THE_FIX = {
    "wrong": "After the edit it still says wrong.",
    "right": "After the edit it says right.",
    "broken": "After the edit it no longer runs.",
}


def state_in_words(proof: TriedProof) -> str:
    state = _STATES[proof.state]
    sentences = [f"{state[0].upper()}{state[1:]}."]
    if proof.on_the_fix:
        sentences.append(_ON_THE_FIX[proof.on_the_fix])
    elif proof.replacement_turns_it_right:
        sentences.append("The replacement turns it right.")
    return " ".join(sentences)


def parts(proof: Proof, output: str) -> list[tuple[str, str]]:
    """Each with a title of ours, and text that is a model's or its program's."""
    titled = [(f"File {proof.path}", proof.text), ("Command", shlex.join(proof.run)), ("Output", output)]
    return [(title, text) for title, text in titled if text]
