"""Hand prompts to a reader as files, and take its replies back."""

import shlex
import subprocess
from pathlib import Path
from string import Template

import msgspec
from binary import Failed
from study import write


class Reader:
    """The reply to NAME.prompt.md is NAME.reply.json. A `command` writes it, or else someone outside."""

    def __init__(self, folder: Path, command: str | None) -> None:
        self.folder, self.command = folder, command
        self.waiting: list[Path] = []

    def reply_file(self, name: str) -> Path:
        return self.folder / f"{name}.reply.json"

    def ask(self, name: str, prompt: str, cwd: Path | None = None) -> str | None:
        prompt_file, reply_file = self.folder / f"{name}.prompt.md", self.reply_file(name)
        write(prompt_file, prompt)
        if self.command and not reply_file.exists():
            argv = shlex.split(self.command)
            done = subprocess.run(
                argv, cwd=cwd or self.folder, input=prompt, capture_output=True, encoding="utf-8"
            )
            if done.returncode:
                raise Failed(f"{argv[0]} exited with {done.returncode}: {done.stderr.strip()[-300:]}")
            write(reply_file, done.stdout)
        if reply_file.exists():
            return reply_file.read_text(encoding="utf-8-sig")
        self.waiting.append(prompt_file)
        return None

    def ask_for(self, shape: type, name: str, prompt: str, cwd: Path):
        reply = self.ask(name, prompt, cwd)
        if reply is None:
            return None
        try:
            return msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=shape)
        except msgspec.DecodeError as error:
            raise Failed(f"mend or delete {self.reply_file(name)}: {error}") from None


def prompt_from(template: str, **values: object) -> str:
    text = (Path(__file__).parent / "prompts" / f"{template}.md").read_text(encoding="utf-8")
    return Template(text).substitute(values)
