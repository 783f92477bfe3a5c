"""Replies and reviews as people and programs read them."""
