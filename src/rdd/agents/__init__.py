"""The configurator: a table of agents, the parts that they get, a plan of edits, and one writer."""
