"""Outlines are in `rdd.syntax`."""

from rdd.syntax.outline import Outline
from rdd.syntax.parse import Block

__all__ = ["Block", "Outline"]
