"""What every rule of a review is a function of."""

from rdd.model.facts import Change, Facts
from rdd.review.carriers import Code
from rdd.review.content_cache import ContentCache


class Subject:
    """A frozen change, the code that it leaves, any other version of its files, and the clone's facts."""

    def __init__(self, change: Change, code: Code, facts: Facts, cache: ContentCache) -> None:
        self.change, self.code, self.facts, self.cache = change, code, facts, cache
