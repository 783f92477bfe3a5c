"""Secrets in configuration, which is never read as code: a value is hidden whole, however it is spelled."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rdd.secrets import formats, names, references
from rdd.secrets.files import Format, format_of, holds_secrets
from rdd.secrets.formats.setting import Setting, Span, lines_in, unquoted
from rdd.secrets.secret import BY_FILE, BY_NAME, Secret

_HARMLESS = r"(?i)(?:true|false|yes|no|on|off|null|nil|none|~|[01]|enabled|disabled|[{}\[\],]{1,4}|\.\.\.)?;?"
_KEYWORD = (
    r"read|write|inherit|required|optional|string|include|omit|same-origin|basic|bearer|always|never|auto"
    r"|[~^<>=]{1,2} ?\d[\w.*, <>=-]{0,40}+|v?\d{1,3}\.\d{1,3}\.\d{1,3}"
)
_LONE_RETURN = "\u240d"  # as the readable form of a file spells it
_CUE = r"(?i)pass|pw|secret|token|key|cred|auth|pat|pin|psk|salt|pepper|mnemonic|seed|webhook|jwt|sensitive"
_SENTENCE_OR_CODE = r"[\s(\[]|[a-z]\.[a-z]|[,;]$"  # a document quotes code, and has no quotes for its prose
_KIND_SECRET = r"\bkind[\"']?[ \t]{0,9}:[ \t]{0,9}[\"']?Secret\b"

# The names under these are chosen freely, for packages, jobs and the like.
_LISTS_OF_THINGS = r"(?i)dependencies$|^(?:scripts|jobs|services|packages|require|require-dev|rules|exports)$"
_CODE = frozenset(("run", "script", "before_script", "after_script", "steps", "uses", "image", "extends"))
_SCHEMA = frozenset(("$ref", "properties", "description", "type"))
_NAME_OF_A_PAIR = frozenset(("name", "key", "parameterkey", "param-name", "variable", "option_name"))
_VALUE_OF_A_PAIR = frozenset(("value", "default", "example", "parametervalue", "param-value", "defaultvalue"))
_KUBERNETES_HEADING = frozenset(("apiVersion", "kind", "type", "immutable"))
_WHERE_CODE_COMES_FROM = r"(?i)(?:registry|repository|index.url)$"

# A setting inside a value or a comment: a line of an embedded file, a flag, a part of a connection string.
_ON_ITS_OWN_LINE = (
    r"[#;!/ \t-]{0,40}+(?:export )?[\"']?([\w.-]{1,100}+)[\"']?[ \t]{0,40}+(?:=(?!=)|:[ \t])[ \t]*+"
)
_WITHIN_A_LINE = r"(?:(?<![\w.-])([\w.-]{1,100}+) ?=(?!=) ?|--([\w-]{1,100}+) (?!-))(?=\S)"
_TO_THE_NEXT_PART = r"'[^'\n]*+'|\\?\"[^\"\n]*+\"|(?:[^\s;,&]|[,&](?![\w.]{1,40}+=)| (?=[^\s;=]{1,40};))++"


def is_file_of_secrets(path: str, text: str) -> bool:
    """By its name, its folder or its kind."""
    if text.startswith("#!"):
        return False
    return holds_secrets(path) or (format_of(path) in (Format.YAML, Format.JSON) and _has_manifest(text))


def _has_manifest(text: str) -> bool:
    """Of a Kubernetes Secret. A reference to one has its kind too, but no data."""
    return bool(re.search(_KIND_SECRET, text) and re.search(r"\b(?:data|stringData)[\"']?[ \t]{0,9}:", text))


def secrets_in(text: str, path: str) -> Iterator[Secret]:
    format, is_all_secret = format_of(path), holds_secrets(path)
    if format in (Format.SOURCE, Format.LOCK) or not (is_all_secret or re.search(_CUE, text)):
        return
    is_script = text.startswith("#!") and format is Format.TEXT
    if is_script:
        return
    if format is Format.TEXT and is_all_secret and text.lstrip().startswith("{"):
        format = Format.JSON
    text = text.replace(_LONE_RETURN, "\n")  # it ends a line too, and each place in the text stays
    document = _Document(text, format, is_all_secret, runs=path.endswith(".envrc"))
    for (start, end), kind in document.hidden():
        yield from (Secret(*line, kind, False) for line in lines_in(text, start, end))


class _Document:
    def __init__(self, text: str, format: Format, is_all_secret: bool, runs: bool) -> None:
        self._text, self._format, self._runs = text, format, runs
        root = formats.read(text, format)
        self._settings = list(root.walk())
        self._anchors = {f"*{setting.anchor}": setting for setting in self._settings if setting.anchor}
        self._telling: set[Setting] = set()
        self._in_store = {root} if is_all_secret else set()  # any value there may be a secret
        self._heading: set[Setting] = set()  # what says which Kubernetes object this is
        for setting in self._settings:
            self._mark(setting)
        for setting in list(self._telling):
            if anchored := self._anchors.get(self._value_of(setting)):
                self._telling.add(anchored)

    def _value_of(self, setting: Setting) -> str:
        return self._text[slice(*setting.values[0])] if setting.values else ""

    def _mark(self, setting: Setting) -> None:
        """Its parent has been marked, and may have marked it."""
        by_name = {child.name.lower(): child for child in setting.children}
        if setting.parent in self._in_store or setting.name == "literals":
            self._in_store.add(setting)
        if "kind" in by_name and self._value_of(by_name["kind"]) == "Secret":
            self._mark_manifest(setting)
        elif "kind" in by_name and "apiversion" in by_name:
            self._heading.update((by_name["kind"], by_name["apiversion"]))
        if self._has_telling_name(setting) and _CODE.isdisjoint(by_name):
            self._telling.add(setting)
        if self._is_secret_pair(by_name):
            self._telling.update(by_name[name] for name in _VALUE_OF_A_PAIR.intersection(by_name))
            if setting.values:
                self._telling.add(setting)
        for flag, item in pairwise(setting.children):  # as in `["--password", "…"]`
            word = self._value_of(flag)
            if not item.name and re.fullmatch(r"--[\w-]{1,100}+", word) and names.is_telling(word):
                self._telling.add(item)
        if setting in self._telling:
            self._telling.update(self._heirs(setting, is_schema=not _SCHEMA.isdisjoint(by_name)))

    def _mark_manifest(self, manifest: Setting) -> None:
        for child in manifest.children:
            if child.name in _KUBERNETES_HEADING:
                self._heading.add(child)
            elif child.name == "metadata":
                self._heading.update(one for one in child.children if one.name in ("name", "namespace"))
                self._in_store.update(one for one in child.children if one.name == "annotations")
            elif child.name in ("data", "stringData"):
                self._in_store.add(child)

    def _has_telling_name(self, setting: Setting) -> bool:
        if setting.parent and re.search(_LISTS_OF_THINGS, setting.parent.name):
            return False
        if setting.children and re.search(r"(?:auth|authorization|webhook|jwt)$", setting.name.lower()):
            return False  # a section of that name has all kinds of settings
        return names.is_telling(setting.name) or names.is_telling(setting.anchor)

    def _is_secret_pair(self, by_name: dict[str, Setting]) -> bool:
        """Such as `name: DB_PASSWORD` beside `value:`, or a variable of Terraform's that is `sensitive`."""
        if "sensitive" in by_name and self._value_of(by_name["sensitive"]) == "true":
            return True
        named = (self._value_of(by_name[name]) for name in _NAME_OF_A_PAIR.intersection(by_name))
        return any(" " not in name and names.is_telling(name) for name in named)

    def _heirs(self, setting: Setting, is_schema: bool) -> Iterator[Setting]:
        for child in setting.children:
            name = child.name.lower()
            is_item = not name and not (setting.name == "secrets" and self._is_name_of_secret(child))
            is_label = name in _NAME_OF_A_PAIR and self._is_name_of_secret(child)
            is_part = name and not (is_schema or is_label or names.is_about_a_secret(child.name))
            if is_item or is_part or name in _VALUE_OF_A_PAIR:
                yield child

    def _is_name_of_secret(self, item: Setting) -> bool:
        """Such as `db_password`, where a compose file lists the secrets that a service gets."""
        name = self._value_of(item)
        return bool(re.fullmatch(r"[a-z]++(?:[_-][a-z]++)*+", name)) and names.is_telling(name)

    def hidden(self) -> Iterator[tuple[Span, str]]:
        for setting in self._settings:
            found = [hidden for span in setting.values for hidden in self._in_value(setting, span)]
            yield from found
            may_tell_it = setting in self._telling and (found or not (setting.values or setting.children))
            for span in setting.comments:
                if setting in self._in_store or may_tell_it:
                    yield from self._in_secret_comment(*span)
                else:
                    yield from self._embedded(*span)

    def _in_value(self, setting: Setting, span: Span) -> Iterator[tuple[Span, str]]:
        value = self._text[slice(*span)].strip()
        if setting in self._heading or value in self._anchors:
            return
        if setting in self._in_store and not self._is_plainly_public(setting, value):
            yield from self._whole(span, BY_NAME if setting in self._telling else BY_FILE)
        elif setting in self._telling and self._may_be_secret(setting, value):
            yield from self._whole(span, BY_NAME)
        elif self._format is not Format.TEXT and not _is_code(setting):
            yield from self._embedded(*span)

    def _is_plainly_public(self, setting: Setting, value: str) -> bool:
        if self._runs and not setting.name:
            return True  # a command
        if re.fullmatch(r"\d{1,5}", value):
            return names.is_a_measure(setting.name)
        return bool(re.search(_WHERE_CODE_COMES_FROM, setting.name)) and value.startswith("http")

    def _may_be_secret(self, setting: Setting, value: str) -> bool:
        if self._format is Format.TEXT and (re.search(_SENTENCE_OR_CODE, value) or value in setting.name):
            return False
        is_measure = value.isdigit() and names.is_a_measure(setting.name)
        return not is_measure and not re.fullmatch(_KEYWORD, value)

    def _whole(self, span: Span, kind: str) -> Iterator[tuple[Span, str]]:
        value = self._text[slice(*span)].strip()
        spans = [span]
        if references.is_reference(value):
            spans = list(references.fallbacks(self._text, *span))
        for start, end in spans:
            if not re.fullmatch(_HARMLESS, self._text[start:end].strip()):
                yield (start, end), kind

    def _in_secret_comment(self, start: int, end: int) -> Iterator[tuple[Span, str]]:
        """People keep old values there. Of a setting that is commented out, the name stays."""
        lead = re.compile(r"[#;!/* \t]*+(?:(?:export )?[A-Z][A-Z_]{1,80}+=)?").match(self._text, start, end)
        if lead and re.compile(r"\w").search(self._text, lead.end(), end):
            yield from self._whole(unquoted(self._text, lead.end(), end), BY_FILE)

    def _embedded(self, start: int, end: int) -> Iterator[tuple[Span, str]]:
        if not re.compile(_CUE).search(self._text, start, end):
            return
        for line in lines_in(self._text, start, end):
            for span in self._settings_in_line(*line):
                if not re.fullmatch(_KEYWORD, self._text[slice(*span)]):
                    yield from self._whole(span, BY_NAME)

    def _settings_in_line(self, start: int, end: int) -> Iterator[Span]:
        named = re.compile(_ON_ITS_OWN_LINE).match(self._text, start, end)
        if named and names.is_telling(named[1]):
            yield unquoted(self._text, named.end(), end)
            return
        while named := re.compile(_WITHIN_A_LINE).search(self._text, start, end):
            start = named.end()
            if names.is_telling(named[1] or named[2]):
                part = references.at(self._text, start, end)
                part = part or re.compile(_TO_THE_NEXT_PART).match(self._text, start, end)
                if part:
                    yield unquoted(self._text, *part.span())
                    start = part.end()


def _is_code(setting: Setting) -> bool:
    """A script is searched as source code is."""
    owner = setting if setting.name or not setting.parent else setting.parent
    return owner.name in _CODE or bool(owner.parent and owner.parent.name == "scripts")
