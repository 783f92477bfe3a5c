"""All that a release stored, as text that can be reviewed, and the way back to real files.

`stored/RELEASE/` has a folder for each world: `user`, with one of everything, and one for each stage of a
review. It holds a dump of each database, an export of each repository's history, and every other file in
`files.json`. The folder that they were made in is a placeholder there.
"""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from harness import Place, sealed_environment
from models import Model

STORED = Path(__file__).with_name("stored")
REPOSITORIES = ("origin.git", "shop", "planned")
REVIEWER = "command:scripted-model"  # it is signed into receipts, so it cannot hold a path
_HERE = "<WORLD>"
# By git, or by rdd when it needs them.
_MADE_AGAIN = {
    "objects",
    "index",
    "refs",
    "packed-refs",
    "locks",
    "COMMIT_EDITMSG",
    "ORIG_HEAD",
    "FETCH_HEAD",
}


class Recorded(Place):
    """Keeps each JSON reply under its command and its outcome."""

    def __init__(self, path, env, replies):
        super().__init__(path, env)
        self.replies = replies

    def rdd(self, *words, **options):
        return self._record(words, super().rdd(*words, **options))

    def obey(self, command, **options):
        return self._record(command[1:], super().obey(command, **options))

    def _record(self, words, result):
        command = " ".join(word for word in words[:2] if not word.startswith("-"))
        self.replies.setdefault(f"{command}: {result.outcome}", result.json)
        return result


class World:
    """One user with up to two repositories and a remote."""

    def __init__(self, folder):
        self.folder, self.key, self.replies = folder, folder / "key", {}
        self.env = sealed_environment(folder) | {"RDD_REVIEWER": REVIEWER}
        self.model = Model(folder / "model")
        launcher = folder / "bin" / REVIEWER.removeprefix("command:")
        launcher.write_text(f"#!/bin/sh\nexec {self.model.name.removeprefix('command:')}\n")
        launcher.chmod(0o755)
        self.shop, self.planned = self.place("shop"), self.place("planned")

    def place(self, name):
        return Recorded(self.folder / name, self.env, self.replies)

    def make_key(self):
        """Gives the public half. The private one is never stored."""
        self.shop.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "maintainer", "-f", self.key)
        return self.key.with_suffix(".pub").read_text().strip()

    def pack(self, stored):
        stored.mkdir(parents=True)
        files = {}
        for name in (*REPOSITORIES, "home"):
            for path in sorted((self.folder / name).rglob("*")):
                relative = path.relative_to(self.folder)
                if path.is_dir() or _MADE_AGAIN & {*relative.parts}:
                    continue
                if path.suffix.startswith(".sqlite"):
                    self._keep(stored / f"{relative}.sql".replace("/", "+"), _dump(path))
                else:
                    files[str(relative)] = path.read_text().split("\n")
        self._keep(stored / "files.json", in_lines(files, depth=1))
        for name in REPOSITORIES:
            if history := self.place(name).run("git", "fast-export", "--all").stdout:
                self._keep(stored / f"{name}.fast-export", history)

    def _keep(self, path, text):
        path.write_text(text.replace(str(self.folder), _HERE))

    def unpack(self, stored):
        histories = {path.stem: self._read(path) for path in stored.glob("*.fast-export")}
        for name, history in histories.items():
            place = self.place(name)
            place.git("init", "--quiet", "--template=", "--bare" if name.endswith(".git") else "--no-bare")
            place.git("fast-import", "--quiet", stdin=history)
        for name, lines in json.loads(self._read(stored / "files.json")).items():
            self.place(".").write(name, "\n".join(lines))
        for dump in stored.glob("*.sql"):
            path = self.folder / dump.stem.replace("+", "/")
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path)) as database:
                database.executescript(f"BEGIN;\n{self._read(dump)}COMMIT;")
        for name in histories.keys() - {"origin.git"}:
            self.place(name).git("read-tree", "HEAD")
        return self

    def _read(self, path):
        return path.read_text().replace(_HERE, str(self.folder))


def in_lines(table, depth):
    """JSON with a line for each entry, down to that depth."""

    def written(value, level):
        if level == depth or not isinstance(value, dict) or not value:
            return json.dumps(value, ensure_ascii=False)
        rows = [f"{' ' * level} {json.dumps(key)}: {written(item, level + 1)}" for key, item in value.items()]
        return "{\n" + ",\n".join(rows) + f"\n{' ' * level}}}"

    return written(table, 0) + "\n"


def _dump(path):
    """Python's own dump shows blobs in hex, and cannot restore a full-text index."""
    with closing(sqlite3.connect(path)) as database:
        statements = [f"PRAGMA user_version = {database.execute('PRAGMA user_version').fetchone()[0]}"]
        kinds = {row[1]: row[2] for row in database.execute("PRAGMA table_list")}
        for name, sql in database.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"):
            if kinds.get(name) == "shadow":
                continue
            statements.append(sql)
            if name in kinds:
                rows = database.execute(
                    f"SELECT {'rowid, *' if kinds[name] == 'virtual' else '*'} FROM {name}"
                )
                columns = ", ".join(column[0] for column in rows.description)
                for row in rows:
                    statements.append(
                        f"INSERT INTO {name} ({columns}) VALUES ({', '.join(map(_literal, row))})"
                    )
    return "".join(f"{statement};\n" for statement in statements)


def _literal(value):
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bytes) and value.isascii() and b"\0" not in value:
        return f"CAST({_literal(value.decode())} AS BLOB)"
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    return str(value)


def shape_of(value):
    """The names and types in a reply, without its values."""
    if isinstance(value, dict):
        return {key: shape_of(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape_of(item) for item in value[:1]]
    names = {type(None): None, bool: "boolean", int: "number", float: "number", str: "text"}
    return names[type(value)]


def mcp_tools(place):
    """Each tool's arguments, as the server lists them."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["rdd", "mcp"], cwd=place.path, env=place.env, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)

        send(id=1, method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/list")
        tools = json.loads(server.stdout.readline())["result"]["tools"]
    return {tool["name"]: tool["inputSchema"] for tool in tools}
