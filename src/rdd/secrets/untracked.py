"""Which files that git does not track yet are work to review. Others merely lie in the folder."""

import re
from collections.abc import Callable

from rdd.secrets.files import Format, format_of, holds_secrets

DATA, SECRETS, HIDDEN = "data", "secrets", "hidden"

_DATA_ENDING = (
    r"\.(?:csv|tsv|psv|tab|jsonl|ndjson|log|out|err|dump|dmp|bak|backup|old|orig|rej|swp|har|pcap|pcapng|hprof"
    r"|sqlite3?|db|rdb|mdb|bson|parquet|avro|orc|arrow|feather|dat|sav|dta|rds|xlsx?|ods|docx?|odt|eml|mbox"
    r"|msg|vcf|ics|ldif|ofx|qif|gpx)(?:[.-][\d.-]{1,20}+)?(?:\.(?:gz|bz2|xz|zst|zip))?$"
    r"|\.sql\.(?:gz|bz2|xz|zst|zip)$|(?:^|/)\.\w{0,20}_history$|(?:^|/)core(?:\.\d{1,9})?$"
)
_KEY_STORE = r"\.(?:p12|pfx|jks|keystore|kdbx|gpg|ovpn)$"
_NAMED_AS_DATA = (
    r"(?:^|[/._-])(?:dumps?|exports?|backups?|logs?|output|results?|responses?|cookies|downloads)"
    r"(?:[/._\d-]|$)"
)
_FOLDER_OF_DATA = r"^data/|(?:^|/)(?:dumps|exports|backups|logs)/"
_PART_OF_THE_PROJECT = (
    r"(?:^|/)(?:\.[^/]{1,60}+|src|lib|app|tests?|spec|__\w{1,20}__|testdata|fixtures|docs?|config|conf|public"
    r"|templates|migrations?|migrate|schemas?|k8s|deploy|charts?|roles|locales?|i18n)/"
)
_NAMED_AS_CONFIGURATION = (
    r"^\.|config|setting|schema|^package\.|manifest|polic(?:y|ies)|openapi|swagger|compose"
    r"|requirements|constraints|cmakelists|^(?:app|deno|biome|turbo|nx|lerna|vercel|firebase|angular"
    r"|renovate|project|global|cdk|now|mcp|hooks|opencode|plugin|pom|build|web)\.\w{1,5}$"
)
_DATABASE_DUMP = r"(?i)database dump|(?:mysql|mariadb|sql) dump|FROM stdin;|^PRAGMA foreign_keys=OFF;"
_LINE_OF_DATA = (
    r"\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|[A-Z][a-z]{2} {1,2}\d{1,2} \d\d:"
    r"|\d{1,3}(?:\.\d{1,3}){3}\b|(?:DEBUG|INFO|WARN|WARNING|ERROR)\b|\{\"|[\w.+-]{1,64}@[\w-]{1,64}\.)"
)
_LINES_SAMPLED = 40


def why_left_out(path: str, read_start: Callable[[], str]) -> str | None:
    """None for source, tests, docs and the project's configuration."""
    name, format = path.lower(), format_of(path)
    if re.search(_KEY_STORE, name):
        return SECRETS
    if re.search(_DATA_ENDING, name):
        return SECRETS if holds_secrets(path) else DATA
    if name.endswith(".sql"):
        return DATA if _is_dump(name, read_start()) else None
    if format in (Format.SOURCE, Format.LOCK) or name.endswith((".md", ".mdx", ".rst", ".adoc")):
        return None
    from rdd.secrets.configuration import is_file_of_secrets

    text = read_start()
    if is_file_of_secrets(path, text):
        return SECRETS
    return DATA if _is_data(name, format, text) else None


def _is_dump(name: str, text: str) -> bool:
    if re.search(_DATABASE_DUMP, text):
        return True
    if re.search(_PART_OF_THE_PROJECT, name) or "seed" in name:
        return False
    has_rows = re.search(r"(?i)\bINSERT INTO [^;]{1,1000}?\bVALUES\b", text)
    return bool(has_rows or re.search(_NAMED_AS_DATA, name))


def _is_data(name: str, format: Format, text: str) -> bool:
    """For formats that hold configuration as often as data."""
    if text.startswith("#!") or re.search(_NAMED_AS_CONFIGURATION, name.rpartition("/")[2]):
        return False
    if name.endswith((".patch", ".diff")):
        return "patches/" not in name
    may_be_data = format in (Format.JSON, Format.XML, Format.YAML) or name.endswith(".txt")
    if may_be_data and re.search(_FOLDER_OF_DATA, name):
        return True
    if format is Format.JSON and re.match(r"\s*+\[\s*+[{\[]", text):  # a table
        return True
    if format is Format.TEXT and _is_table_or_log(text):
        return True
    if re.search(_PART_OF_THE_PROJECT, name):
        return False
    if format is Format.JSON:  # nothing says that it is configuration
        return True
    if format is Format.XML and _has_records(text):
        return True
    return may_be_data and bool(re.search(_NAMED_AS_DATA, name))


def _is_table_or_log(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()][:_LINES_SAMPLED]
    if 2 * sum(bool(re.match(_LINE_OF_DATA, line)) for line in lines) > len(lines):
        return True
    for separator in ",\t;|":
        cells = [len(re.findall(rf"(?<=\S)[{separator}](?=\S)", line)) for line in lines]
        if len(lines) > 1 and cells[0] and cells.count(cells[0]) >= 0.8 * len(lines):
            return True
    return False


def _has_records(xml: str) -> bool:
    """The root's first child comes again."""
    tags = re.findall(r"<([\w:.-]++)", xml)
    return len(tags) > 2 and (tags.count(tags[1]) > 1 or tags[0].startswith(tags[1]))
