"""What a reader is shown. Pure: a reader of the frozen tree is passed in."""
