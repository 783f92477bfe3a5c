"""What this package needs of the frozen tree, and which of its files a reviewer may see."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from rdd.model.change import lines_of
from rdd.model.readable import Readable
from rdd.secrets import redact_apart

# Any value in these may be a secret, whatever its name, so redaction cannot be relied on.
_HOLDS_SECRETS = re.compile(
    r"(?:^|/)(?:\.env(?:\.(?!example$|sample$|template$|dist$)[^/]*)?|\.envrc|[._]netrc|\.npmrc|\.pypirc"
    r"|\.pgpass|\.htpasswd|\.git-credentials|\.dockercfg|id_(?:rsa|dsa|ecdsa|ed25519)|kubeconfig"
    r"|\.?(?:secrets?|credentials)(?:\.(?:json|ya?ml|toml|ini|txt|properties))?)$"
    r"|\.(?:env|pem|key|ppk|p8|tfstate|tfvars)$",
    re.IGNORECASE,
)


class Tree(Protocol):
    def paths(self) -> list[str]: ...

    def is_whole(self) -> bool:
        """False if this clone lacks some of the tree's files."""

    def read_each(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The text files among `paths`, in that order."""


def holds_secrets(path: str) -> bool:
    return bool(_HOLDS_SECRETS.search(path))


def readable_paths(tree: Tree) -> list[str]:
    return [path for path in tree.paths() if not holds_secrets(path)]


def readable_text(tree: Tree, path: str) -> str | None:
    """A file's text, not yet redacted. None if no reviewer could have been shown the file."""
    if holds_secrets(path):
        return None
    content = dict(tree.read_each([path])).get(path)
    return None if content is None else Readable(content).text


def redacted_lines(content: bytes) -> list[str]:
    """The whole file is redacted before anything is cut from it, because a key spans lines."""
    return lines_of(redact_apart(Readable(content).text))
