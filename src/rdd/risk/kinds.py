"""What a file is, going by its path. The first kind that fits decides."""

import re
from functools import lru_cache

from msgspec import Struct

from rdd.model.risk import Lens
from rdd.risk.signal import HIGH, Signal


class FileKind(Struct, frozen=True):
    name: str
    points: int
    lens: Lens
    reason: str

    @property
    def signal(self) -> Signal:
        return Signal(self.name, self.points, self.reason, self.lens)


class _Paths:
    """A set of paths, written in lower case as `name`, `*ending`, `start*` and `folder/`."""

    def __init__(self, written: str) -> None:
        shapes = written.split()
        self._folders = [f"/{shape}" for shape in shapes if shape.endswith("/")]
        self._starts = tuple(shape.removesuffix("*") for shape in shapes if shape.endswith("*"))
        self._endings = tuple(
            shape.removeprefix("*") if shape.startswith("*") else f"/{shape}"
            for shape in shapes
            if not shape.endswith(("/", "*"))
        )

    def __contains__(self, path: str) -> bool:
        path = f"/{path.lower()}"
        if path.endswith(self._endings) or path.startswith(self._starts, path.rfind("/") + 1):
            return True
        return any(map(path.__contains__, self._folders))


POLICY = FileKind("policy", HIGH, "risk", "it sets how changes are reviewed")
AGENT_SETTINGS = FileKind("agent-settings", HIGH, "risk", "it decides which commands an agent or editor runs")
CI = FileKind("ci", HIGH, "risk", "it runs in CI or in a git hook, with their credentials")
SUPPLY_CHAIN = FileKind("supply-chain", HIGH, "risk", "it decides where code comes from, or who approves it")
KEYS = FileKind("key-file", HIGH, "risk", "it holds keys or grants access")
CONTAINER = FileKind("container", HIGH, "risk", "it builds or runs a container")
INFRASTRUCTURE = FileKind("infrastructure", HIGH, "risk", "it defines infrastructure")
PROGRAM = FileKind("binary-program", HIGH, "risk", "it is a compiled program that no reviewer can read")
DEPLOYMENT = FileKind("deployment", 5, "resilience", "it configures a deployment")
MIGRATION = FileKind("migration", 3, "resilience", "it changes stored data")
INSTRUCTIONS = FileKind("agent-instructions", 0, "risk", "agents follow this text")
LOCK = FileKind("lock-file", 0, "risk", "it pins dependencies")
DEPENDENCIES = FileKind("dependencies", 0, "risk", "it declares dependencies or the build")
TEST = FileKind("test", 0, "reliability", "a test changed")
PRESENTATION = FileKind("presentation", 0, "readability", "styles, translations or documentation changed")
CODE = FileKind("code", 0, "reliability", "code or configuration changed")
PROSE = FileKind("prose", 0, "readability", "prose does not run")
MEDIA = FileKind("media", 0, "readability", "images, fonts and recordings do not run")

# fmt: off
_LOCK_FILES = _Paths(
    "*.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json *.lock.hcl npm-shrinkwrap.json go.sum "
    "go.work.sum package.resolved pylock.toml")
# These kinds hold even among the tests: a workflow in a folder named `test` still runs in CI.
_BEFORE_TESTS = {
    POLICY: _Paths(".rdd/policy.toml"),
    INSTRUCTIONS: _Paths(
        "agents.md agent.md agents.override.md claude.md claude.local.md gemini.md qwen.md skill.md *.mdc "
        ".cursorrules .windsurfrules .clinerules copilot-instructions.md *.instructions.md *.agent.md "
        "prompt.md *.prompt.md *_prompt.md *-prompt.md"),
    LOCK: _LOCK_FILES,
    DEPENDENCIES: _Paths(
        "package.json pyproject.toml setup.cfg pipfile go.mod cargo.toml gemfile *.gemspec composer.json "
        "pom.xml *.gradle *.gradle.kts *.versions.toml *.csproj package.swift podfile pubspec.yaml mix.exs "
        "cmakelists.txt conanfile.txt meson_options.txt runtime.txt .pre-commit-config.yaml"),
    PROSE: _Paths(
        "*.md *.mdx *.markdown *.rst *.adoc *.asciidoc *.txt *.rdoc *.pod *.textile readme license licence "
        "license-mit license-apache unlicense copying notice authors contributors changelog changes news "
        "history thanks todo .mailmap"),
    MEDIA: _Paths(
        "*.png *.jpg *.jpeg *.gif *.webp *.avif *.ico *.icns *.bmp *.tif *.tiff *.heic *.svg *.psd *.pdf "
        "*.woff *.woff2 *.ttf *.otf *.eot *.mp3 *.mp4 *.mov *.webm *.wav *.ogg"),
    AGENT_SETTINGS: _Paths(
        ".claude/settings.json .claude/settings.local.json .claude/hooks/ .mcp.json mcp.json hooks.json "
        ".codex/config.toml .gemini/settings.json opencode.json opencode.jsonc .vscode/tasks.json .envrc"),
    CI: _Paths(
        ".github/workflows/ .github/actions/ .gitea/workflows/ .forgejo/workflows/ action.yml action.yaml "
        "*.gitlab-ci.yml .gitlab/ci/ .circleci/ .buildkite/ jenkinsfile .travis.yml azure-pipelines* "
        ".drone.yml bitbucket-pipelines.yml cloudbuild.yaml buildspec.yml *appveyor.yml .cirrus.yml "
        ".woodpecker.yml .husky/ .githooks/ lefthook.yml"),
    SUPPLY_CHAIN: _Paths(
        "codeowners .gitmodules .npmrc .yarnrc .yarnrc.yml .pypirc pip.conf nuget.config .cargo/config.toml "
        "*.pth"),
    PROGRAM: _Paths("*.exe *.dll *.so *.dylib *.jar *.class *.wasm *.pyc *.node *.whl *.o *.a *.apk *.pkl "
                    "*.pickle"),
}
_AFTER_TESTS = {
    KEYS: _Paths(
        "*.pem *.key *.p12 *.pfx *.jks *.keystore .env .env.local .env.production .htpasswd .htaccess .netrc "
        "authorized_keys sudoers id_rsa id_ed25519 *.rego"),
    CONTAINER: _Paths(
        "dockerfile containerfile *.dockerfile dockerfile.* docker-compose* compose.yml compose.yaml"),
    INFRASTRUCTURE: _Paths("*.tf *.tfvars *.bicep terragrunt.hcl serverless.yml cloudformation/ nginx.conf"),
    MIGRATION: _Paths("migrations/ migrate/ alembic/"),
    PRESENTATION: _Paths(
        "*.css *.scss *.sass *.less *.po *.pot *.xlf *.xliff *.arb *.strings *.resx *.csv *.map strings.xml"),
    DEPLOYMENT: _Paths(
        "k8s/ kubernetes/ helm/ manifests/ deploy/ terraform/ kustomization.yaml chart.yaml procfile "
        "*.service"),
}
_READ_BY_AGENTS = _Paths(
    ".claude/ .cursor/ .codex/ .gemini/ .opencode/ .agents/ .pi/ .windsurf/ .clinerules/ .roo/ .kiro/ "
    ".continue/ .github/agents/ .github/instructions/ skills/ prompts/ personas/")
_PACKAGES_IN_CI = _Paths(".github/actions/")  # an action runs by its action.yml, and has real lock files
_REQUIREMENTS = _Paths("requirements* constraints* *requirements.txt requirements/")
_DOCUMENTATION = _Paths(
    "docs/ doc/ documentation/ licenses/ changelog/ changelog.d/ changes/ news/ newsfragments/ relnotes/ "
    "release-notes/ releasenotes/")
_NAMED_AS_A_DOCUMENT = _Paths(
    "readme* license* licence* *license.txt copying* copyright* notice* *notices.txt authors* contribut* "
    "credits* changelog* changes* news.txt history.txt release-notes* release_notes* releasenotes* notes.txt "
    "thanks.txt todo.txt install.txt building.txt faq.txt")
_SERVED = _Paths("robots.txt llms.txt llms-full.txt security.txt redirects.txt")
_TEMPLATES = _Paths("templates/ views/")
_PROGRAMS = _Paths("bin/ sbin/ scripts/ script/ libexec/")
_MOSTLY_TEXT = _Paths("locale/ locales/ i18n/ l10n/ translations/ lang/ docs/ doc/")
_TEST_SUPPORT = _Paths(
    "test/ tests/ spec/ specs/ __tests__/ __mocks__/ __snapshots__/ __fixtures__/ testdata/ fixtures/ "
    "fixture/ e2e/ testsuite/ conftest.py *.snap *.feature *.bats")
# fmt: on

_TEST_LANGUAGES = "py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|scala|groovy|cs|fs|swift|dart|exs|c|cc|cpp|lua|sh|R"
# A word in capitals counts only after a small letter, so `UserIT` is a test and `AUDIT` is not.
_TEST_CASE_NAME = (
    rf"(?:^test[_-].*|^tests?|[._-](?:tests?|spec|cy|test-d|unittest)|[a-z0-9]Tests?)\.(?:{_TEST_LANGUAGES})$"
    r"|[a-z0-9]IT\.(?:java|kt|scala|groovy)$|[a-z0-9]Spec\.(?:kt|scala|groovy|php|swift|js)$"
)
_TEST_CASE_CUES = ("test", "Test", "spec", "Spec", "cy.", "IT.")  # most names are spared the pattern
_TEST_PROJECT = r"\.\w{0,12}Tests?/"  # as .NET names them: Shop.UnitTests/
_SIDE_FOLDER = (
    r"(?i)^(?:[^/]++/)*?(?:_?examples?|samples?|demos?|docs?|bench(?:es|marks?)?"
    r"|fuzz|vendor|third_party|node_modules)/"
)
_DATA_ENDINGS = (".json", ".yml", ".yaml", ".xml", ".properties", ".html")
# In a folder such as `kubernetes/`, these are a program that talks to it, and not its configuration.
_COMPILED_ENDINGS = (".go", ".rs", ".java", ".kt", ".c", ".h", ".cc", ".cpp")


def is_test(path: str) -> bool:
    """Whether the file belongs to the tests: cases, helpers or their data."""
    if path.endswith((".md", ".rst")):
        return False
    is_in_a_project = "Test" in path and bool(re.search(_TEST_PROJECT, path))
    return path in _TEST_SUPPORT or is_named_as_test_case(path) or is_in_a_project


def is_named_as_test_case(path: str) -> bool:
    """Whether a test runner would pick the file by its name."""
    name = path.rpartition("/")[2]
    has_a_cue = any(map(name.__contains__, _TEST_CASE_CUES))
    return has_a_cue and bool(re.search(_TEST_CASE_NAME, name))


def is_named_as_lock_file(path: str) -> bool:
    return path in _LOCK_FILES and not _is_a_pipeline(path)


def side_folder(path: str) -> str | None:
    """The folder above the file, with its slash, that holds examples, docs or other people's code."""
    found = re.match(_SIDE_FOLDER, path)
    return found[0] if found else None


@lru_cache(maxsize=8192)
def kind_of(path: str) -> FileKind:
    if _is_a_pipeline(path):
        return CI
    if path.lower().endswith((".txt", ".in")) and path in _REQUIREMENTS:
        return DEPENDENCIES
    for kind, paths in _BEFORE_TESTS.items():
        if path in paths:
            return _kind_of_text(path) if kind is PROSE else kind
    if is_test(path):
        return TEST
    for kind, paths in _AFTER_TESTS.items():
        if path in paths:
            return CODE if kind is DEPLOYMENT and path.endswith(_COMPILED_ENDINGS) else kind
    return PRESENTATION if path.endswith(_DATA_ENDINGS) and path in _MOSTLY_TEXT else CODE


def _is_a_pipeline(path: str) -> bool:
    """CI runs YAML for where it is, even under the name of a lock file or a manifest."""
    return (
        path.lower().endswith((".yml", ".yaml")) and path in _BEFORE_TESTS[CI] and path not in _PACKAGES_IN_CI
    )


def _kind_of_text(path: str) -> FileKind:
    """Text is prose only where it is meant for people. Agents and programs read text too."""
    name = path.rpartition("/")[2].lower()
    if path in _READ_BY_AGENTS:
        return INSTRUCTIONS
    if name.startswith("readme"):
        return PROSE
    if path in _BEFORE_TESTS[CI]:
        return CI
    if name.endswith(".txt"):
        return _kind_of_txt(path)
    is_program = "." not in name and path in _PROGRAMS
    is_template = path in _TEMPLATES and path not in _DOCUMENTATION
    return CODE if is_program or is_template else PROSE


def _kind_of_txt(path: str) -> FileKind:
    """A .txt file is as often a list, a template or a prompt as it is a document."""
    if is_test(path):
        return TEST
    is_document = path in _DOCUMENTATION or path in _NAMED_AS_A_DOCUMENT
    return PROSE if is_document and path not in _SERVED and path not in _TEMPLATES else CODE
