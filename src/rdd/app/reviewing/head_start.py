"""Lenses that share a prefix let one of them go first, so that the others find it in a cache."""

import time


class HeadStart:
    def __init__(self) -> None:
        self._ends_at: float | None = None  # by time.monotonic(); None until the first has started

    @property
    def is_running(self) -> bool:
        return self._ends_at is not None and time.monotonic() < self._ends_at

    def take(self, seconds: float) -> bool:
        """True for the first run, if the others will wait for it."""
        if self._ends_at is not None:
            return False
        self._ends_at = time.monotonic() + seconds
        return seconds > 0

    def end(self) -> None:
        self._ends_at = 0
