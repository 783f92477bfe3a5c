"""Run a model's proof on the frozen tree, in a sandbox or not at all."""
