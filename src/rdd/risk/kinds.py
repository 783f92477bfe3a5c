"""What a file is, going by its path. The first kind that fits decides."""

from functools import lru_cache

from rdd.model.risk import Lens
from rdd.risk.signal import HIGH


class Kind:
    """`paths` holds `name`, `*ending`, `start*` and `folder/`, in lower case."""

    def __init__(self, name: str, points: int, lens: Lens, reason: str, paths: str) -> None:
        self.name, self.points, self.lens, self.reason = name, points, lens, reason
        shapes = paths.split()
        self._inside = [f"/{shape}" for shape in shapes if shape.endswith("/")]
        self._starts = tuple(shape[:-1] for shape in shapes if shape.endswith("*"))
        self._ends = tuple(shape[1:] if shape[0] == "*" else f"/{shape}" for shape in shapes)

    def fits(self, path: str) -> bool:
        path = f"/{path.lower()}"
        if path.endswith(self._ends) or path.startswith(self._starts, path.rfind("/") + 1):
            return True
        return bool(self._inside) and any(map(path.__contains__, self._inside))


# fmt: off
POLICY = Kind("policy", HIGH, "risk", "it sets how changes are reviewed", ".rdd/policy.toml")
AGENT_SETTINGS = Kind(
    "agent-settings", HIGH, "risk", "it decides which commands an agent or editor runs",
    ".claude/settings.json .claude/settings.local.json .claude/hooks/ .mcp.json mcp.json hooks.json "
    ".codex/config.toml .gemini/settings.json opencode.json opencode.jsonc .vscode/tasks.json .envrc")
INSTRUCTIONS = Kind(
    "agent-instructions", 0, "risk", "agents follow this text",
    "agents.md agent.md agents.override.md claude.md claude.local.md gemini.md qwen.md skill.md *.mdc "
    ".cursorrules .windsurfrules .clinerules copilot-instructions.md *.instructions.md *.prompt.md "
    "*.agent.md")
_READ_BY_AGENTS = Kind(
    "", 0, "risk", "",
    ".claude/ .cursor/ .codex/ .gemini/ .opencode/ .agents/ .pi/ .windsurf/ .clinerules/ .roo/ .kiro/ "
    ".continue/ .github/agents/ .github/instructions/ skills/ prompts/ personas/")
LOCK = Kind(
    "lock-file", 0, "risk", "it pins dependencies",
    "*.lock *.lockb *.lockfile *-lock.json *-lock.yaml *.lock.json *.lock.hcl npm-shrinkwrap.json go.sum "
    "go.work.sum package.resolved pylock.toml")
DEPENDENCIES = Kind(
    "dependencies", 0, "risk", "it declares dependencies or the build",
    "package.json pyproject.toml setup.cfg pipfile go.mod cargo.toml gemfile *.gemspec composer.json pom.xml "
    "*.gradle *.gradle.kts *.versions.toml *.csproj package.swift podfile pubspec.yaml mix.exs "
    "cmakelists.txt conanfile.txt meson_options.txt runtime.txt .pre-commit-config.yaml")
_REQUIREMENTS = Kind("", 0, "risk", "", "requirements* constraints* *requirements.txt requirements/")
PROSE = Kind(
    "prose", 0, "readability", "prose does not run",
    "*.md *.mdx *.markdown *.rst *.adoc *.asciidoc *.txt *.rdoc *.pod *.textile readme license licence "
    "license-mit license-apache unlicense copying notice authors contributors changelog changes news history "
    "thanks todo .mailmap")
_READ_BY_PROGRAMS = Kind("", 0, "risk", "", "robots.txt llms.txt templates/ config/ conf/ etc/ resources/")
MEDIA = Kind(
    "media", 0, "readability", "images, fonts and recordings do not run",
    "*.png *.jpg *.jpeg *.gif *.webp *.avif *.ico *.icns *.bmp *.tif *.tiff *.heic *.svg *.psd *.pdf *.woff "
    "*.woff2 *.ttf *.otf *.eot *.mp3 *.mp4 *.mov *.webm *.wav *.ogg")
CI = Kind(
    "ci", HIGH, "risk", "it runs in CI or in a git hook, with their credentials",
    ".github/workflows/ .github/actions/ .gitea/workflows/ .forgejo/workflows/ action.yml action.yaml "
    "*.gitlab-ci.yml .gitlab/ci/ .circleci/ .buildkite/ jenkinsfile .travis.yml azure-pipelines* .drone.yml "
    "bitbucket-pipelines.yml cloudbuild.yaml buildspec.yml *appveyor.yml .cirrus.yml .woodpecker.yml "
    ".husky/ .githooks/ lefthook.yml")
SUPPLY_CHAIN = Kind(
    "supply-chain", HIGH, "risk", "it decides where code comes from, or who approves it",
    "codeowners .gitmodules .npmrc .yarnrc .yarnrc.yml .pypirc pip.conf nuget.config .cargo/config.toml "
    "*.pth")
TEST = Kind(
    "test", 0, "reliability", "a test changed",
    "test/ tests/ spec/ specs/ __tests__/ __mocks__/ __snapshots__/ testdata/ fixtures/ fixture/ e2e/ "
    "testsuite/ test_* test-* conftest.py tests.py test.py test.js test.ts *.snap *.feature *.bats")
KEYS = Kind(
    "key-file", HIGH, "risk", "it holds keys or grants access",
    "*.pem *.key *.p12 *.pfx *.jks *.keystore .env .env.local .env.production .htpasswd .htaccess .netrc "
    "authorized_keys sudoers id_rsa id_ed25519 *.rego")
CONTAINER = Kind(
    "container", HIGH, "risk", "it builds or runs a container",
    "dockerfile containerfile *.dockerfile dockerfile.* docker-compose* compose.yml compose.yaml")
INFRASTRUCTURE = Kind(
    "infrastructure", HIGH, "risk", "it defines infrastructure",
    "*.tf *.tfvars *.bicep terragrunt.hcl serverless.yml cloudformation/ nginx.conf")
DEPLOYMENT = Kind(
    "deployment", 5, "resilience", "it configures a deployment",
    "k8s/ kubernetes/ helm/ manifests/ deploy/ terraform/ kustomization.yaml chart.yaml procfile *.service")
PROGRAM = Kind(
    "binary-program", HIGH, "risk", "it is a compiled program that no reviewer can read",
    "*.exe *.dll *.so *.dylib *.jar *.class *.wasm *.pyc *.node *.whl *.o *.a *.apk *.pkl *.pickle")
MIGRATION = Kind("migration", 3, "resilience", "it changes stored data", "migrations/ migrate/ alembic/")
PRESENTATION = Kind(
    "presentation", 0, "readability", "styles, translations or documentation changed",
    "*.css *.scss *.sass *.less *.po *.pot *.xlf *.xliff *.arb *.strings *.resx *.csv *.map strings.xml")
_MOSTLY_TEXT = Kind("", 0, "risk", "", "locale/ locales/ i18n/ l10n/ translations/ lang/ docs/ doc/")
CODE = Kind("code", 0, "reliability", "code or configuration changed", "")
# fmt: on

_IN_ORDER = (
    *(
        POLICY,
        INSTRUCTIONS,
        LOCK,
        DEPENDENCIES,
        PROSE,
        MEDIA,
        AGENT_SETTINGS,
        CI,
        SUPPLY_CHAIN,
        PROGRAM,
        TEST,
    ),
    *(KEYS, CONTAINER, INFRASTRUCTURE, MIGRATION, PRESENTATION, DEPLOYMENT),
)
_TEST_ENDINGS = ("_test", ".test", "-test", "_spec", ".spec", ".test-d", "Test", "Tests", "IT", "_unittest")
_DATA = (".json", ".yml", ".yaml", ".xml", ".properties", ".html")


@lru_cache(maxsize=65_536)
def kind_of(path: str) -> Kind:
    kind = next((kind for kind in _IN_ORDER if kind.fits(path)), CODE)
    plain = path.lower().endswith(".txt")
    if kind is PROSE and _READ_BY_AGENTS.fits(path):
        return INSTRUCTIONS
    if (plain or path.endswith(".in")) and _REQUIREMENTS.fits(path):
        return DEPENDENCIES
    if kind is PROSE and plain and TEST.fits(path):
        return TEST
    if kind is PROSE and plain and _READ_BY_PROGRAMS.fits(path):
        return CODE
    if kind in (CODE, MIGRATION, DEPLOYMENT) and path.rpartition(".")[0].endswith(_TEST_ENDINGS):
        return TEST
    return PRESENTATION if kind is CODE and path.endswith(_DATA) and _MOSTLY_TEXT.fits(path) else kind
