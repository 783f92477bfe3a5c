"""What is posted to a pull request. Nothing in it mentions anyone, or runs a slash command.

Markdown keeps a forge from linking a name. Bots read the raw text, code blocks and all, so each comment is
also made inert as a whole.
"""

import re

from rdd.app.branch import Branch
from rdd.model.finding import Finding
from rdd.model.receipt import Dismissal
from rdd.report import facts, markdown
from rdd.report.outline import outline_of_branch
from rdd.review.replacements import Replacement
from rdd.support.text import count

_MOST_CHARACTERS = 60_000  # GitHub takes 65,536
_ZERO_WIDTH_SPACE = "\u200b"
_MENTION_OR_COMMAND = r"(?m)((?<![A-Za-z0-9])@(?=\w)|^[ \t]*/(?=[A-Za-z]))"
# A forge mentions nobody in a code block. Its bots read the raw text, so what may be an order to one is out.
_UNFIT_FOR_A_SUGGESTION = (
    r"(?m)```|\ufeff|^[ \t]*+/[A-Za-z]|@[\w-]{0,40}?(?i:bot|claude|codex|copilot|cursor|gemini)"
)
_NOT_TO_COPY = "The code above has an invisible space after each at sign or leading slash, so do not copy it."


def summary(branch: Branch, commit: str, inline: set[str], still_open: int = 0) -> str:
    """`inline` has the ids of the findings with a comment of their own. Those get one line here."""
    outline = outline_of_branch(branch)
    footer = f"<sub>Posted by `rdd` for commit {commit}. It is updated in place.</sub>"
    if still_open:
        unsettled = count(still_open, "earlier comment")
        footer = f"**Still open:** {unsettled} that this review did not settle.\n\n{footer}"
    elsewhere = {found.id for found in outline.findings if found.state == "open"} - inline
    text = _inert("\n\n".join(markdown.blocks(outline, in_full=elsewhere)))
    if len(text) > _MOST_CHARACTERS:
        text = _first_that_fit(markdown.blocks(outline, in_full=set()))
    return f"{text}\n\n{footer}"


def finding(branch: Branch, found: Finding, suggestion_label: str | None = None) -> str:
    claim, *others = facts.said(found) or [("", "")]
    blocks = [
        markdown.paragraph((facts.label(found).capitalize(), claim[1])),
        *map(markdown.paragraph, others),
    ]
    replacement = branch.code.replacements.get(found.id)
    if replacement:
        blocks += _replacement(replacement, suggestion_label)
    blocks += markdown.folded_proof(found)
    footer = f"<sub>{markdown.origin(found)}</sub>"
    return f"{_first_that_fit(blocks)}\n\n{_inert(footer)}"


def no_longer_reported(old_text: str, commit: str, dismissal: Dismissal | None) -> str:
    if dismissal:
        heading = _inert(markdown.paragraph(("Dismissed", facts.how_dismissed(dismissal))))
    else:
        heading = f"**Fixed or gone:** the review of {commit} no longer reports this."
    without_button = re.sub(r"(?m)^```suggestion\S*", "```text", old_text)
    return f"{heading}\n\n<details><summary>What it said</summary>\n\n{without_button}\n\n</details>"


def _replacement(replacement: Replacement, suggestion_label: str | None) -> list[str]:
    code = "".join(line.rstrip("\r\n") + "\n" for line in replacement.new)
    # A suggestion is committed as it stands, so it cannot be made inert, nor hold what would end its block.
    if suggestion_label and not re.search(_UNFIT_FOR_A_SUGGESTION, code):
        return [f"```{suggestion_label}\n{code}```"]
    diff = markdown.diff(replacement)
    return [diff] if _inert(diff) == diff else [diff, _NOT_TO_COPY]


def _inert(text: str) -> str:
    return re.sub(_MENTION_OR_COMMAND, rf"\1{_ZERO_WIDTH_SPACE}", text)


def _first_that_fit(blocks: list[str]) -> str:
    """Whole blocks only: a code block that was cut open would let its text out."""
    kept, room = [], _MOST_CHARACTERS
    for text in blocks:
        block = text if text.startswith("```suggestion") else _inert(text)
        room -= len(block) + 2
        if room < 0:
            kept.append("The rest does not fit in a comment. `rdd review show --branch` has it all.")
            break
        kept.append(block)
    return "\n\n".join(kept)
