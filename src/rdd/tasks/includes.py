"""Manifests that take their packages from other files, as `-r more.txt` does."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rdd.config.typed_toml import MOST_BYTES
from rdd.tasks.dependencies import is_manifest


class _Include(NamedTuple):
    manifest: str  # the end of its name
    pattern: str  # its group holds one file, or several
    format: str = "requirements.txt"  # a manifest that is written as the included file is
    only_packages: bool = True  # False where a README or a version is named in the same way


_INCLUDES = (
    _Include(
        r"\.txt|\.in|environment\.ya?ml", r"(?m)^[ \t-]{0,40}?(?:-r|--requirement)[ =]{0,10}+([^\s#]++)"
    ),
    _Include(
        r"pyproject\.toml",
        r"(?m)^[^#\n]{0,100}?\bfiles?[\"']? {0,9}+= {0,9}+(\[[^\]]{0,2000}+\]|[\"'][^\n#}]{1,200}+)",
        only_packages=False,
    ),
    _Include(r"setup\.cfg", r"= {0,9}+file: {0,9}+([^\n#]{1,400}+)", only_packages=False),
    _Include(r"setup\.py", r"[\"']([\w./-]{1,200}\.(?:txt|in|pip))[\"']", only_packages=False),
    _Include(
        r"gemfile|gems\.rb", r"(?m)^[ \t]{0,40}+eval_gemfile[ (]{1,3}[\"']([^\"'\n]{1,200}+)", "Gemfile"
    ),
    _Include(r"proj|\.props", r"<Import Project=\"([^\"$*\n]{1,200}+)\"", "Directory.Build.props"),
)
_OTHER_TEXTS = (
    r"(?i)readme|licen[cs]e|copying|version|change|history|news|authors|notice|descr|classif|entry|cmake"
)


def reached_from(manifests: Iterable[str], read: Callable[[str], bytes | None]) -> dict[str, str]:
    """The manifests and all that they include, each with the name of a manifest in its format."""
    formats = {path: path for path in manifests}
    waiting = list(formats)
    for path in waiting:
        for included, form in _included_by(path, formats[path], read):
            if included not in formats:
                formats[included] = included if is_manifest(included) else form
                waiting.append(included)
    return formats


def _included_by(path: str, form: str, read: Callable[[str], bytes | None]) -> Iterator[tuple[str, str]]:
    for include in _INCLUDES:
        if not re.search(f"(?:{include.manifest})$", form, re.IGNORECASE):
            continue
        text = (read(path) or b"")[:MOST_BYTES].decode("utf-8-sig", "replace")
        for file in re.findall(r"[^\s,\"'\[\]]++", " ".join(re.findall(include.pattern, text))):
            is_address = "://" in file  # that counts as a dependency itself
            if not is_address and (include.only_packages or _looks_like_requirements(file)):
                place = posixpath.join(posixpath.dirname(path), file.replace("\\", "/"))
                yield posixpath.normpath(place), include.format


def _looks_like_requirements(file: str) -> bool:
    return file.endswith((".txt", ".in", ".pip")) and not re.search(_OTHER_TEXTS, file)
