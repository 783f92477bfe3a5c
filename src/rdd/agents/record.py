"""install.json: what the user chose, and what rdd wrote for it."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct, field

from rdd.agents.file_regions import REGION_PATTERN

FORMAT = 1


class Component(StrEnum):
    """What an agent can be given."""

    INSTRUCTIONS = "instructions"
    SKILLS = "skills"
    MCP = "mcp"
    HOOKS = "hooks"


class InstallChoices(Struct, omit_defaults=True):
    agents: dict[str, list[str]] = {}  # each with its components
    moved: dict[str, list[str]] = {}  # the folders of an agent that a variable moved; "" is the usual one
    persona: str = "neutral"  # or a file
    persona_text: str = ""  # of a file that a project cannot name, because it lies outside
    mcp: dict[str, str] = {}  # a name, and its URL or command unless it is known
    git_hooks: bool = False

    def __bool__(self) -> bool:
        return bool(self.agents or self.git_hooks)


class FileClaims(Struct, omit_defaults=True):
    """rdd's share of one file: digests of what it wrote in each region, and the scaffold around them.

    While a region is being rewritten it has both the old digests and the new.
    """

    regions: dict[Annotated[str, Meta(pattern=REGION_PATTERN)], list[str]] = field(
        default_factory=dict, name="slots"
    )
    scaffold: list[Annotated[str, Meta(pattern=r"^\S+( \S+)*\Z")]] = []


class Versioned(Struct):
    format: int = FORMAT


class InstallRecord(Versioned):
    choices: InstallChoices = field(default_factory=InstallChoices)
    files: dict[str, FileClaims] = {}
    folders: list[str] = []  # that rdd made

    def claims_on(self, file: str) -> FileClaims:
        return self.files.get(file, FileClaims())


def merged(*shares: FileClaims) -> FileClaims:
    whole = FileClaims()
    for share in shares:
        for region, digests in share.regions.items():
            whole.regions[region] = sorted({*whole.regions.get(region, []), *digests})
        whole.scaffold = list(dict.fromkeys(whole.scaffold + share.scaffold))
    return whole
