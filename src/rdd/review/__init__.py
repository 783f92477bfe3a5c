"""The rules of a review. Pure: what they need is loaded by `app/` and passed in."""
