"""What the review commands return. Text, JSON, MCP and the stop hook all render it."""

from msgspec import Struct, field

from rdd.app.reviewing.way_on import WayOn
from rdd.model.advice import Action
from rdd.model.change import FileChange
from rdd.model.outcome import Outcome
from rdd.model.round import Round
from rdd.secrets.known import KnownSecrets


class ReviewStatus(Struct, kw_only=True):
    outcome: Outcome
    round: Round
    way_on: WayOn = field(default_factory=WayOn)
    files: list[FileChange] = []
    unchanged_files: list[FileChange] = []  # those outside the change that findings quote
    secrets: KnownSecrets = field(default_factory=KnownSecrets)  # to hide in the code that is shown
    untracked: dict[str, str] = {}  # the files that are no part of the change, each with the reason
    edited_submodules: dict[str, Action] = {}  # each with the review that sees inside it
    covered_files: int = 0  # those that earlier receipts cover
    question: str = ""  # where consent is awaited, or was declined
    has_unreviewed_pushed_work: bool = False  # then the way on is its review
    has_moved_on: bool = False  # the working tree is no longer the frozen change
