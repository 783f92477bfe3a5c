"""Setting up coding agents.

table (each agent) → desired_entries (what should be in which file) → plan (what differs) → writer
"""
