"""Parse the words, call one function, render. A module per command group, imported on use."""
