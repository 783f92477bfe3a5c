"""How every report names a place and colours a level."""

LEVEL_STYLES = {"low": "green", "medium": "yellow", "high": "bold red"}


def place(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path
