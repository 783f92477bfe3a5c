"""How comments are written, for where no grammar reads a file."""

import re

from rdd.syntax.languages import Language

_BY_MARK = {
    "#": r"(?<!\S)#[^\n]*+",
    "//": r"(?<![:\\])//[^\n]*+",
    "--": r"--(?!\S)[^\n]*+",
    "/*": r"/\*(?s:.*?)(?:\*/|\Z)",
    "<!--": r"<!--(?s:.*?)(?:-->|\Z)",
}
MARKS = tuple(_BY_MARK)
# How a line of a comment, or of C's preprocessor, starts in most languages.
LINE_STARTS = ("//", "/*", "* ", "*/", "#", "-- ")
_CODE_AFTER_A_HASH = r"#(?:\s*define |if|elif|\[)"
_IN_A_SIGNATURE = rf"{_BY_MARK['/*']}|//[^\n]*+|\n[ \t]*+#[^\n]*+"


def pattern(language: Language) -> str:
    """Matches one whole comment. Strings must be skipped around it."""
    return "|".join(_BY_MARK[mark] for mark in language.marks.split())


def looks_like_comment(line: str) -> bool:
    """A guess from one line, in any language."""
    text = line.lstrip()
    return text == "*" or (text.startswith(LINE_STARTS) and not re.match(_CODE_AFTER_A_HASH, text))


def cut_from_signature(text: str) -> str:
    """Without what may stand between a function's parameters and its body: comments, and `#if` lines."""
    return re.sub(_IN_A_SIGNATURE, "", text)
