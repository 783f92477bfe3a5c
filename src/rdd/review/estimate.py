"""What the jobs that are left will cost, from the size of the change alone: `assess` builds no prompt."""

import math

from rdd.model.change import Edit
from rdd.model.cost import Estimate
from rdd.model.receipt import Ground
from rdd.model.risk import LENSES
from rdd.review.content_cache import ContentCache
from rdd.review.next_jobs import Jobs

# In characters, as they are in ordinary changes.
_FOR_EACH_RUN = 7_000  # the instructions, and the related code
_AROUND_A_HUNK = 450  # the rest of its function
_BEFORE_A_LINE = 9  # its number and sign
_USUAL_PART = 30_000
_IN_A_TOKEN = 3.5


def estimate(jobs: Jobs, cache: ContentCache) -> Estimate:
    """With the built-in reviewer, it is what a model would cost."""
    runs, characters = len(jobs.edits), 0
    if jobs.parts:
        readings = {(job.title, edit) for job, edits in jobs.edits.items() for edit in edits}
        characters = sum(_size(edit, cache) for _, edit in readings)
    else:
        for job, edits in jobs.edits.items():
            is_only_for_high_risk = job.lens in LENSES[1:] and len(jobs.lenses_of(job.part)) > 1
            size = sum(
                _size(edit, cache)
                for edit in edits
                if not is_only_for_high_risk or cache.level(edit) == "high"
            )
            runs += max(math.ceil(size / _USUAL_PART) - 1, 0)
            characters += size
    return Estimate(runs, int(round((characters + runs * _FOR_EACH_RUN) / _IN_A_TOKEN, -2)))


def _size(edit: Edit, cache: ContentCache) -> int:
    file = cache.file(edit)
    if cache.ground(edit) is not Ground.READ:
        return 0
    changed = sum(len(line) + _BEFORE_A_LINE for side in ("old", "new") for _, line in file.changed(side))
    return changed + min(len(file.hunks) * _AROUND_A_HUNK, len(file.old_bytes))
