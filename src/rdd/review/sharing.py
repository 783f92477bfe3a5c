"""Signed receipts in git refs, filed under the content that they vouch for.

Each key has a ref of its own, so teammates who share at the same moment never race for one; readers
merge them all. One key used on two machines merges its ref before it adds to it.
"""

import hashlib
from collections.abc import Iterable
from functools import cached_property

import msgspec
from msgspec.structs import replace

from rdd.change import Version
from rdd.git import shelf
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.records import Link, Receipt, Vouching
from rdd.review import signatures

REFS = "refs/rdd/receipts/"
FORMAT = 1
_NAMESPACE = "rdd-receipt"
_LINKS_PER_BUNDLE = 2000  # keeps each under the size of file that rdd reads


class Bundle(msgspec.Struct):
    format: int
    receipts: list[tuple[Receipt, list[Link]]]


class Signed(msgspec.Struct):
    bundle: msgspec.Raw
    signature: str


def _folder(path: str, after: Version | None) -> str:
    name = hashlib.sha256(msgspec.json.encode((path, after))).hexdigest()
    return f"{name[:2]}/{name[2:32]}"


def share(
    repo: Repo, steps: Iterable[tuple[Link, Receipt]], key: str, remote: str | None, signers: list[str]
) -> tuple[str, bool]:
    """Returns the ref, and whether the key is one of `signers`."""
    every = list(dict(steps).items())
    for start in range(0, len(every), _LINKS_PER_BUNDLE):
        batch = every[start : start + _LINKS_PER_BUNDLE]
        grouped: dict[bytes, tuple[Receipt, list[Link]]] = {}
        for link, receipt in batch:
            grouped.setdefault(msgspec.json.encode(receipt), (receipt, []))[1].append(link)
        bundle = msgspec.json.encode(Bundle(FORMAT, list(grouped.values())))
        signature = signatures.sign(key, _NAMESPACE, bundle)
        fingerprint = signatures.signer(_NAMESPACE, bundle, signature, None) or ""
        ref = REFS + hashlib.sha256(fingerprint.encode()).hexdigest()[:16]
        data = msgspec.json.encode(Signed(msgspec.Raw(bundle), signature))
        folders = [_folder(link.edit.path, link.edit.after) for link, _ in batch]
        shelf.add(repo, ref, data, folders, shelf.fetch(repo, remote, ref) if remote else None)
    return ref, bool(signatures.signer(_NAMESPACE, bundle, signature, signers))


class Shared:
    """The links in the fetched refs that one of `signers` signed. Others are as if they were not there."""

    def __init__(self, snapshot: Snapshot, signers: list[str]) -> None:
        self._snapshot, self._signers = snapshot, signers
        self._verified: dict[str, dict[str, list[Vouching]]] = {}
        self.rejected = 0

    @cached_property
    def blobs(self) -> dict[str, set[str]]:
        """By folder."""
        repo = self._snapshot.repo
        blobs: dict[str, set[str]] = {}
        for tip in shelf.tips(repo, REFS):
            for path, oid in shelf.listing(repo, tip).items():
                blobs.setdefault(path.rpartition("/")[0], set()).add(oid)
        return blobs

    def linked_paths(self, paths: list[str]) -> set[str]:
        return set(paths) if self.blobs else set()

    def recent_links(self, path: str, most: int) -> list[Vouching]:
        return []  # they carry no code, so they cannot be replayed

    def links_to(self, path: str, after: Version | None) -> list[Vouching]:
        folder = _folder(path, after)
        return [
            link for oid in sorted(self.blobs.get(folder, ())) for link in self._read(oid).get(folder, [])
        ]

    def _read(self, oid: str) -> dict[str, list[Vouching]]:
        if oid not in self._verified:
            by_folder = self._verified.setdefault(oid, {})
            for receipt, links in self._verify(oid):
                for link in links:
                    by_folder.setdefault(_folder(link.edit.path, link.edit.after), []).append(
                        (0, link, receipt)
                    )
            self.rejected += not by_folder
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
