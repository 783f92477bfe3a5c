"""One model run that a review needs."""

from typing import Literal, NamedTuple

Role = Literal["lens", "refuter", "validator"]
ALL_LENSES = "all"  # in place of a lens: one reader answers every open lens of a part at once


class Job(NamedTuple):
    role: Role
    lens: str = ""
    part: int = 1  # a change that is too long for one prompt is read in parts

    @property
    def title(self) -> str:
        return self.lens or self.role


REFUTER = Job("refuter")  # tries to disprove the lenses' blockers
VALIDATOR = Job("validator")  # judges whether a correction fixed them


def titles(jobs: list[Job]) -> str:
    return ", ".join(dict.fromkeys(job.title for job in jobs))
