"""Signed receipts in git refs, filed under the content that they vouch for.

Each key in each clone has a ref of its own, so two who share at the same moment never race for one;
readers merge them all. A clone made anew in the same place merges its old ref before it adds to it.
"""

import hashlib
import platform
from functools import cached_property

import msgspec
from msgspec.structs import replace

from rdd.git import receipt_refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import MOST_FILE_BYTES, Version
from rdd.model.receipt import Link, Receipt, ReceiptLink
from rdd.sharing import signatures
from rdd.support.secrets import redact

REFS = "refs/rdd/receipts/"
FORMAT = 1
_NAMESPACE = "rdd-receipt"
_MOST_BUNDLE_BYTES = MOST_FILE_BYTES // 2  # a larger file would not be read


class Bundle(msgspec.Struct):
    format: int
    receipts: list[tuple[Receipt, list[Link]]]


class Signed(msgspec.Struct):
    bundle: msgspec.Raw
    signature: str


def _folder(path: str, after: Version | None) -> str:
    name = hashlib.sha256(msgspec.json.encode((path, after))).hexdigest()
    return f"{name[:2]}/{name[2:32]}"


def refspec(remote: str) -> str:
    """Fetches a remote's receipts beside our own, as remote-tracking branches are: it can never conflict."""
    return f"+{REFS}*:{REFS}{remote}/*"


def write(repo: Repo, steps: list[ReceiptLink], key: str, remote: str | None) -> tuple[str, str]:
    """Returns the ref, and the public key that signed. Fetch from `remote` first."""
    signed = [
        (Signed(msgspec.Raw(data), signatures.sign(key, _NAMESPACE, data)), batch)
        for data, batch in _bundles(steps)
    ]
    public_key = signatures.public_key(signed[0][0].signature)
    name = hashlib.sha256(repr((public_key, platform.node(), repo.common_dir)).encode()).hexdigest()[:16]
    filed = [
        (msgspec.json.encode(bundle), {_folder(link.edit.path, link.edit.after) for link, _, _ in batch})
        for bundle, batch in signed
    ]
    receipt_refs.add(
        repo, REFS + name, filed, receipt_refs.tips(repo, f"{REFS}{remote}/{name}") if remote else []
    )
    return REFS + name, public_key


def _bundles(steps: list[ReceiptLink]) -> list[tuple[bytes, list[ReceiptLink]]]:
    grouped: dict[bytes, tuple[Receipt, list[Link]]] = {}
    for link, receipt, _ in steps:
        # A reviewer's command line may hold a token.
        safe = replace(receipt, reviewers=[redact(name) for name in receipt.reviewers])
        grouped.setdefault(msgspec.json.encode(safe), (safe, []))[1].append(link)
    data, half = msgspec.json.encode(Bundle(FORMAT, list(grouped.values()))), len(steps) // 2
    if len(data) > _MOST_BUNDLE_BYTES and half:
        return _bundles(steps[:half]) + _bundles(steps[half:])
    return [(data, steps)]


class SharedReceipts:
    """The links in the fetched refs that one of `signers` signed. Others are as if they were not there."""

    def __init__(self, snapshot: Snapshot, signers: list[str]) -> None:
        self._snapshot, self._signers = snapshot, signers
        self._verified: dict[str, dict[str, list[ReceiptLink]]] = {}
        self.rejected = 0

    @cached_property
    def blobs(self) -> dict[str, set[str]]:
        """By folder."""
        repo = self._snapshot.repo
        blobs: dict[str, set[str]] = {}
        for path, oid in receipt_refs.listing(repo, receipt_refs.tips(repo, REFS)):
            blobs.setdefault(path.rpartition("/")[0], set()).add(oid)
        return blobs

    def linked_paths(self, paths: list[str]) -> set[str]:
        return set(paths) if self.blobs else set()

    def recent_links(self, path: str, most: int) -> list[ReceiptLink]:
        return []  # they carry no code, so they cannot be replayed

    def links_to(self, path: str, after: Version | None) -> list[ReceiptLink]:
        folder = _folder(path, after)
        return [
            link for oid in sorted(self.blobs.get(folder, ())) for link in self._read(oid).get(folder, [])
        ]

    def _read(self, oid: str) -> dict[str, list[ReceiptLink]]:
        if oid not in self._verified:
            by_folder = self._verified.setdefault(oid, {})
            for receipt, links in self._verify(oid):
                for link in links:
                    by_folder.setdefault(_folder(link.edit.path, link.edit.after), []).append(
                        ReceiptLink(link, receipt)
                    )
            if not by_folder:
                self.rejected += 1
        return self._verified[oid]

    def _verify(self, oid: str) -> list[tuple[Receipt, list[Link]]]:
        try:
            signed = msgspec.json.decode(self._snapshot.objects.read(oid) or b"", type=Signed)
            bundle = msgspec.json.decode(signed.bundle, type=Bundle)
        except (ValueError, RecursionError):
            return []
        signer = signatures.signer(_NAMESPACE, bytes(signed.bundle), signed.signature, self._signers)
        if not signer or bundle.format != FORMAT:
            return []
        return [(replace(receipt, signer=signer), links) for receipt, links in bundle.receipts]
