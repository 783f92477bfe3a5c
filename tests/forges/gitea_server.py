"""A real Gitea on loopback, with its data in a scratch folder."""

import socket
import subprocess
import time
from pathlib import Path

import httpx
from harness import sealed_environment

TOOLS = Path(__file__).parents[2] / ".forge-under-test" / "bin"
PASSWORD = "only-on-loopback"
SCOPES = "write:repository,write:issue,read:user"  # what rdd says that a token needs
SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 2
DEFAULT_PAGING_NUM = 2
[log]
LEVEL = warn
"""


class Gitea:
    def __init__(self, folder):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self._environment = sealed_environment(folder)
        self._command = [TOOLS / "gitea", "--work-path", folder, "--config", folder / "app.ini"]
        (folder / "app.ini").write_text(SETTINGS.format(folder=folder, port=port))
        self._run("migrate")
        with open(folder / "log", "wb") as log:
            self._process = subprocess.Popen(
                [*self._command, "web"], env=self._environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 120
        while not self._is_up():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise AssertionError((folder / "log").read_text())
            time.sleep(0.2)

    def _is_up(self):
        try:
            return httpx.get(f"{self.url}/api/v1/version", trust_env=False).is_success
        except httpx.TransportError:
            return False

    def _run(self, *words):
        done = subprocess.run([*self._command, *words], env=self._environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def stop(self):
        self._process.kill()
        self._process.wait()

    def add_user(self, name):
        account = ("--username", name, "--password", PASSWORD, "--email", f"{name}@example.com")
        self._run("admin", "user", "create", *account, "--must-change-password=false")

    def token(self, name, scopes=SCOPES):
        options = ("--username", name, "--token-name", scopes, "--scopes", scopes, "--raw")
        return self._run("admin", "user", "generate-access-token", *options).split()[-1]

    def call(self, user, method, path, **payload):
        url = f"{self.url}/api/v1{path}"
        response = httpx.request(
            method, url, json=payload or None, auth=(user, PASSWORD), trust_env=False, timeout=60
        )
        assert response.is_success, response.text
        return response.json() if response.content else None
