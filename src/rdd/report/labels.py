"""How every report names a place and colours a level."""

from rdd.model.cost import Usage

LEVEL_STYLES = {"low": "green", "medium": "yellow", "high": "bold red"}


def place(path: str, line: int) -> str:
    return f"{path}:{line}" if line else path


def spent(usage: Usage) -> str:
    said = [f"{usage.characters:,} characters sent"]
    if usage.tokens:
        cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
        said.append(f"{usage.tokens.input:,} tokens in{cached} and {usage.tokens.output:,} out")
    if usage.cost is not None:
        said.append(f"${usage.cost:.2f}" if usage.cost >= 0.01 else "under $0.01")
    return ", ".join(said)
