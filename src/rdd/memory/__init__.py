"""Notes that all of a person's agents share."""
