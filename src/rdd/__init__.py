"""Receipt-Driven Development. These modules are internal: the command line is the interface."""

__version__ = "0.2.0"
