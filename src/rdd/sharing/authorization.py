"""A maintainer's signature on one action on one frozen change."""

import base64

import msgspec

from rdd.sharing import signatures

_NAMESPACE = "rdd-authorization"
_PREFIX = "rdd1."


class Grant(msgspec.Struct, frozen=True, array_like=True):
    action: str
    finding: str
    change: str  # the round's key, which is the same in every clone


class Invalid(Exception):
    """Its text completes the sentence "The authorization …"."""


def issue(grant: Grant, key: str) -> tuple[str, str]:
    """The token, and the public key that signed it."""
    signature = signatures.sign(key, _NAMESPACE, msgspec.json.encode(grant))
    token = _PREFIX + base64.urlsafe_b64encode(msgspec.json.encode((grant, signature))).decode()
    return token, signatures.public_key(signature)


def verify(token: str, wanted: Grant, maintainers: list[str]) -> str:
    """The fingerprint of the maintainer who signed exactly `wanted`."""
    try:
        packed = base64.urlsafe_b64decode("".join(token.split()).removeprefix(_PREFIX))
        grant, signature = msgspec.json.decode(packed, type=tuple[Grant, str])
    except ValueError:
        raise Invalid("is not one that rdd issued") from None
    if grant != wanted:
        raise Invalid("was signed for another finding, or for another state of the change")
    if fingerprint := signatures.signer(_NAMESPACE, msgspec.json.encode(wanted), signature, maintainers):
        return fingerprint
    raise Invalid("is not signed by a key that the policy lists under `maintainers`")
