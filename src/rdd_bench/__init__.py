"""The friction benchmark. It drives a binary from outside and imports nothing from rdd."""
