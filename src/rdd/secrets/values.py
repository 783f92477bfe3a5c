"""Tell a value that may be a secret from one that a reviewer needs to read: code, a template, a keyword."""

import re

# What schemas, validators, forms and HTTP clients put after a name such as `password`.
_KEYWORDS = frozenset(
    """true false none null nil undefined empty unset default auto always never enabled disabled
    required optional nullable sometimes confirmed present prohibited filled hidden masked hashed encrypted
    plain plaintext bcrypt scrypt argon pbkdf string text bytes byte boolean bool number integer object array
    unknown varchar char omit include same origin read write inherit basic bearer prompt stdin
    mandatory email uuid numeric alpha file secure sensitive x oauth""".split()  # noqa: SIM905
)
_WORDS_OF_A_MESSAGE = frozenset(
    """must should cannot not no your please enter invalid required incorrect wrong too password passwords
    passphrase secret key token field characters new confirm de la le el""".split()  # noqa: SIM905
)
_NAMES_A_SECRET = r"(?i)pass(?:w|phrase|$)|pwd|secret|token|credential|key"
# Numbers that are part of ordinary names: Uint8Array, sha256, Ed25519, oauth2.
_TECHNICAL_NUMBER = (
    r"(?i)(?:u?int|float|bytes|base|utf-?|sha-?|md|aes-?|rsa|ed|curve|secp|[hre]s|[uiufxph])"
    r"(?:25519|4096|2048|1024|512|509|384|256|128|64|32|16|8)(?!\d)|(?:oauth|argon|pbkdf|sha|md|pkcs|ec)\d"
    r"|2fa"
)
_NAME = r"^(?:[A-Z]++(?:_[A-Z0-9]++)++|[A-Za-z_]++(?:\.[A-Za-z_]++)++)"
_PIECE = r"[A-Z]?[a-z]++|[A-Z]++|\d++"
_TEMPLATE = (
    r"\$[({]|[#{]\{|\{[\w.]{0,60}+\}|%[sv(]|<%"
    r"|^[$%@:](?![A-Z]?[a-z]{1,40}+\d\d)[A-Za-z_][\w.>-]{0,100}+%?$|^\$\d$|^[<\[].{0,200}[>\]]$"
)
_CODE_OR_ADDRESS = (
    r"^[\"']?[+.,;)\]=:].{0,200}[+.,(\[=:][\"']?$"  # what stands between two strings
    r"|[A-Za-z_]{3}\(.{0,200}\)"  # a call
    r"|^\^|^\[.{0,200}\][+*]$|^\\\w"  # a regular expression, or an escape
    r"|^#[0-9A-Fa-f]{6}$"  # a colour, as a highlighter gives its tokens
    r"|^(?:[a-z]{2,12}://|arn:|[.~]{0,2}/[a-z.]{2,40}+(?:/|$))"
)


def is_random(value: str) -> bool:
    """Made by a generator: long, and it keeps switching between capitals, small letters and digits."""
    if len(value) < 16 or re.search(r"[\s\"'`]|\$\{|\{\{|://", value):
        return False
    plain = re.sub(_TECHNICAL_NUMBER, "", value)
    pieces = re.findall(_PIECE, plain)
    letters = sum(len(piece) for piece in pieces if piece.isalpha())
    if letters < 4:
        return False
    is_mixed_run = re.search(r"\d[A-Za-z]{1,12}+\d{1,12}+[A-Za-z]|[A-Za-z]\d{1,12}+[A-Za-z]{1,12}+\d", plain)
    if is_mixed_run:
        return sum(map(len, pieces)) < 5 * len(pieces)
    is_one_run = re.fullmatch(r"[A-Za-z0-9+/=]++", value)
    return bool(is_one_run) and sum(map(len, pieces)) < 2.6 * len(pieces)


def without_technical_numbers(name: str) -> str:
    return re.sub(_TECHNICAL_NUMBER, " ", name)


def is_made_of_words(value: str) -> bool:
    """As names, paths and rules are: `same-origin`, `user.email2`, `Uint8Array`, `min:12`."""
    parts = re.findall(r"[^\W_]++", re.sub(_TECHNICAL_NUMBER, "a", value))
    return all(re.fullmatch(r"\D++\d?|\d++|0x[0-9A-Fa-f]{1,8}", part) for part in parts)


def is_template_or_code(value: str) -> bool:
    return bool(re.search(_TEMPLATE, value) or re.search(_CODE_OR_ADDRESS, value))


def is_vocabulary(value: str) -> bool:
    """Words that say something about a secret: a keyword, a list of rules, a label, or its name."""
    if not is_made_of_words(value):
        return False
    words = re.findall(r"[a-z]++", value.lower())
    if words and _KEYWORDS.issuperset(words):
        return True
    has_a_year_or_pin = re.search(r"\d{4}", without_technical_numbers(value))
    is_rule_list = re.search(r"[a-z]{3}[|:]\w", value) and ("|" in value or not has_a_year_or_pin)
    is_a_name = re.fullmatch(_NAME, value) and not has_a_year_or_pin
    is_an_algorithm = re.fullmatch(_TECHNICAL_NUMBER, value)
    is_a_label = (not value.isascii() and not re.search(r"\d", value)) or not re.search(r"\w", value)
    return bool(is_rule_list or is_a_name or is_an_algorithm or is_a_label or _is_only_about_secrets(value))


def is_passphrase(value: str) -> bool:
    words = value.split(" ")
    if len(words) <= 3 and not is_made_of_words(value):
        return True
    is_plain = all(re.fullmatch(r"[A-Za-z0-9']++[!?]?", word) for word in words)
    return is_plain and len(words) <= 24 and _WORDS_OF_A_MESSAGE.isdisjoint(value.lower().split())


def names_a_secret(value: str) -> bool:
    return bool(re.search(_NAMES_A_SECRET, value))


def _is_only_about_secrets(value: str) -> bool:
    """`current-password` or `X-Api-Key`, but not `my-super-secret-key` or `password1`."""
    words = re.findall(_PIECE, value)
    return names_a_secret(value) and len(words) <= 3 and not any(map(str.isdigit, words))
