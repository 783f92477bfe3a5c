"""SSH signatures, by ssh-keygen. A namespace keeps one kind of signature from passing as another."""

import base64
import os
import re
import subprocess
import tempfile
from pathlib import Path

from rdd.git.repo import Repo
from rdd.model.advice import Again, Choice, Command, Refusal

_USUAL_KEYS = ("id_ed25519", "id_ecdsa", "id_rsa", "id_ed25519_sk")
_SECONDS = 120  # time to type a passphrase


def find_key(repo: Repo, named: str | None, listed: list[str]) -> str:
    """--key; else the key that git signs with, or a usual one. One that is `listed` is preferred."""
    if named:
        if not _holds_a_key(named):
            without = Choice("Sign with your usual key instead", Again(without=("--key",)))
            raise Refusal("key_unusable", f"There is no SSH key in {named}.", choices=[without])
        return named
    keys = _usual_keys(repo)
    if keys:
        return max(keys, key=lambda key: is_listed(_public_half(key), listed))
    home = _ssh_folder()
    os.makedirs(home, mode=0o700, exist_ok=True)  # ssh-keygen makes it only in the account's own home
    create = Command("-t", "ed25519", "-f", os.path.join(home, _USUAL_KEYS[0]), program="ssh-keygen")
    message = "You have no SSH key in ~/.ssh. --key names one elsewhere."
    raise Refusal("key_unusable", message, choices=[Choice("Make one, then run this again", create)])


def usual_public_key(repo: Repo) -> str | None:
    """That of the key which `find_key` prefers, without its comment: that often names a person's machine."""
    for key in _usual_keys(repo):
        found = re.match(r"\s*+([\w@.-]++ AAAA[A-Za-z0-9+/]{40,}+=*+)", _public_half(key))
        if found and "-cert-" not in found[1]:
            return found[1]
    return None


def _ssh_folder() -> str:
    return os.path.join(os.path.expanduser("~"), ".ssh")


def _usual_keys(repo: Repo) -> list[str]:
    gits = repo.ask("config", "--path", "user.signingkey").removeprefix("key::")
    files = [os.path.join(repo.root, gits), *(os.path.join(_ssh_folder(), name) for name in _USUAL_KEYS)]
    literal = [gits] if _is_literal(gits) else []
    return [*literal, *filter(_holds_a_key, files)]


def _holds_a_key(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return bool(re.search(rb"PRIVATE KEY-----| AAAA", file.read(1000)))


def _is_literal(key: str) -> bool:
    """git's setting may be the public key itself, with the private one in an agent."""
    return " AAAA" in key


def _public_half(key: str) -> str:
    if _is_literal(key):
        return key
    file = Path(key.removesuffix(".pub") + ".pub")
    return file.read_text(errors="replace") if file.is_file() else ""


def is_listed(public_key: str, listed: list[str]) -> bool:
    return any(line.split()[:2] == public_key.split()[:2] for line in listed)


def sign(key: str, namespace: str, data: bytes) -> str:
    with tempfile.TemporaryDirectory(prefix="rdd-") as folder:
        literal = Path(folder, "key.pub")
        literal.write_bytes(os.fsencode(key))
        file = str(literal) if _is_literal(key) else key
        done = _ssh_keygen("-Y", "sign", "-f", file, "-n", namespace, stdin=data)
    if done.returncode:
        said = " ".join(word for word in done.stderr.decode(errors="replace").split() if word.strip("@"))
        hint = "A key with a passphrase needs a terminal, or an ssh-agent that holds it."
        message = f"ssh-keygen could not sign with {key}: {said}" + f"\n{hint}" * ("passphrase" in said)
        raise Refusal("key_unusable", message, needs="world")
    return done.stdout.decode()


def public_key(signature: str) -> str:
    """The key that a signature of our own making holds, as the line of a .pub file."""

    def string_at(data: bytes, start: int) -> bytes:
        return data[start + 4 : start + 4 + int.from_bytes(data[start : start + 4])]

    key = string_at(base64.b64decode(signature.split("-----")[2]), len(b"SSHSIG") + 4)  # after the version
    return f"{string_at(key, 0).decode()} {base64.b64encode(key).decode()}"


def signer(namespace: str, data: bytes, signature: str, keys: list[str]) -> str | None:
    """The fingerprint of the key that signed `data`, if it is one of `keys`."""
    with tempfile.TemporaryDirectory(prefix="rdd-") as folder:
        allowed, signed = Path(folder, "allowed"), Path(folder, "signature")
        allowed.write_bytes("".join(f"rdd {' '.join(key.split()[:2])}\n" for key in keys).encode())
        signed.write_bytes(signature.encode())
        words = ("-f", str(allowed), "-I", "rdd", "-n", namespace, "-s", str(signed))
        done = _ssh_keygen("-Y", "verify", *words, stdin=data)
    fingerprint = re.search(rb"SHA256:\S+", done.stdout)
    return fingerprint[0].decode() if fingerprint and not done.returncode else None


def _ssh_keygen(*words: str, stdin: bytes) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["ssh-keygen", *words], input=stdin, capture_output=True, timeout=_SECONDS)
    except (FileNotFoundError, subprocess.TimeoutExpired) as error:
        missing = isinstance(error, FileNotFoundError)
        problem = (
            "is not on the PATH. Install OpenSSH 8.2 or newer" if missing else "got no passphrase in time"
        )
        raise Refusal("key_unusable", f"ssh-keygen {problem}.", needs="world") from None
