"""SSH signatures, by ssh-keygen. A namespace keeps one kind of signature from passing as another."""

import os
import re
import subprocess
import tempfile

from rdd.advice import Again, Choice, Command, Refusal
from rdd.git.repo import Repo

_USUAL_KEYS = ("id_ed25519", "id_ecdsa", "id_rsa", "id_ed25519_sk")
_SECONDS = 120  # time to type a passphrase


def find_key(repo: Repo, named: str | None) -> str:
    """--key, then the key that git signs with, then the usual ones."""
    if named:
        if not os.path.isfile(named):
            raise Refusal("key_unusable", f"There is no key at {named}.", next=Again(without=("--key",)))
        return named
    usual = [os.path.join(os.path.expanduser("~"), ".ssh", name) for name in _USUAL_KEYS]
    for key in (repo.ask("config", "--path", "user.signingkey"), *usual):
        if os.path.isfile(key):
            return key
    create = Choice("Make one", Command("-t", "ed25519", program="ssh-keygen"))
    raise Refusal(
        "key_unusable", "You have no SSH key in ~/.ssh. --key names one elsewhere.", choices=[create]
    )


def sign(key: str, namespace: str, data: bytes) -> str:
    done = _ssh_keygen("-Y", "sign", "-f", key, "-n", namespace, stdin=data)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise Refusal("key_unusable", f"ssh-keygen could not sign with {key}: {said}", needs="world")
    return done.stdout.decode()


def signer(namespace: str, data: bytes, signature: str, keys: list[str] | None) -> str | None:
    """The fingerprint of the key that signed `data`, if it is one of `keys`. With None, any key will do."""
    with tempfile.TemporaryDirectory(prefix="rdd-") as folder:
        allowed, signed = os.path.join(folder, "allowed"), os.path.join(folder, "signature")
        with open(allowed, "wb") as listing, open(signed, "wb") as file:
            listing.write("".join(f"rdd {key}\n" for key in keys or []).encode())
            file.write(signature.encode())
        check = ["check-novalidate"] if keys is None else ["verify", "-f", allowed, "-I", "rdd"]
        done = _ssh_keygen("-Y", *check, "-n", namespace, "-s", signed, stdin=data)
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
