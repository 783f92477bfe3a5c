"""What agents are given to read: the instructions, the persona and the skills."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from rdd.agents.install_target import Choices, InstallTarget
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


def instructions(site: InstallTarget, choices: Choices) -> str:
    return f"{packaged('instructions.md')}\n{_persona(site, choices)}".strip()


def choose_persona(site: InstallTarget, choices: Choices, persona: str, cwd: str) -> None:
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
    elif site.scope == "user" or (path.is_relative_to(site.root) and path.suffix == ".md"):
        choices.persona = site.name(path)
    else:
        choices.persona, choices.persona_text = "custom", _persona_file(InstallTarget("user"), path)


def _persona(site: InstallTarget, choices: Choices) -> str:
    if choices.persona_text:
        return _checked(site, site.record_file, choices.persona_text)
    if choices.persona in PERSONAS:
        return packaged(f"{choices.persona}.md")
    if site.scope == "project" and not choices.persona.endswith(".md"):  # it could name an untracked .env
        raise site.mistake(site.record_file, "its persona must be neutral, mentor or a .md file")
    return _persona_file(site, site.root / choices.persona)


def _persona_file(site: InstallTarget, path: Path) -> str:
    if (text := site.source(path)) is None:
        raise site.mistake(path, "your persona's file is gone")
    return _checked(site, path, text)


def _checked(site: InstallTarget, path: Path, persona: str) -> str:
    persona = "\n".join(persona.lstrip("\ufeff").splitlines()).strip()
    if re.search("[\0\ud800-\udfff]", persona):
        raise site.mistake(path, "it is not saved as UTF-8")
    if len(persona.split()) > MOST_PERSONA_WORDS or len(persona) > 10 * MOST_PERSONA_WORDS:
        limit = f"{MOST_PERSONA_WORDS} words and {10 * MOST_PERSONA_WORDS:,} characters"
        raise site.mistake(path, f"a persona is sent with every request, so its limit is {limit}")
    if "rdd:begin" in persona or "rdd:end" in persona:
        raise site.mistake(path, "it holds one of rdd's own marks, rdd:begin or rdd:end")
    return persona


def skills(site: InstallTarget) -> dict[str, SkillFile]:
    """Each file by its path below a skills folder. The person's skill replaces rdd's of the same name."""
    files = {}
    own = site.own / "skills"
    for folder in sorted(own.iterdir()) if _is_folder(site, own) else []:
        if not (_is_folder(site, folder) and site.source(folder / "SKILL.md") is not None):
            continue
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(set(folders) - _CLUTTER)
            for path in (Path(parent, name) for name in sorted(set(names) - _CLUTTER)):
                if (text := site.source(path)) is not None:
                    runs = bool(path.stat().st_mode & 0o100)
                    files[path.relative_to(own).as_posix()] = SkillFile(text, runs)
                if len(files) > MOST_SKILL_FILES:
                    raise site.mistake(own, f"it has more than {MOST_SKILL_FILES:,} files")
    for path in sorted((_PACKAGE / "skills").glob("*/SKILL.md")):
        files.setdefault(f"{path.parent.name}/SKILL.md", SkillFile(path.read_text(encoding="utf-8")))
    return files


def _is_folder(site: InstallTarget, path: Path) -> bool:
    if site.scope == "project" and path.is_symlink():
        raise site.mistake(path, "a project's own files may not be links")
    return path.is_dir()
