"""Judge a change's risk from what its code does. Pure, deterministic and offline.

Other modules import `model` through this package, so the rules load only when a change is judged.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rdd.config.policy import Policy
    from rdd.model.change import FileChange
    from rdd.model.risk import Assessment


def assess(files: Sequence[FileChange], policy: Policy) -> Assessment:
    """Each file gets a level of its own, and the change gets the highest."""
    from rdd.risk import judge

    return judge.assess(files, policy)


def is_lock_file(path: str) -> bool:
    from rdd.risk.kinds import LOCK

    return LOCK.fits(path)
