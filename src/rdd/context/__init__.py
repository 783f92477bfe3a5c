"""Choose what a reviewer sees beyond the diff. Pure: a reader of the frozen tree is passed in."""
