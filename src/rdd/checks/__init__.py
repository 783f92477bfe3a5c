"""The built-in reviewer: what can be said of the changed lines with no model."""

from collections.abc import Callable, Sequence

from rdd import secrets
from rdd.change import FileChange
from rdd.finding import Finding


def run(
    files: Sequence[FileChange], used_elsewhere: Callable[[set[str]], set[str]] | None = None
) -> list[Finding]:
    findings = []
    for file in files:
        added = dict(file.changed("new"))
        for secret in secrets.find(file.new_text):
            line = file.new_text.count("\n", 0, secret.start) + 1
            if secret.certain and line in added:
                quote = secrets.redact(file.new_text).split("\n")[line - 1]
                claim = f"This is {secret.kind}."
                findings.append(
                    Finding(
                        path=file.path,
                        line=line,
                        quote=quote,
                        severity="blocker",
                        claim=claim,
                        source="builtin",
                        rule="secret",
                    )
                )
                break
    return findings
