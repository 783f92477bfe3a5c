"""What the name of a setting says about its value."""

import re
from functools import lru_cache

# These promise a secret wherever they stand in a name, as in `DB_PASSWORD_REPLICA`.
_TELLING = r"pass ?(?:w(?:or)?d|phrase|code)s?|secrets?\b|credentials?|\bcreds\b|webhooks? (?:url|uri)"
# These only as its last word: `token_endpoint` and `key_size` are about a secret.
_TELLING_LAST = (
    r"(?:pwd|\b(?:pw|pass|pat|pin|psk|salt|pepper|mnemonic|seed phrase|auth|authorization|webhook|jwt|bearer"
    r"|cookie)|(?:root|bind|db|admin)pw|(?:require|db|store|key|user|admin)pass|masterauth|token"
    r"|\w key(?: base| data)?|(?:api|access|secret|private|auth|master|license|shared) ?keys?"
    r"|(?:api|access|auth) ?tokens)$"
)
_OPENS_NOTHING = (
    r"\b(?:public|publishable|pub|cache|primary|foreign|sort|partition|hash|range|routing|topology|label|hot"
    r"|short|group|project|site|unique|row|translation|meta|id|password|user|username|secret \w++) ?key$"
    r"|\b(?:proxy|fastcgi|uwsgi|grpc|scgi) pass$"
)
_STAGE = r"(?: (?:prod|production|live|dev|test|stage|staging|local|old|new|default|value|b|base|\d++)){1,3}$"
_ABOUT = (
    r"\b(?:files?|paths?|dir|directory|location|url|uri|endpoint|host|hostname|server|address|port|names?|id"
    r"|ids|arn|ref|type|kind|class|format|encoder|encoding|encryption|algorithm|hashers?|policy|provider|store"
    r"|manager|driver|method|mode|field|param|parameter|property|header|label|title|description|message|text"
    r"|prompt|hint|help|placeholder|pattern|regex|length|size|min|max|minimum|maximum|count|limit|attempts|age"
    r"|ttl|timeout|expiry|expiration|expires?|lifetime|validity|duration|interval|rotation|reset|enabled"
    r"|required|env|var|variable|command|cmd|helper|source|version|namespace|prefix|issuer|audience|scopes?"
    r"|region|username|external|environment|target|mount|authentication|scanning|detection|template"
    r"|connector|available|strength|complexity)\b"
)
_MEASURE = r"\b(?:port|timeout|ttl|size|count|limit|max|min|retries|workers|seconds|minutes|days|version)\b"


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """`dbPassword` and `DB_PASSWORD` are both `db password`."""
    return " ".join(re.findall(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]+(?=[A-Z])|\d++", name[-200:])).lower()


def without_stage(name: str) -> str:
    """The words of `API_KEY_PROD` are those of `API_KEY`."""
    return re.sub(_STAGE, "", words_of(name))


@lru_cache(maxsize=4096)
def is_telling(name: str) -> bool:
    words = without_stage(name)
    if name.startswith(("/", "@")) or re.search(_OPENS_NOTHING, words):
        return False
    if re.search(_TELLING_LAST, words):
        return not re.match(r"existing\b", words)
    *before, after = re.split(_TELLING, words)
    return (
        bool(before)
        and not is_about_a_secret(after)
        and not re.match(r"(?:existing|from|image pull)\b", words)
    )


def is_about_a_secret(name: str) -> bool:
    """Such as `file` or `min_length`, which say where a secret is or what it is like."""
    return bool(re.search(_ABOUT, words_of(name)))


def is_a_measure(name: str) -> bool:
    return bool(re.search(_MEASURE, words_of(name)))
