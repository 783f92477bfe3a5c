"""The life of a review: pure rules in lifecycle, rounds and coverage, and a driver for the I/O."""
