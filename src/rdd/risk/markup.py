"""The parts of a document or a picture that run. A change is inert only if it leaves them as they were."""

import re
from collections.abc import Iterator

from msgspec import Struct

from rdd.model.change import FileChange, Side
from rdd.risk.signal import Signal

# An element that is never closed reaches to the end of the file, as it does in a browser.
_IN_ANY_MARKUP = (
    r"(?is)<(?:\w{1,20}:)?(script|iframe|foreignObject|object)\b.*?(?:</(?:\w{1,20}:)?\1|\Z)"
    r"|<\?(?:php|=|xml-stylesheet).*?(?:\?>|\Z)|<%.*?(?:%>|\Z)|<!ENTITY[^>]*+|<(?:embed|base|meta)\s[^>]*+"
    r"""|(?<=[\s"'/])(?:on[a-z]{3,30}|v-[\w:.-]{1,30}|@[a-z.]{3,30}) ?= ?"""
    r"""(?:"[^"]*+|'[^']*+|[\w.]++\([^>\n]*+)"""
    r"""|(?<=["'(=])javascript:[^\n]*+"""
)
_TEMPLATE_CALL = r"\{[{%](?![<%])[^{}\n(]{0,200}+\([^\n]*+"  # a site generator evaluates it
_DIRECTIVE_THAT_RUNS = (
    r"(?m)^ {0,40}+\.\. (?:raw|exec|execute_code|plot|ipython|jupyter-execute|program-output|command-output"
    r"|runblock|testcode|testsetup|ifconfig)::.*+(?:\n(?:[ \t].*+)?(?=\n|\Z))*+"
)
_FENCE_THAT_RUNS = (
    r"(?ms)^ {0,40}+(?:```|~~~)(?:\{(?:r|python|bash|julia|ojs|code-cell|eval-rst|raw)\b"
    r"|[^\n]{0,40}?\b(?:exec=|run=|live\b)).*?(?:^ {0,40}+(?:```|~~~)|\Z)"
)
_FRONT_MATTER_THAT_RUNS = (
    r"(?s)\A---(?:js|javascript)\n.*?(?:\n---|\Z)"
    r"|\A(?=---\n(?:(?!---)[^\n]*+\n){0,200}?(?:on|permissions|(?:allowed-)?tools|hooks|scripts?|head|run"
    r"|command):)---.*?(?:\n---|\Z)"
)
_PINNED_PACKAGE = r"(?m)^[\w.\[\],-]{1,100}+ ?[=~><]= ?\d.*+"
_MDX_MODULE = r"(?m)^(?:import|export) "
_MDX_EXPRESSION = r"\{(?:[^{}]|\{[^{}]*+\})*+"
_SHEBANG = r"\A#!(?s:.*)"


class _LivePart(Struct, frozen=True):
    text: str
    line: int


def must_be_read(path: str) -> bool:
    """Whether scripts are so usual in this format that a file which was not read cannot be called inert."""
    return path.lower().endswith((".mdx", ".svg"))


def signals(file: FileChange) -> Iterator[Signal]:
    if file.status == "renamed" and file.old_bytes == file.new_bytes and _keeps_its_ending(file):
        return
    old_path = file.edit.before.path if file.edit.before else file.path
    old, new = _live_parts(old_path, file.old_text), _live_parts(file.path, file.new_text)
    if [part.text for part in old] == [part.text for part in new]:
        return
    known = {part.text for part in old}
    side: Side = "new" if new else "old"
    changed = [part for part in new if part.text not in known] or new or old
    yield Signal("live-markup", 0, "a part of it runs as code", "risk", changed[0].line, side)


def unfenced(text: str) -> str:
    """Markdown with its code samples emptied, line for line."""
    if "`" not in text and "~~~" not in text:
        return text
    kept, fenced = [], False
    for line in text.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        kept.append("" if fenced else _without_inline_code(line))
    return "\n".join(kept)


def _without_inline_code(line: str) -> str:
    return re.sub(r"(`++)[^`]++\1", "", line) if "`" in line else line


def _keeps_its_ending(file: FileChange) -> bool:
    before = file.edit.before
    return bool(before and before.path.rpartition(".")[2] == file.path.rpartition(".")[2])


def _live_parts(path: str, text: str) -> list[_LivePart]:
    if not text:
        return []
    ending = path.rpartition(".")[2].lower()
    text = text.replace("\r\n", "\n")
    if ending == "svg":
        # A script can read all of its picture, so with one in it, all of the picture counts.
        scripted = _find(_IN_ANY_MARKUP, text) or _find(_SHEBANG, text)
        return [_LivePart(text, scripted[0].line)] if scripted else []
    shown = unfenced(text)
    parts = _find(_SHEBANG, text) + _find(_FRONT_MATTER_THAT_RUNS, text) if text[0] in "#-" else []
    if "<" in shown or "javascript:" in shown:
        parts += _find_outside_samples(_IN_ANY_MARKUP, text, shown)
    if "{" in shown:
        parts += _find_outside_samples(_MDX_EXPRESSION if ending == "mdx" else _TEMPLATE_CALL, text, shown)
    if "```" in text or "~~~" in text:
        parts += _find(_FENCE_THAT_RUNS, text)
    if ending == "mdx":
        parts += [_LivePart(text, module.line) for module in _find(_MDX_MODULE, shown)[:1]]
    if ending in ("rst", "txt"):
        parts += _find(_DIRECTIVE_THAT_RUNS, text)
    if ending == "txt":
        parts += [_LivePart(text, pinned.line) for pinned in _find(_PINNED_PACKAGE, text)[:1]]
    return parts


def _find_outside_samples(pattern: str, text: str, shown: str) -> list[_LivePart]:
    """Each match is given as the whole lines that it covers: within a script, backticks are code too."""
    lines, parts, done = text.split("\n"), [], 0
    for part in _find(pattern, shown):
        end = part.line + part.text.count("\n")
        parts.append(_LivePart("\n".join(lines[max(part.line - 1, done) : end]), part.line))
        done = end
    return parts


def _find(pattern: str, text: str) -> list[_LivePart]:
    parts, line, counted = [], 1, 0
    for match in re.finditer(pattern, text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        parts.append(_LivePart(match[0], line))
    return parts
