"""Secrets that only their place gives away: after a telling name, in a URL, or in a header.

The more a place promises a secret, the less the value has to look like one.
"""

import re
from collections.abc import Iterator
from enum import IntEnum

from rdd.secrets import names, values
from rdd.secrets.secret import BY_NAME, Secret


class _Promise(IntEnum):
    WEAK = 1  # `cache_key`, `token_url`: hidden only if a generator made it
    FAIR = 2  # `token`, or an argument after a name: hidden unless it is made of words
    STRONG = 3  # `password`, `api_key`: hidden unless it is vocabulary


_CUES = ("pass", "pw", "secret", "token", "key", "credential", "auth", "salt", "sig", "identified")
_STRONG_NAME = (
    r"(?:passw(?:or)?d|passphrase|pwd|\bpw|(?:\w |require)pass|secret|identified"
    r"|(?:api|access|secret|private|signing|encryption|account|master|auth|license) ?key(?: base)?"
    r"|(?:api|access|auth|bearer|refresh|bot|session|admin) ?token)$"
)
_FAIR_NAME = r"(?:token|credentials?|secrets|passwords|\bpass)$"
_WEAK_NAME = r"passw|pwd|secret|token|credential|key\b|\b(?:keys|pass|auth|authorization|salt|sig)\b"

_CLOSERS = r"\\?[\"'`]?[\])]{0,2}"
_ANNOTATION = (
    r"[?!]?: ?(?!\[REDACTED)(?:&'\w{1,10} )?[\w&.?\[\]<>]{1,40}+"
    r"(?: ?\| ?\w{1,20}+){0,3}+(?= ?= ?\S{4})"
)
_TYPE = rf"(?:{_ANNOTATION}| string|\[\d{{0,4}}\])?"
_OPERATOR = r"(?::=|=>|:-|[?|]{2}=?|\?:|<-|[?+]=|[=!]==?|=|:(?!:)|or )"
_SPACE = r"[ \t]{0,40}+"
_LINE_BREAK = r"(?:\(?\r?\n[ \t]{0,80}+(?=[\"']))?"
# How a value follows its name. The group's name says which way it was.
_LINKS = (
    r"(?P<paired>[\"']?,?\s{1,80}+[\"']?value[\"']?[ ]?[:=] ?|</key>\s{0,80}+<string>)",
    rf"(?P<assigned>{_CLOSERS}{_TYPE}{_SPACE}{_OPERATOR}{_SPACE}{_LINE_BREAK})",
    r"(?P<element>[\"']?>(?=[^<>\s]{4,400}+</))",
    r"(?P<argument>[\"'],\s{0,80}+(?:default ?[=:] ?)?(?=b?[\"'])|\((?=b?[\"']))",
    r"(?P<spaced>(?: is| by| BY)?[ \t]{1,40}+)",
)
_BARE = r"[^\s\"'`(){}\[\]<>,;&\\=:|?]"
_VALUE = (
    r"(?:[bru@]?(?P<quote>\\?[\"'`])(?P<quoted>(?:(?!(?P=quote)).){4,4000}+)(?P=quote)"
    rf"|(?P<bare>{_BARE}{{1,4000}}+(?:[=:|?]{{1,2}}+{_BARE}{{0,4000}}+){{0,3}}+)(?![(\[{{]|<(?!/)))"
)
# The value is only looked at, not consumed, because it may hold the next name.
_NAMED_VALUE = rf"(?i:{'|'.join(_CUES)})[\w-]{{0,40}}+(?=(?:{'|'.join(_LINKS)}){_VALUE})"

# It follows another `name=value`, with no space between them as code would have.
_PASSWORD_IS = r"(?i:password|pwd|(?:client_?)?secret)=(?![$%{<*])"
_IN_CONNECTION_STRING = rf";{_PASSWORD_IS}([^\s;\"'`<\\]{{4,200}}+)"
_IN_A_QUERY = rf"[?&]{_PASSWORD_IS}((?:[^\s;&\"'`<\\]|&(?!\w{{1,40}}+[=;])){{4,200}}+)"
# The last argument of a call that logs in, after the user's name.
_IN_A_LOGIN = (
    r"(?:[Ll]ogin|[Aa]uth|Credentials?|getConnection) ?[=:]? ?[(\[][^()\n]{1,200}?, ?"
    r"[\"'](?=[^\s\"']{0,60}?[\d!#&*])([^\s\"']{6,100}+)[\"'][)\]]"
)
# A line of a script or a Dockerfile that only sets a variable.
_IN_A_SHELL = (
    r"(?m)^[ \t]{0,40}+(?:export |ENV |ARG )?[A-Z_]{0,40}(?:PASSWORD|PASSWD|_PASS|_PWD|SECRET)="
    r"(?![$\"'`])([^\s(\[;]{6,200}+)(?<!,)(?=[ \t\r\\]{0,4}+$)"
)
_ASSIGNS_TRIPLE_QUOTES = r"= ?(?:\"\"\"|''')"
_BETWEEN_TRIPLE_QUOTES = (
    r"(?i:password|passphrase|secret|(?:api|secret)_?key) ?= ?(?:\"\"\"|''')([^\"']{4,2000}+)"
)
_SETS_A_PASSWORD = ("password=", "pwd=", "secret=")
# What it is, cues in lower case that spare the search where all are absent, and its shape.
_OTHER_PLACES = (
    ("a password in a URL", ("://",), r"://[^\s:/@\"']{0,100}+:([^\s/\"',]{1,200})@"),
    ("a password in a URL", ("://",), r"://[\w.%+-]{0,100}+:(?!\d{1,5}+[/,?])([^\s\"'$<{]{1,200})@"),
    ("a password", _SETS_A_PASSWORD, r"--(?:[a-z]{1,12}+-)?(?:password|secret)=([^\s\"'`$<{%]{4,200}+)"),
    ("a password", ("assword is ",), r"assword is [`\"']?(?=[^\s`]{0,60}?\d\d)([^\s`\"']{6,100})(?<![.,])"),
    ("a password in a URL", ("@tcp(",), r"[\"'`=\s][\w.-]{1,60}+:([^\s\"'`]{1,200}?)@tcp\("),
    ("a password in a URL", ("jdbc:oracle",), r"jdbc:oracle:\w{1,8}:\w{1,60}+/([^\s\"'@]{1,200}+)@"),
    ("a password", _SETS_A_PASSWORD, _IN_CONNECTION_STRING),
    ("a password", _SETS_A_PASSWORD, _IN_A_QUERY),
    ("a password", ("login", "auth", "credential", "getconnection"), _IN_A_LOGIN),
    ("a password", (*_SETS_A_PASSWORD, "passwd=", "_pass="), _IN_A_SHELL),
    ("a password", ("sshpass",), r"sshpass -p ?[\"']?([^\s\"'`]{4,200}+)"),
    ("a token in a URL", ("://",), r"://(?=[a-zA-Z]{0,40}\d)([A-Za-z0-9]{20,200}+)(?::x-oauth-basic)?@"),
    ("a token in a URL", ("/bot",), r"/bot\d{6,12}+:([\w-]{30,200}+)"),
    ("a signed token", ("eyj",), r"eyJ(?<![A-Za-z0-9-]...)[\w-]{8,4000}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+"),
    ("a bearer token", ("earer ",), r"[Bb]earer (?=[\w.~+/-]{0,40}\d)([\w.~+/=-]{16,}+)"),
    ("a password", ("basic ",), r"uthorization\W{1,6}Basic ([A-Za-z0-9+/=]{12,}+)"),
    (
        "a token",
        ("uthorization",),
        r"uthorization\W{1,6}[A-Za-z-]{3,12} (?=[\w.~+/-]{0,40}\d)([\w.~+/=-]{16,}+)",
    ),
    ("a password", ("curl ",), r" (?:-u|--user) [\"']?[\w.@-]{1,100}+:(?!\d++\s)([^\s\"'`;&|<>]{4,200}+)"),
    ("a password", ("mysql",), r"mysql[^\n]{0,200}? -p[\"']?([^\s\"'`;&|<>]{4,200}+)"),
)
_CUES_OF_OTHER_PLACES = {cue for _, cues, _ in _OTHER_PLACES for cue in cues}


def passwords(text: str) -> Iterator[Secret]:
    lowered = _lowered(text)
    present = set(filter(lowered.__contains__, _CUES_OF_OTHER_PLACES))
    for kind, cues, shape in _OTHER_PLACES if present else ():
        if present.isdisjoint(cues):
            continue
        for match in re.finditer(shape, text):
            group = match.lastindex or 0
            is_masked = not match[group].strip("*.")
            if values.is_random(match[group]) or not (is_masked or values.is_template_or_code(match[group])):
                yield Secret(*match.span(group), kind, False)
    starts = _starts_of_cues(lowered)
    if starts and re.search(_ASSIGNS_TRIPLE_QUOTES, text):
        for match in re.finditer(_BETWEEN_TRIPLE_QUOTES, text):
            lines = re.compile(r"\S(?:[^\n]*\S)?").finditer(text, *match.span(1))
            yield from (Secret(*line.span(), BY_NAME, False) for line in lines)
    for match in _named_values(text, starts):
        if _is_secret(match):
            yield Secret(*match.span("quoted" if match["quote"] else "bare"), BY_NAME, False)


def _lowered(text: str) -> str:
    """With each character in its place, which `lower` alone does not promise."""
    return text.encode("ascii", "replace").lower().decode()


def _starts_of_cues(lowered: str) -> list[int]:
    """A pattern that ignores case is many times slower to find them."""
    starts = []
    for cue in filter(lowered.__contains__, _CUES):
        start = lowered.find(cue)
        while start >= 0:
            starts.append(start)
            start = lowered.find(cue, start + 1)
    return sorted(starts)


def _named_values(text: str, starts: list[int]) -> Iterator[re.Match[str]]:
    if not starts:
        return
    match_at, done = re.compile(_NAMED_VALUE).match, 0
    for start in starts:
        if start >= done and (match := match_at(text, start)):
            done = match.end()
            yield match


def _is_secret(match: re.Match[str]) -> bool:
    value, name = match["quoted"] or match["bare"], _whole_name(match)
    promise = _promise_of(name) if len(value) >= 4 else None
    if promise is None:
        return False
    if values.is_random(value):
        return promise > _Promise.WEAK or bool(re.fullmatch(r"[\w+/=.:~-]++", value))
    if promise is _Promise.WEAK or values.is_template_or_code(value):
        return False
    if match["argument"] and match.string.startswith(":", match.end("quoted") + 1):
        return False  # the next name of a dictionary
    if match["spaced"] or (match["argument"] and not name.isupper()):
        promise = _Promise.FAIR  # as likely the next word of a sentence, or the next item of a list
    if match["bare"] and not match["element"]:
        return _is_bare_secret(match, name, promise)
    if " " in value:
        return promise is _Promise.STRONG and values.is_passphrase(value)
    if promise is _Promise.STRONG:
        return not values.is_vocabulary(value)
    return len(value) >= 6 and not values.is_made_of_words(value)


def _is_bare_secret(match: re.Match[str], name: str, promise: _Promise) -> bool:
    """Without quotes, `password = other` is far more often code than a setting."""
    value, link = match["bare"], match["assigned"] or match["paired"] or ""
    following = match.string[match.end("bare") : match.end("bare") + 1]
    if values.is_vocabulary(value) or following in (",", ")"):
        return False
    is_expression = re.fullmatch(r"[!*@-]?[A-Za-z_]\w*+(?:(?:\??\.|::|_)\w++)++!?|[A-Za-z]*+_\w*+", value)
    is_variable_setting = name.isupper() and link == "="  # as in a shell, or a .env file
    if is_variable_setting:
        return promise is _Promise.STRONG or not values.is_made_of_words(value)
    if is_expression or len(value) < 6:
        return False
    if not values.is_made_of_words(value):
        return True
    ends_a_line_of_yaml = link.rstrip().endswith(":") and following in ("", "\r", "\n")
    is_weak_password = re.fullmatch(r"[a-z]++\d", value) or (
        name.isupper() and value.isalpha() and value.islower()
    )
    return promise is _Promise.STRONG and ends_a_line_of_yaml and bool(is_weak_password)


def _whole_name(match: re.Match[str]) -> str:
    """The match starts at its cue, which may be in the middle of the name."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    return re.split(r"[^\w-]", before)[-1] + match[0]


def _promise_of(name: str) -> _Promise | None:
    words = names.without_stage(name)
    if re.search(r"\b(?:public|publishable|pub) ?key", words):
        return None
    if re.search(_STRONG_NAME, words):
        return _Promise.STRONG
    if re.search(_FAIR_NAME, words):
        return _Promise.FAIR
    return _Promise.WEAK if re.search(_WEAK_NAME, words) else None
