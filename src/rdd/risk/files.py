"""Signals from what a file is. Only a file that can run is handed on to the parser and the code rules."""

import posixpath
from collections.abc import Iterator

from rdd import secrets
from rdd.model.change import SYMLINK, FileChange
from rdd.risk import is_real_lock_file, kinds, markup
from rdd.risk.kinds import FileKind, kind_of
from rdd.risk.signal import HALF, HIGH, FileSignals, Signal

_INERT = (kinds.PROSE, kinds.MEDIA)
_EXECUTABLE = "100755"


def paths_of(file: FileChange) -> list[str]:
    """Its path, and the one that it had before a rename."""
    before = file.edit.before
    return [file.path, before.path] if before and before.path != file.path else [file.path]


def signals(file: FileChange) -> FileSignals:
    roles = list(dict.fromkeys(map(kind_of, paths_of(file))))  # two, where a rename changed its kind
    kind = roles[0]
    if kinds.POLICY in roles:
        return FileSignals(True, [kinds.POLICY.signal])
    found = list(_link_mode_or_unread(file, kind))
    of_roles = [role.signal for role in roles if role not in _INERT]
    if not of_roles:
        found += [*markup.signals(file), *_secrets(file)]
        return FileSignals(bool(found), found or [kind.signal])
    if file.status == "renamed":
        found.append(Signal("renamed", 0, f"it was `{paths_of(file)[1]}`", "readability"))
    if kind is kinds.INSTRUCTIONS or kind in _INERT:
        return FileSignals(True, [*found, *_secrets(file), *of_roles])
    has_same_text = file.old_bytes == file.new_bytes and len(roles) == 1 and not file.unread
    if has_same_text or is_real_lock_file(file):
        return FileSignals(True, [*found, *of_roles])
    return _signals_of_code(file, kind, found, of_roles)


def signals_of_generated(file: FileChange) -> FileSignals:
    """Its text is a tool's output, so only what it is and a leaked secret count."""
    roles = list(map(kind_of, paths_of(file)))
    if all(role in _INERT for role in roles):
        return signals(file)
    found = [Signal("generated", 0, "the policy says that a tool writes it", "reliability"), *_secrets(file)]
    found += [signal for signal in _link_mode_or_unread(file, roles[0]) if signal.rule != "unread"]
    return FileSignals(True, [*found, *(role.signal for role in roles if role.points)])


def _signals_of_code(
    file: FileChange, kind: FileKind, found: list[Signal], of_roles: list[Signal]
) -> FileSignals:
    from rdd.risk import code, versions  # these load the parser

    bump = versions.signal(file, kind) if file.status == "modified" else None
    if bump:
        return FileSignals(True, [*found, bump, *code.tool_comments(file), *_secrets(file)])
    in_code = code.signals(file, kind)
    if in_code is not None:
        leaked = [] if kind is kinds.TEST else _secrets(file)
        return FileSignals(True, [*found, *in_code, *leaked, *of_roles])
    found = [*found, *_secrets(file)]
    if file.hides_a_change:
        found.append(Signal("unseen-bytes", 0, "more changed than its lines show", "reliability"))
    if found:
        return FileSignals(True, found)
    reason = "only comments and layout changed"
    return FileSignals(False, [Signal("comments-or-layout", 0, reason, "readability")])


def _link_mode_or_unread(file: FileChange, kind: FileKind) -> Iterator[Signal]:
    before, after = (version.mode if version else "" for version in (file.edit.before, file.edit.after))
    is_new_mode = bool(before and after and before != after)
    is_runnable_text = after == _EXECUTABLE and kind in _INERT and (not before or "." not in _name(file))
    if after == SYMLINK:
        yield _symlink(file)
    elif is_new_mode or is_runnable_text:
        yield Signal("mode", 0, f"its mode is now {after}", "reliability")
    if file.unread == "submodule":
        yield Signal("submodule", HALF, "a submodule's commit changed; its code is not read here")
    elif file.unread and (kind not in _INERT or markup.must_be_read(file.path)):
        from rdd.syntax.languages import language_of

        is_source = bool(language_of(file.path, "").definitions) and kind is not kinds.TEST
        points = HIGH if after and (is_source or after == _EXECUTABLE) else 0
        yield Signal("unread", points, f"it was not read ({file.unread.replace('_', ' ')})")


def _name(file: FileChange) -> str:
    return posixpath.basename(file.path)


def _symlink(file: FileChange) -> Signal:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), file.new_text))
    if target.startswith("/") or target.split("/")[0] in ("..", ".git"):
        return Signal("symlink", HIGH, "a link that leads out of the project's files")
    return Signal("symlink", 0, "a symbolic link")


def _secrets(file: FileChange) -> list[Signal]:
    for number, secret in secrets.added(file.old_text, file.new_text):
        if secret.certain:
            return [Signal("secret-added", HIGH, f"{secret.kind} was added", line=number)]
    return []
