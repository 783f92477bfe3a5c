"""What the words in identifiers are about, and how much it matters where they stand."""

import re
from functools import lru_cache
from itertools import groupby, pairwise

from msgspec import Struct

from rdd.model.risk import Lens


class Topic(Struct, frozen=True):
    name: str
    about: str
    removed: int  # points when the change leaves fewer of its words
    changed: int  # when one is on a changed line
    around: int  # when one is in the path, or names the function or class
    lens: Lens
    words: str  # `stem*` matches any ending; two words in a row match as one (`api_key`, `logIn`)


# fmt: off
TOPICS = (
    Topic("identity", "signing in", 10, 10, 10, "risk",
          "auth authn authenticat* unauthenticat* login signin signup logout password passwd passphrase "
          "oauth* oidc openid saml sso jwt jwk jws mfa totp webauthn passkey csrf xsrf impersonat*"),
    Topic("permission", "permissions", 10, 10, 10, "risk",
          "authz authoriz* authoris* unauthoriz* permission privilege* rbac acl superuser isadmin isstaff "
          "requireadmin adminrequired adminonly ensureadmin hasrole requirerole isowner onlyowner "
          "accesscontrol accessdenied hasperm hasaccess checkaccess canaccess isgranted setuid setgid"),
    Topic("secret", "secrets", 10, 10, 10, "risk",
          "secret credential apikey privatekey accesstoken refreshtoken sessiontoken idtoken apitoken "
          "signingkey masterkey bearer keychain keyring"),
    Topic("crypto", "cryptography", 10, 10, 10, "risk",
          "crypt* encrypt* decrypt* cipher* hmac bcrypt scrypt argon pbkdf aes rsa ecdsa fernet "
          "verifysignature"),
    Topic("money", "money", 10, 10, 10, "risk",
          "payment billing refund* payout chargeback creditcard cardnumber chargecard withdraw*"),
    Topic("security", "security", 8, 1, 3, "risk",
          "secur* insecure sandbox* untrusted xss ssrf xxe cors csp seccomp apparmor selinux traversal "
          "malicious dangerous unsafe sensitive redact*"),
    Topic("access", "who may do what", 5, 1, 1, "risk",
          "admin role owner* allowed allowlist* whitelist* blocklist* blacklist* deny* denied "
          "disallow* forbid* permit* grant* restrict* protect protection trust* policy perm revok* banned "
          "tenant currentuser userid"),
    Topic("session", "sessions and tokens", 3, 2, 2, "risk", "session cookie token nonce expir* otp ldap"),
    Topic("transport", "certificates and signatures", 3, 0, 1, "risk",
          "tls ssl cert certificate* signature signed digest sha checksum integrity fingerprint salt "
          "random urandom encrypted"),
    Topic("amount", "amounts of money", 4, 4, 4, "risk",
          "price invoice charge amount balance currency discount wallet tax cent stripe ledger"),
    Topic("escaping", "escaping", 8, 1, 1, "risk",
          "escap* unescap* saniti* quote quoted unquote shellquote htmlspecialchars htmlentities "
          "encodeuri urlencode scrub* purif* striptags"),
    Topic("cleaning", "cleaning input", 1, 1, 1, "risk",
          "normaliz* normalis* canonical* clean cleaned strip* encod* decod* lower lowercase "
          "startswith endswith hasprefix hassuffix"),
    Topic("validation", "validation", 4, 1, 1, "reliability",
          "valid validat* verif* check ensure* enforc* sanity guard safe safely"),
    Topic("rejection", "rejecting input", 4, 1, 0, "reliability",
          "invalid illegal malformed reject* refus* bad corrupt* unexpected mismatch* violation truncated"),
    Topic("limit", "a limit", 3, 1, 2, "resilience",
          "max maximum limit* overflow* underflow* exceed* toolong toolarge toobig toomany toodeep "
          "tooshort toosmall depth quota throttl* bounds bounded clamp* saturating budget recursion capped"),
    Topic("size", "sizes and buffers", 3, 1, 1, "resilience",
          "len length size sizeof strlen buf buffer byte offset chunk*"),
    Topic("memory", "raw memory", 1, 2, 0, "resilience",
          "memcpy memmove memset malloc calloc realloc alloc free strcpy strncpy strcat"),
    Topic("file-path", "file paths", 4, 2, 2, "risk",
          "realpath abspath basename isabs isabsolute symlink* readlink lstat nofollow pathname "
          "evalsymlinks relativeto relpath chmod chown umask tempfile mktemp mkstemp zip unzip tar "
          "archive upload*"),
    Topic("address", "addresses", 2, 1, 3, "risk",
          "url uri redirect* origin host hostname domain scheme protocol proxy referer referrer forwarded "
          "href ip loopback"),
    Topic("request", "requests", 4, 0, 1, "risk",
          "header http request req middleware multipart payload webhook websocket packet frame contenttype "
          "contentlength controller"),
    Topic("parsing", "parsing", 1, 0, 1, "reliability",
          "parse parser parsed deserializ* unserializ* unmarshal* decoder decompress* inflate unpack* "
          "reader"),
    Topic("markup", "markup", 2, 1, 1, "risk", "html xml svg doctype entity markdown sql"),
    Topic("process", "other processes", 2, 2, 2, "risk", "shell spawn* subprocess popen sudo argv eval"),
    Topic("concurrency", "concurrency", 1, 0, 0, "resilience",
          "lock unlock mutex atomic* synchronized semaphore volatile thread* transaction rollback"),
    Topic("recovery", "failure and recovery", 1, 0, 0, "resilience",
          "timeout deadline retry retries backoff catch except rescue finally recover cancel* fallback"),
)
# fmt: on

_BY_WORD = {word: topic for topic in TOPICS for word in topic.words.split()}
_SHORTEST_STEM = 4
_STEMS = sorted((word.removesuffix("*"), topic) for word, topic in _BY_WORD.items() if word.endswith("*"))
_STEMS_BY_START = {
    start: list(stems) for start, stems in groupby(_STEMS, lambda row: row[0][:_SHORTEST_STEM])
}
_WORD = r"[A-Z]{2,}+(?![a-z])|[A-Z]+?(?=[A-Z][a-z])|[A-Z]?[a-z]++"
_LONGEST_IDENTIFIER = 80  # longer is data


def identifiers(text: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*+", text)


def words_of(identifier: str) -> list[str]:
    return [word.lower() for word in re.findall(_WORD, identifier)]


@lru_cache(maxsize=8192)
def topics_of(identifier: str) -> tuple[Topic, ...]:
    if len(identifier) > _LONGEST_IDENTIFIER:
        return ()
    words = words_of(identifier)
    found = [_topic(word) for word in words]
    found += [_BY_WORD.get(word + following) for word, following in pairwise(words)]
    return tuple(dict.fromkeys(filter(None, found)))


def _topic(word: str) -> Topic | None:
    whole = _BY_WORD.get(word) or _BY_WORD.get(word.removesuffix("s"))
    if whole:
        return whole
    for stem, topic in _STEMS_BY_START.get(word[:_SHORTEST_STEM], ()):
        if word.startswith(stem):
            return topic
    return None
