"""What agents are given to read: the instructions, the persona and the skills."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rdd.agents.install_target import InstallTarget
from rdd.agents.record import InstallChoices
from rdd.model.advice import Again, Choice, Refusal

PERSONAS = ("neutral", "mentor")
MOST_PERSONA_WORDS = 150  # with the instructions and the skills' descriptions, that is under 400
MOST_SKILL_FILES = 2000
_PACKAGE = Path(__file__).parent
_CLUTTER = {".git", ".DS_Store", "__pycache__", "node_modules"}


class SkillFile(NamedTuple):
    text: str
    executable: bool = False


def packaged(name: str) -> str:
    return (_PACKAGE / "texts" / name).read_text(encoding="utf-8")


def instructions(target: InstallTarget, choices: InstallChoices) -> str:
    return f"{packaged('instructions.md')}\n{_persona(target, choices)}".strip()


def choose_persona(target: InstallTarget, choices: InstallChoices, persona: str, cwd: str) -> None:
    """A project names a file only if every clone has it. Otherwise it keeps the text."""
    path = Path(os.path.realpath(os.path.join(cwd, os.path.expanduser(persona))))
    choices.persona_text = ""
    if persona.lower() in PERSONAS:
        choices.persona = persona.lower()
    elif not path.is_file():
        others = [
            Choice(f"Use {name}", Again("--persona", name, without=("--persona",))) for name in PERSONAS
        ]
        message = f"The persona {persona} is neither a file nor one of {', '.join(PERSONAS)}."
        raise Refusal("setup_source_invalid", message, needs="edit", next=Again(), choices=others)
    elif not target.is_project or (path.is_relative_to(target.root) and path.suffix == ".md"):
        choices.persona = target.name(path)
    else:
        choices.persona, choices.persona_text = "custom", _persona_file(InstallTarget.for_user(), path)


def _persona(target: InstallTarget, choices: InstallChoices) -> str:
    if choices.persona_text:
        return _checked(target, target.record_file, choices.persona_text)
    if choices.persona in PERSONAS:
        return packaged(f"{choices.persona}.md")
    if target.is_project and not choices.persona.endswith(".md"):  # it could name an untracked .env
        raise target.invalid_source(target.record_file, "its persona must be neutral, mentor or a .md file")
    return _persona_file(target, target.root / choices.persona)


def _persona_file(target: InstallTarget, path: Path) -> str:
    text = target.read_source(path)
    if text is None:
        raise target.invalid_source(path, "your persona's file is gone")
    return _checked(target, path, text)


def _checked(target: InstallTarget, path: Path, persona: str) -> str:
    persona = "\n".join(persona.lstrip("\ufeff").splitlines()).strip()
    if re.search("[\0\ud800-\udfff]", persona):
        raise target.invalid_source(path, "it is not saved as UTF-8")
    if len(persona.split()) > MOST_PERSONA_WORDS or len(persona) > 10 * MOST_PERSONA_WORDS:
        limit = f"{MOST_PERSONA_WORDS} words and {10 * MOST_PERSONA_WORDS:,} characters"
        raise target.invalid_source(path, f"a persona is sent with every request, so its limit is {limit}")
    if "rdd:begin" in persona or "rdd:end" in persona:
        raise target.invalid_source(path, "it holds one of rdd's own marks, rdd:begin or rdd:end")
    return persona


def skills(target: InstallTarget) -> dict[str, SkillFile]:
    """Each file by its path below a skills folder. The person's skill replaces rdd's of the same name."""
    files = {}
    own = target.own_folder / "skills"
    for path in _own_skill_paths(target, own):
        text = target.read_source(path)
        if text is not None:
            executable = bool(path.stat().st_mode & stat.S_IXUSR)
            files[path.relative_to(own).as_posix()] = SkillFile(text, executable)
        if len(files) > MOST_SKILL_FILES:
            raise target.invalid_source(own, f"it has more than {MOST_SKILL_FILES:,} files")
    for path in sorted((_PACKAGE / "skills").glob("*/SKILL.md")):
        files.setdefault(f"{path.parent.name}/SKILL.md", SkillFile(path.read_text(encoding="utf-8")))
    return files


def originals(target: InstallTarget, *choices: InstallChoices) -> set[Path]:
    """Where the user's skills and persona really are, behind any links. rdd only ever reads these."""
    own = target.own_folder / "skills"
    personas = (target.root / each.persona for each in choices if each.persona not in PERSONAS)
    places = [own, *filter(os.path.isfile, personas)]
    with suppress(OSError):
        for skill in own.iterdir():
            places.append(skill)
            if not target.is_project:  # where links are refused anyway
                places += _links_below(skill)
    return {Path(os.path.realpath(place)) for place in places}


def _links_below(skill: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(skill):
        folders[:] = set(folders) - _CLUTTER
        paths = (Path(parent, name) for name in folders + names)
        yield from (path for path in paths if path.is_symlink())


def _own_skill_paths(target: InstallTarget, own: Path) -> Iterator[Path]:
    if not _is_folder(target, own):
        return
    for skill in sorted(own.iterdir()):
        if not _is_folder(target, skill) or target.read_source(skill / "SKILL.md") is None:
            continue
        for parent, folders, names in os.walk(skill):
            folders[:] = sorted(set(folders) - _CLUTTER)
            yield from (Path(parent, name) for name in sorted(set(names) - _CLUTTER))


def _is_folder(target: InstallTarget, path: Path) -> bool:
    if target.is_project and target.is_link(path):
        raise target.invalid_source(path, "a project's own files may not be links")
    return path.is_dir()
