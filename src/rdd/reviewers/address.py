"""Where the `openai` reviewer sends code, and which key goes with it. No key goes to a stranger."""

import ipaddress
import os
import re

from msgspec import Struct

from rdd.config.settings import Settings

OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_ORIGIN = re.compile(r"https://([a-z]{2}\.)?api\.openai\.com(:443)?")  # with its regions
_URL = re.compile(r"(?P<scheme>\w*://)?(?:[^/?#]*@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)")
_PRIVATE_ENDINGS = (".local", ".localhost", ".lan", ".internal", ".home.arpa")


class Address(Struct, frozen=True):
    url: str
    key_variable: str | None = None  # None if it gets no key

    @property
    def host(self) -> str:
        """With its port, if the address has one."""
        return _part(self.url, "host").lower()

    @property
    def origin(self) -> str:
        return _part(self.url, "scheme").lower() + self.host

    @property
    def shown(self) -> str:
        """Without a password or a query, either of which may be a key."""
        return self.origin + _part(self.url, "path")

    @property
    def is_openai(self) -> bool:
        return bool(_OPENAI_ORIGIN.fullmatch(self.origin))

    @property
    def is_self_hosted(self) -> bool:
        """On this machine, or on a private network."""
        name = re.sub(r":\d+$", "", self.host).strip("[]")
        try:
            return not ipaddress.ip_address(name).is_global
        except ValueError:
            return "." not in name or name.endswith(_PRIVATE_ENDINGS)


def chosen(settings: Settings) -> Address:
    from_shell = os.environ.get("OPENAI_BASE_URL", "").strip()
    from_settings = (settings.openai_base_url or "").strip()
    named_key = settings.openai_key_variable
    if not from_settings:
        return Address(from_shell or _OPENAI_URL, named_key or OPENAI_KEY)
    if from_shell:
        # The key that the settings name belongs to the endpoint that they name.
        is_same_server = Address(from_shell).origin == Address(from_settings).origin
        return Address(from_shell, named_key if named_key and is_same_server else OPENAI_KEY)
    if Address(from_settings).is_openai:
        return Address(from_settings, named_key or OPENAI_KEY)
    return Address(from_settings, named_key)


def _part(url: str, name: str) -> str:
    """Any text has parts, so that a mistyped address can be shown too."""
    found = _URL.match(url)
    return (found and found[name]) or ""
