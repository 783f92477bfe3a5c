"""Choose what a reviewer sees beyond the diff. Pure: a reader of the frozen tree is passed in."""

from rdd.context.choice import Context, choose
from rdd.context.looks import answer
from rdd.context.shown import budget_for, shown_lines
from rdd.context.tree import Tree, readable_text, shown_files

__all__ = ["Context", "Tree", "answer", "budget_for", "choose", "readable_text", "shown_files", "shown_lines"]
