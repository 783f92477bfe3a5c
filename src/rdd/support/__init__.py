"""Plumbing that knows nothing of reviews."""
