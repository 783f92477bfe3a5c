"""Values of a configuration that only say where the real one comes from."""

import re
from collections.abc import Iterator

from rdd.secrets.formats.setting import Span

_INTERPOLATION = (
    r"\$?\{\{(?:[^{}]|\{[^{}]{0,200}+\}){0,400}+\}\}|[$#%]\{(?:[^{}]|\{[^{}]{0,200}+\}){1,400}+\}"
    r"|\$\([^()]{1,400}+\)|<%[^%]{1,400}+%>|\{%[^%]{1,400}+%\}|%env\([\w:]{1,80}+\)%|%\(\w{1,80}+\)s"
    r"|\$[A-Z]{2,40}+(?:_[A-Z0-9]{1,40}+){0,9}+\b|%[A-Z_]{3,80}+%|\[REDACTED(?:-\w{1,16})?\]"
)
_WHOLE = (
    r"!(?:Ref|Sub|GetAtt|ImportValue|secret|env_var|ENV|include|reference) [^\n]{1,200}+"
    r"|(?:op://|vault:|ref\+[a-z]{2,20}://|arn:aws|env:|os\.environ/|projects/[\w-]{1,60}+/secrets/)\S{1,300}+"
    r"|(?:/run/secrets|/var/run|/etc)/[\w./-]{1,200}+|[\w.~/-]{1,200}\.(?:pem|key|crt|json|p12|jks)"
    r"|[%@][a-z_]{1,40}+(?:\.[a-z_]{1,40}+){1,9}+[%@]|\$[a-z]{1,40}+(?:_[a-z]{1,40}+){1,9}+|<[a-z _-]{1,60}+>"
)
_WORDS_AROUND = r"(?:Bearer|Basic|token)?[\s:/,.\"'-]*+"
# What stands in when the variable is not set.
_FALLBACK = (
    r"\$\{[\w.-]{1,80}+(?::[-=]?|-(?<=[A-Z]-))(?![?+$])([^{}]{1,400}+)\}"
    r"|(?:default\(?|\|\||\bor|\) ?\{|[A-Z][\"'],)[ ]{0,4}+[\"']([^\"'\n]{1,400}+)[\"']"
)
_STORE = r"\$\{(?:env|ssm|self|opt|file|vault|localEnv|input|secret|sys|cf):"


def is_reference(value: str) -> bool:
    if re.fullmatch(_WHOLE, value):
        return True
    rest, references = re.subn(_INTERPOLATION, "", value)
    return references > 0 and bool(re.fullmatch(_WORDS_AROUND, rest))


def fallbacks(text: str, start: int, end: int) -> Iterator[Span]:
    """The `hunter2` of `${DB_PASSWORD:-hunter2}`."""
    for match in re.compile(_FALLBACK).finditer(text, start, end):
        if not re.match(_STORE, match[0]):
            yield match.span(match.lastindex or 0)


def at(text: str, start: int, end: int) -> re.Match[str] | None:
    """One that starts there, and is followed by nothing that could be part of a value."""
    return re.compile(rf"(?:{_INTERPOLATION})(?![^\s;,&\"'])").match(text, start, end)
