"""The steps with I/O that the review's use cases share: freeze, ask for consent, run, save."""
