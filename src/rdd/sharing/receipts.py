"""Signed receipts in git refs, filed under the content that they vouch for.

Each key in each clone has a ref of its own, so two who share at the same moment never race for one;
readers merge them all. A clone made anew in the same place merges its old ref before it adds to it.
"""

import platform
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from rdd.git import receipt_refs
from rdd.git.repo import Repo
from rdd.git.snapshot import Snapshot
from rdd.model.change import MOST_FILE_BYTES, Version
from rdd.model.receipt import REFS, Receipt, SharedLink, Step, Withdrawal
from rdd.secrets import redact
from rdd.sharing import signatures
from rdd.support.hashes import sha256

FORMAT = 1
_NAMESPACE = "rdd-receipt"
_MOST_BUNDLE_BYTES = MOST_FILE_BYTES // 2  # a larger file would not be read


class Bundle(msgspec.Struct, omit_defaults=True):
    format: int
    receipts: list[tuple[Receipt, list[SharedLink]]]
    withdrawals: list[Withdrawal] = []  # the refs only ever grow, so a receipt cannot simply be deleted


class Signed(msgspec.Struct):
    bundle: msgspec.Raw
    signature: str


def _folder(path: str, after: Version | None) -> str:
    name = sha256(msgspec.json.encode((path, after))).hexdigest()
    return f"{name[:2]}/{name[2:32]}"


def refspec(remote: str) -> str:
    """Fetches a remote's receipts beside our own, as remote-tracking branches are: it can never conflict."""
    return f"+{REFS}*:{REFS}{remote}/*"


def write(
    repo: Repo, steps: list[Step], withdrawals: list[Withdrawal], key: str, remote: str | None
) -> tuple[str, str]:
    """Returns the ref, and the public key that signed. Fetch from `remote` first."""
    bundles = [
        (data, {_folder(step.link.edit.path, step.link.edit.after) for step in batch})
        for data, batch in (_bundles(steps) if steps else [])
    ]
    if withdrawals:
        folders = {_folder(withdrawal.path, withdrawal.version) for withdrawal in withdrawals}
        folders |= {_folder(withdrawal.path, None) for withdrawal in withdrawals}  # to be found on any base
        bundles.append((msgspec.json.encode(Bundle(FORMAT, [], withdrawals)), folders))
    signed = [
        (Signed(msgspec.Raw(data), signatures.sign(key, _NAMESPACE, data)), folders)
        for data, folders in bundles
    ]
    public_key = signatures.public_key(signed[0][0].signature)
    name = sha256(repr((public_key, platform.node(), repo.common_dir)).encode()).hexdigest()[:16]
    filed = [(msgspec.json.encode(bundle), folders) for bundle, folders in signed]
    earlier = receipt_refs.tips(repo, f"{REFS}{remote}/{name}") if remote else []
    receipt_refs.add(repo, REFS + name, filed, earlier)
    return REFS + name, public_key


def _bundles(steps: list[Step]) -> list[tuple[bytes, list[Step]]]:
    grouped: dict[bytes, tuple[Receipt, list[SharedLink]]] = {}
    for link, receipt, _ in steps:
        # A reviewer's command line may hold a token, and a lens's words may quote code.
        reviewers = [redact(name) for name in receipt.reviewers]
        raised = [replace(one, reason="a lens says that this touches security") for one in receipt.raised]
        safe = replace(receipt, reviewers=reviewers, raised=raised)
        grouped.setdefault(msgspec.json.encode(safe), (safe, []))[1].append(
            SharedLink(*msgspec.structs.astuple(link))
        )
    data, half = msgspec.json.encode(Bundle(FORMAT, list(grouped.values()))), len(steps) // 2
    if len(data) > _MOST_BUNDLE_BYTES and half:
        return _bundles(steps[:half]) + _bundles(steps[half:])
    return [(data, steps)]


class _Filing(NamedTuple):
    """What one verified bundle says, by folder."""

    links: dict[str, list[Step]]
    withdrawals: list[Withdrawal]


class SharedReceipts:
    """The links in the fetched refs that one of `signers` signed. Others are as if they were not there."""

    def __init__(self, snapshot: Snapshot, signers: list[str]) -> None:
        self._snapshot, self._signers = snapshot, signers
        self._verified: dict[str, _Filing] = {}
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

    def recent(self, path: str) -> list[Step]:
        return []  # they carry no code, so they cannot be replayed

    def leading_to(self, path: str, after: Version | None) -> list[Step]:
        folder, withdrawals = _folder(path, after), self.withdrawals(path, after)
        steps = [step for filing in self._filings(folder) for step in filing.links.get(folder, [])]
        return [step for step in steps if not any(one.voids(step.link, step.receipt) for one in withdrawals)]

    def withdrawals(self, path: str, version: Version | None) -> list[Withdrawal]:
        filings = [*self._filings(_folder(path, version)), *self._filings(_folder(path, None))]
        withdrawals = [one for filing in filings for one in filing.withdrawals if one.path == path]
        return [replace(one, reviews=one.reviews or self._reviews_of(one)) for one in withdrawals]

    def _reviews_of(self, withdrawal: Withdrawal) -> list[str]:
        """A teammate's rdd may name only the version. These vouched for it."""
        folder = _folder(withdrawal.path, withdrawal.version)
        filings = self._filings(folder)
        return sorted({step.receipt.review for filing in filings for step in filing.links.get(folder, [])})

    def _filings(self, folder: str) -> list[_Filing]:
        return [self._read(oid) for oid in sorted(self.blobs.get(folder, ()))]

    def _read(self, oid: str) -> _Filing:
        if oid not in self._verified:
            self._verified[oid] = self._verify(oid)
            if not any(self._verified[oid]):
                self.rejected += 1
        return self._verified[oid]

    def _verify(self, oid: str) -> _Filing:
        filing = _Filing({}, [])
        try:
            signed = msgspec.json.decode(self._snapshot.objects.read(oid) or b"", type=Signed)
            bundle = msgspec.json.decode(signed.bundle, type=Bundle)
        except (ValueError, RecursionError):
            return filing
        signer = signatures.signer(_NAMESPACE, bytes(signed.bundle), signed.signature, self._signers)
        if not signer or bundle.format != FORMAT:
            return filing
        for receipt, links in bundle.receipts:
            for link in links:
                step = Step(link.as_link(), replace(receipt, signer=signer))
                filing.links.setdefault(_folder(link.edit.path, link.edit.after), []).append(step)
        filing.withdrawals.extend(bundle.withdrawals)
        return filing
