"""One setting to a line: `.env`, properties, INI, and the `name value` of many servers."""

import re

from rdd.secrets import names, values
from rdd.secrets.formats.setting import Setting, lines_in, unquoted

_SECTION = r"\[([\w .:@/\"-]{1,200}+)\]"
_NAME = r"(?:(?:export|set|SetEnv|readonly)[ \t]++)?[\"']?([\w./@$\[\]-]{1,200}+(?::_\w{1,20}+)?)[\"']?"
_ASSIGNMENT = rf"{_NAME}(?:(?: \w{{1,20}}+){{0,3}}+[ \t]*+=>?|[ \t]*+:|[ \t])[ \t]*+"
_SHELL_ASSIGNMENT = rf"{_NAME}[ \t]*+(?:=(?!=)|:[ \t])[ \t]*+"
# In a file of no known format, `name:word` and `word=` may be one password.
_PLAIN_ASSIGNMENT = r"(?:- |export )?\"?([A-Za-z_][\w.-]{0,80}+)\"?(?:: | = |=(?![=\s]))[ \t]*+(?=\S)"
_QUOTED = r"\"(?:\\[\s\S]|[^\"\\]){0,20000}+\"|'[^']{0,20000}+'|`[^`]{0,20000}+`"
_TRIPLE_QUOTED = r'"""[^"]{0,20000}+"""'


def read(text: str, root: Setting, is_shell: bool) -> None:
    assignment = re.compile(_SHELL_ASSIGNMENT if is_shell else _ASSIGNMENT)
    section, last, last_indentation, done = root, None, 0, 0
    for start, end in lines_in(text, 0, len(text)):
        if start < done:
            continue
        indentation = start - text.rfind("\n", 0, start)
        named = assignment.match(text, start, end)
        if text.startswith(("#", ";", "!"), start):
            root.comments.append((start, end))
        elif not is_shell and (title := re.compile(_SECTION).fullmatch(text, start, end)):
            section, last = Setting(title[1], root), None
        elif last and indentation > last_indentation and _goes_on(last, named):
            last.values.append((start, end))
        elif named and not values.is_random(named[1]):
            last, last_indentation = Setting(named[1], section), indentation
            done = _read_value(text, named.end(), end, last)
            if text.endswith("{", start, end):
                last = None
        else:
            Setting("", section).values.append((start, end))


def _goes_on(setting: Setting, named: re.Match[str] | None) -> bool:
    """INI goes on with a value on indented lines. Other formats indent their settings."""
    return names.is_telling(setting.name) or not (named and "=" in named[0])


def _read_value(text: str, start: int, end: int, setting: Setting) -> int:
    """Returns where it ends, which may be some lines down."""
    quoted = re.compile(f"{_TRIPLE_QUOTED}|{_QUOTED}").match(text, start)
    if quoted:
        end = _line_end(text, quoted.end())
        rest = text[quoted.end() : end].lstrip()
        if rest.startswith("#"):
            setting.comments.append((end - len(rest), end))
        if rest.startswith("#") or rest in ("", ";", ","):
            setting.values.append(unquoted(text, *quoted.span()))
            return end
    while text.endswith("\\", start, end) and (following := re.compile(r"\r?\n[ \t]*+\S").match(text, end)):
        end = _line_end(text, following.end())
    setting.values.append((start, end))
    return end


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    rest = text[at:] if end < 0 else text[at:end]
    return at + len(rest.rstrip())


def read_loosely(text: str, root: Setting) -> None:
    for start, end in lines_in(text, 0, len(text)):
        named = re.compile(_PLAIN_ASSIGNMENT).match(text, start, end)
        is_setting = named and (not named[0].endswith("=") or named[1].isupper() or "_" in named[1])
        if named and is_setting and values.is_made_of_words(named[1]):
            Setting(named[1], root).values.append(unquoted(text, named.end(), end))
        else:
            Setting("", root).values.append((start, end))
