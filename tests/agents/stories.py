"""What the configurator's tests share."""

import json

from rdd.agents.jsonc import Document

EVERY_AGENT = [
    word
    for name in ("claude", "codex", "opencode", "cursor", "pi", "gemini", "generic")
    for word in ("--agent", name)
]
SETTINGS = """\
// my settings
{
\t"permissions": {"deny": ["Bash(rm:*)",],}, /* strict */
\t"hooks": {
\t\t"Stop": [
\t\t\t{"hooks": [{"type": "command", "command": "say done"}]}, // mine
\t\t],
\t},
}"""


def picture(place):
    """Every file, link and folder with its permissions, less git's folder and rdd's own data."""
    found = {}
    for path in place.path.rglob("*"):
        name = path.relative_to(place.path).as_posix()
        if not {".git", ".local"} & {*name.split("/")}:
            content = path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
            found[name] = (content, path.lstat().st_mode)
    return found


def parsed(place, path):
    return Document(place.read(path)).get([])


def edit_json(place, path, change):
    """As an agent does when it saves a setting: the whole file is written anew."""
    value = parsed(place, path)
    change(value)
    place.write(path, json.dumps(value, indent=4, sort_keys=True))


def lived_in(home):
    home.write(".claude/settings.json", SETTINGS)
    home.write(".claude/CLAUDE.md", "\ufeff# Mine\r\nno final newline")
    home.write(".claude.json", '{"numStartups":3,"mcpServers":{}}').chmod(0o600)
    home.write(".codex/config.toml", 'model = "mine"\n')
    home.write(".codex/AGENTS.md", "caf\xe9\n".encode("latin-1"))
    home.write(".config/opencode/opencode.jsonc", '{\r\n  // theme\r\n  "theme": "x" // dark\r\n}\r\n')
    home.write(".cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}')
    home.write(".cursor/mcp.json", "")
    home.write(".gemini/settings.json", "{\n}\n")
    home.write(".gemini/GEMINI.md", "")
    (home.path / ".agents/skills").mkdir(parents=True)
