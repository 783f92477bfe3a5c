"""What a path says about a file: how it is written, and whether its job is to hold secrets."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import filterfalse
from operator import methodcaller


class Format(Enum):
    SOURCE = auto()
    TEXT = auto()  # prose, logs, and all that is not known
    LOCK = auto()
    YAML = auto()
    JSON = auto()
    TOML = auto()
    HCL = auto()
    XML = auto()
    TABLE = auto()
    ENV = auto()
    LINES = auto()  # properties, INI, and the `name value` of many servers


# fmt: off
_ENDINGS = {
    Format.SOURCE: (
        "py pyi pyx ipynb js jsx mjs cjs ts tsx mts cts vue svelte astro go rs rb rake gemspec php java kt "
        "kts scala groovy gradle clj cljs cs fs vb swift m mm dart ex exs erl hrl hs ml mli c h cc cpp cxx "
        "hh hpp cu zig nim d v sv jl r lua pl pm sh bash zsh fish ps1 psm1 bat cmd sql proto graphql rego "
        "sol nix cmake mk bzl cue jsonnet bicep elm gleam tcl el lisp scm rkt cr pas f90 s asm html htm css "
        "scss less erb jsp twig hbs razor cshtml"),
    Format.YAML: "yml yaml sls hjson",
    Format.TABLE: "csv tsv",
    Format.JSON: "json jsonc json5 tfstate",
    Format.TOML: "toml",
    Format.HCL: "tf tfvars hcl nomad pkrvars tfbackend",
    Format.XML: "xml config plist csproj pubxml publishsettings",
    Format.ENV: "env envrc flaskenv",
    Format.LINES: "properties ini cfg conf cnf xcconfig service ovpn npmrc pypirc yarnrc gitconfig s3cfg",
}
# fmt: on
_FORMATS = {ending: format for format, endings in _ENDINGS.items() for ending in endings.split()}
_BY_NAME = {
    "dockerfile": Format.SOURCE,
    "makefile": Format.SOURCE,
    "kubeconfig": Format.YAML,
    ".dockercfg": Format.JSON,
    ".terraformrc": Format.HCL,
    ".dev.vars": Format.ENV,
    "credentials": Format.LINES,
    "config": Format.LINES,
}
_LOCK_FILE = r"[.-]lock(?:\.(?:json|yaml|hcl))?$|^go\.(?:work\.)?sum$|^npm-shrinkwrap\.json$"
_CUES_OF_A_LOCK_FILE = ("lock", ".sum", "shrinkwrap")
_ENV_FILE = r"^\.env(?:$|[._-])"
# There, the value of `password` is the word for it in some language.
_TRANSLATIONS = (
    r"(?:^|/)(?:_?locales?|i18n|l10n|translations?|langs?|languages)/"
    r"|(?:^|/)(?:strings\.xml|messages(?:_\w{2,8})?\.properties)$"
)
_SECRET_FOLDER = r"(?:^|/)(?:\.?secrets?|\.?credentials|\.ssh|\.aws|\.kube|\.gnupg|\.envs)/"
_SECRET_NAME = (
    r"^(?:\.envrc|\.flaskenv|\.dev\.vars|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.?htpasswd|\.dockercfg|\.s3cfg"
    r"|\.my\.cnf|\.terraformrc|shadow|vault\.ya?ml|auth\.json|local\.settings\.json|key(?:store)?\.properties)$"
    r"|^id_(?:rsa|dsa|ecdsa|ed25519)(?![\w.-]{0,60}\.pub$)"
    r"|\.(?:env|pem|key|ppk|p8|tfstate|tfvars|pkrvars|publishsettings|keytab)(?:\.|$)"
    r"|(?:^|[._-])kubeconfig(?:\.|$)|^client_secret|^service[_-]?account[\w.-]{0,60}\.json$"
)
# `secrets.prod.yml` and `db_password.txt`, but not `secret-scanning.yml`.
_NAMED_FOR_SECRETS = (
    r"(?:^|[._-])(?:secrets?|credentials?|creds|passwords?|passwd|(?:api|access|auth|vault)[_-]?(?:key|token)s?)"
    r"(?:[_-](?:prod|production|dev|staging|local))?(?:\.|$)|^\.?token(?:\.txt|\.json)?$"
)
_PLAIN_TEXT = r"^\.?[^.]*+$|\.(?:txt|enc|ejson|secrets?|local|prod|production|dev)$"
_TEMPLATE = r"[._-](?:example|sample|template|dist|schema)(?:\.|$)"
_NEVER_SECRET = r"\.(?:md|mdx|rst|adoc|tf)$|^\.git(?:ignore|keep|attributes)$|^readme|\.pub$"
_RUNS = r"(?:^|/)(?:\.(?:github|gitea|forgejo|gitlab|circleci)|s?bin|views|tasks|handlers)/"
_SETS_UP = r"env|secret|cred|conf|setting|properties|tfvars|values|database|db\."
_HAS_ONLY_STAND_INS = r"(?:^|/)(?:tests?|spec|testdata|fixtures|docs?|examples?|vendor|node_modules)/|_test\."
_MOST_RANKED = 3000


@lru_cache(maxsize=_MOST_RANKED)
def format_of(path: str) -> Format:
    path = path.lower()
    name = path.rpartition("/")[2]
    if any(map(name.__contains__, _CUES_OF_A_LOCK_FILE)) and re.search(_LOCK_FILE, name):
        return Format.LOCK
    if path.endswith(".kube/config"):
        return Format.YAML
    format = _BY_NAME.get(name) or _format_by_ending(name)
    if format not in (Format.ENV, Format.SOURCE) and re.search(_TRANSLATIONS, path):
        return Format.SOURCE
    return format


def is_name_of_code(name: str) -> bool:
    """Tools put a hash in the name of a migration or a bundle."""
    stem, _, ending = name.rpartition(".")
    return bool(stem) and _FORMATS.get(ending) is Format.SOURCE


def _format_by_ending(name: str) -> Format:
    """The last ending that is known decides, so `app.yml.bak` is YAML."""
    endings = name.split(".")[1:]
    for ending in reversed(endings):
        if ending in _FORMATS:
            return _FORMATS[ending]
        if ending in ("md", "rst"):
            return Format.TEXT
    if re.match(_ENV_FILE, name):
        return Format.ENV
    if re.fullmatch(r"\.[a-z]{1,20}rc", name) and not name.endswith(("shrc", "netrc", "vimrc")):
        return Format.LINES
    return Format.TEXT


def holds_secrets(path: str) -> bool:
    """Whether that is the file's job, so that any value in it may be one. Source code never does."""
    path = path.lower()
    name = path.rpartition("/")[2]
    if format_of(path) in (Format.SOURCE, Format.LOCK) or re.search(_NEVER_SECRET, name):
        return False
    if re.search(_TEMPLATE, name):
        return False
    if re.match(_ENV_FILE, name) or re.search(_SECRET_NAME, name):
        return True
    if re.search(_RUNS, path):
        return False
    if re.search(_SECRET_FOLDER, path):
        return True
    is_plain_data = format_of(path) is not Format.TEXT or re.search(_PLAIN_TEXT, name)
    return bool(is_plain_data and re.search(_NAMED_FOR_SECRETS, name))


def likeliest_first(paths: Iterable[str]) -> list[str]:
    """Those that may have a password in them: files of secrets, then configuration, then source."""

    nearest = sorted(sorted(paths), key=methodcaller("count", "/"))
    setting_up = dict.fromkeys(filter(re.compile(_SETS_UP).search, nearest))

    def rank(path: str) -> tuple[bool, bool, int, str]:
        is_configuration = format_of(path) not in (Format.SOURCE, Format.TEXT) or path in setting_up
        return not holds_secrets(path), not is_configuration, path.count("/"), path

    ranked = list(setting_up | dict.fromkeys(nearest[:_MOST_RANKED]))[:_MOST_RANKED]
    wanted = filterfalse(re.compile(_HAS_ONLY_STAND_INS).search, ranked)
    return sorted((path for path in wanted if format_of(path) is not Format.LOCK), key=rank)
