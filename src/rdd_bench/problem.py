class Problem(Exception):
    """Bad input to the benchmark itself."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Failed(Exception):
    """A journey cannot reach its end."""


class Unsupported(Exception):
    """The binary lacks a command that the journey needs, or the machine lacks a feature."""
