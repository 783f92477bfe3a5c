"""Signals from what a file is. Only a file that can run is handed on to the parser and the code rules."""

import posixpath
import re
from collections.abc import Iterator

from rdd.model.change import SYMLINK, FileChange
from rdd.risk import kinds, lock_files
from rdd.risk.kinds import Kind, kind_of
from rdd.risk.signal import HIGH, Signal
from rdd.support import secrets

_INERT = (kinds.PROSE, kinds.MEDIA)
_EXECUTABLE = "100755"
_SCRIPTED = r"(?i)<(?:script|iframe|foreignObject)\b|\bon(?:load|error|click|mouse\w{1,9}) ?=|javascript:"
_MDX_MODULE = r"(?m)^(?:import|export) "


def signals(file: FileChange) -> tuple[bool, list[Signal]]:
    """Whether the change can alter what runs, and at least one signal."""
    before, after = file.edit.before, file.edit.after
    kind = kind_of(file.path)
    was = kind_of(before.path) if before else kind
    own = [Signal(each.name, each.points, each.reason, each.lens) for each in dict.fromkeys((kind, was))]
    if was is kinds.POLICY or kind is kinds.POLICY:
        return True, [signal for signal in own if signal.rule == kinds.POLICY.name]
    found = list(_form(file, kind))
    if kind in _INERT and was in _INERT:
        found += [*_live_markup(file), *_secrets(file)]
        return bool(found), found or own[:1]
    own = [signal for signal in own if signal.rule not in (kinds.PROSE.name, kinds.MEDIA.name)]
    if before and after and before.path != after.path:
        found.append(Signal("renamed", 0, f"it was `{before.path}`", "readability"))
    if kind in (kinds.INSTRUCTIONS, *_INERT):
        return True, [*found, *_secrets(file), *own]
    if (kind is kinds.LOCK and file.derived(lock_files.is_real)) or (
        file.old_bytes == file.new_bytes and kind is was and not file.unread
    ):
        return True, [*found, *own]
    from rdd.risk import code

    if (in_code := code.signals(file, kind)) is not None:
        return True, [*found, *in_code, *(_secrets(file) if kind is not kinds.TEST else ()), *own]
    if found := [*found, *_secrets(file)]:
        return True, found
    if file.hides_a_change:
        return True, [Signal("unseen-bytes", 0, "more changed than its lines show", "reliability")]
    return False, [Signal("comments-or-layout", 0, "only comments and layout changed", "readability")]


def _form(file: FileChange, kind: Kind) -> Iterator[Signal]:
    """Links, modes, and what cannot be read."""
    before, after = (version.mode if version else "" for version in (file.edit.before, file.edit.after))
    if after == SYMLINK:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), file.new_text))
        leaves = target.startswith("/") or target.split("/")[0] in ("..", ".git")
        reason = "a link that leads out of the project's files" if leaves else "a symbolic link"
        yield Signal("symlink", HIGH if leaves else 0, reason)
    elif after and before != after and (before or (after == _EXECUTABLE and kind in _INERT)):
        yield Signal("mode", 0, f"its mode is now {after}", "reliability")
    if file.unread == "submodule":
        yield Signal("submodule", HIGH // 2, "a submodule's commit changed; its code is not read here")
    elif file.unread and (kind not in _INERT or file.path.endswith((".mdx", ".svg"))):
        from rdd.risk.languages import language_of

        is_source = language_of(file.path, "").definitions and kind is not kinds.TEST
        points = HIGH if after and (is_source or after == _EXECUTABLE) else 0
        yield Signal("unread", points, f"it was not read ({file.unread.replace('_', ' ')})")


def _live_markup(file: FileChange) -> Iterator[Signal]:
    if file.new_text.startswith("#!"):
        yield Signal("live-markup", 0, "it starts like a script", line=1)
    is_mdx = file.path.lower().endswith(".mdx")
    if is_mdx and any(re.search(_MDX_MODULE, unfenced(text)) for text in (file.old_text, file.new_text)):
        yield Signal("live-markup", 0, "this MDX imports or exports code", "reliability")
    elif is_mdx or "<" in file.new_text:
        shown = unfenced(file.new_text).split("\n")
        for number, _ in file.changed("new"):
            line = shown[number - 1]
            if (is_mdx and "{" in line) or (("<" in line or "=" in line) and re.search(_SCRIPTED, line)):
                yield Signal("live-markup", 0, "this markup runs a script", line=number)
                break


def unfenced(text: str) -> str:
    """Markdown with its code samples emptied, line for line."""
    kept, fenced = [], False
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        kept.append("" if fenced else "".join(line.split("`")[::2]))
    return "\n".join(kept)


def _secrets(file: FileChange) -> Iterator[Signal]:
    for number, secret in secrets.added(file.old_text, file.new_text):
        if secret.certain:
            yield Signal("secret-added", HIGH, f"{secret.kind} was added", line=number)
            break
