"""Redaction hides secrets, and nothing that a reviewer needs. Every value here is made up."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from models import blocker

from rdd import secrets
from rdd.secrets import providers

RANDOM = "Zq7Lm2Xv9Rt4Kp8Wn3Bd"
HEX = "9f86d081884c7d659a2feaa0c55ad015"
GOOGLE = "AIza" + "SyB4kT9mQ2xW7pL5nR8vC1dF6hJ3gZ0aE_u"
# Each holds its secret at the §. These places promise a password, so a chosen one is hidden too.
PASSWORD_PLACES = [
    'PASSWORD_PROD = "§"',
    'os.getenv("DB_PASSWORD", "§")',
    'os.environ.get("DB_PASSWORD") or "§"',
    'env("SMTP_PASS", default="§")',
    'process.env.JWT_SECRET || "§"',
    "process.env['JWT_SECRET'] ?? `§`",
    "define('DB_PASSWORD', '§');",
    "<password>§</password>",
    '<add key="DbPassword" value="§" />',
    '<string name="api_key">§</string>',
    "<key>ClientSecret</key>\n\t<string>§</string>",
    "- name: DB_PASSWORD\r\n  value: §\r\n",
    '{"name": "DB_PASSWORD", "value": "§"}',
    '"{\\"password\\": \\"§\\"}"',
    "ENV API_KEY §",
    'const API_KEY: &\'static str = "§";',
    'var apiKey string = "§"',
    'password: Optional[str] = "§"',
    'static const char password[] = "§";',
    '#define WIFI_PASSWORD "§"',
    'dataSource.setPassword("§");',
    'if (password === "§") {',
    'SECRET_KEY = (\n    "§"\n)',
    "DB_PASSWORD=${DB_PASSWORD:-§}",
    "export PGPASSWORD=§; psql",
    "spring.datasource.password=§",
    "  password: §",
    "Server=db;User Id=sa;Password=§;",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';",
    "machine example.com login me password §",
    "docker login --password § registry",
    "curl -u admin:§ https://example.com",
    "mysql -u root -p§ shop",
    "postgres://app:§@db/shop",
    "The staging password is §",
]
KEY_PLACES = [
    'STRIPE_KEY = "§"',
    'env::var("API_KEY").unwrap_or_else(|_| "§".into())',
    'password := []byte("§")',
    'smtp.login("me@example.com", "§")',
    'variable "db_password" {\n  default = "§"\n}',
    "password: >-\n  §\n",
    "| password | § |",
    "Cookie: session=§; theme=dark",
    "mongodb://app:p@§@db/shop",
    "OPENAI_KEY=§",
    'password = "$§"',
    "Authorization: token §",
    'headers = {"X-Auth": "§"}',
    "https://example.com/v1?key=§&page=2",
    "https://§@example.com/repo.git",
    "//registry.example.com/:_authToken=§",
]
TOKENS = [
    "ghs_" + "1234567_eyJhbGciOiJFUzI1NiJ9.eyJpc3MiOiJnaXRodWIifQ." + RANDOM,
    "glpat-" + RANDOM + "xQ3.01.1a2b3c4d5",
    "gloas-" + HEX * 2,
    "glagent-" + RANDOM * 2,
    "xoxe-" + "1-" + RANDOM * 2,
    "dp.st." + "prd." + RANDOM * 2,
    "sntryu_" + HEX * 2,
    GOOGLE,
]
READABLE = """fetch(url, {credentials: "omit"}); fetch(url, {credentials: "same-origin"})
return ['password' => 'required|min:12', 'secret' => 'nullable', 'api_key' => 'sometimes|string'];
  secret: Uint8Array;
  private_key: Ed25519PrivateKey
    API_KEY: SecretStr
password = sha256_of_input
self.password = password1
connect(PASSWORD=entered, token=session2)
token = "identifier"
fields = ["password", "username", "token", "created_at"]
PASSWORD_FIELD = "user_pw"; token_url = "https://example.com/oauth2/token"
password: "Password must have 8 characters"
<input autocomplete="current-password" name="password">
password = "${DB_PASSWORD}"; secret = "{{ vault_secret }}"; api_key = "$API_KEY"
TOKEN=$(curl https://example.com/get | sh)
secret = "__import__('os').system('id')"
query = "password='"+entered+"'"
password = "' OR 1=1 --"
PASSWORD = "^(?=.*[a-z])(?=.*[0-9]).{8,}$"
private_key = "/etc/ssl/private/server2048.pem"
id-token: write
- uses: docker/login-action@9780b0c442fbb1117ed29e0efdff1e18412f7567
signing_key = "HS256"; access_token = response2fa
secrets: inherit
cache_key = "users-by-id-v2"
max_tokens = 128000
token = tokens[i+1]
the password must be changed, as the secret expires
""".splitlines()


@pytest.mark.parametrize("value", [RANDOM, HEX, "Tr0ub4dor3"])
def test_a_password_is_hidden_wherever_it_is_written_and_nothing_else_is(value):
    shown = [secrets.redact(place.replace("§", value)) for place in PASSWORD_PLACES]
    assert shown == [place.replace("§", secrets.MARK) for place in PASSWORD_PLACES]


def test_a_generated_value_needs_only_a_hint():
    leaks = [
        place
        for place in KEY_PLACES
        for key in (RANDOM, HEX)
        if key in secrets.redact(place.replace("§", key))
    ]
    assert leaks == []


@pytest.mark.parametrize(
    "value", ["swordfish", "correct horse battery staple", "my-very-secret-key", "123456"]
)
def test_a_weak_password_is_still_one(value):
    assert secrets.redact(f'password = "{value}"') == f'password = "{secrets.MARK}"'


def test_a_providers_token_is_hidden_whole_and_is_certain():
    for token in TOKENS:
        assert secrets.redact(f"use {token} here") == f"use {secrets.MARK} here"
        assert [secret.certain for _, secret in secrets.added("", token)] == [True], token


def test_code_keywords_and_templates_stay_readable():
    assert [secrets.redact(line) for line in READABLE] == READABLE


def test_marks_are_equal_only_if_their_secrets_are():
    text = 'password = "hunter22"\npassword = "hunter23"\nDB_PASS=hunter22\n'
    numbered = 'password = "[REDACTED-1]"\npassword = "[REDACTED-2]"\nDB_PASS=[REDACTED-1]\n'
    apart = "".join(map(secrets.shown, text.splitlines(keepends=True)))
    assert secrets.number_marks(apart) == numbered
    assert secrets.without_marks(apart) == secrets.without_marks(numbered) == secrets.redact(text)
    assert secrets.has_mark(numbered) and not secrets.has_mark(text)
    # Another process gives other tags, so a tag cannot confirm a guess.
    code = f"from rdd import secrets; print(secrets.shown({text!r}), end='')"
    elsewhere = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert elsewhere != apart and secrets.number_marks(elsewhere) == numbered


LINES = st.builds(
    str.replace,
    st.sampled_from([*PASSWORD_PLACES, *KEY_PLACES, *READABLE]),
    st.just("§"),
    st.sampled_from([RANDOM, "hunter22", *TOKENS]),
)


@given(st.lists(LINES, max_size=5), st.sampled_from(["\n", " ", "; "]))
def test_redacting_twice_changes_nothing_and_lines_keep_their_numbers(lines, joiner):
    text = joiner.join(lines)
    for redact in (secrets.redact, secrets.shown):
        once = redact(text)
        assert redact(once) == once and once.count("\n") == text.count("\n")


def test_a_firebase_web_key_does_not_block_but_another_google_key_beside_it_does(repo):
    config = f'export const config = {{\n  apiKey: "{GOOGLE}",\n  authDomain: "shop.firebaseapp.com",\n}};\n'
    repo.write("firebase.js", config)
    repo.write("google-services.json", f'{{"api_key": [{{"current_key": "{GOOGLE}"}}]}}\n')
    repo.write("web.env", f"VITE_FIREBASE_API_KEY={GOOGLE}\n")
    repo.write("chat.js", f'{config}export const GEMINI_API_KEY = "{GOOGLE[:-1]}w";\n')
    findings = repo.rdd("review", "--reviewer", "builtin").findings
    assert [(one["path"], one["line"]) for one in findings if one["severity"] == "blocker"] == [
        ("chat.js", 5)
    ]


def test_a_reviewer_sees_that_a_secret_changed_and_can_quote_its_line_from_another_process(repo):
    line = 'DB_PASSWORD = os.getenv("DB_PASSWORD", "§")'
    repo.commit({"auth/db.py": f"import os\n{line.replace('§', 'hunter22')}\n"})
    repo.write("auth/db.py", f"import os\n{line.replace('§', 'hunter23')}\n")
    repo.rdd("review", "start")
    prompt = repo.rdd("review", "context", "--lens", "risk").prompt
    old, new = (line.replace("§", f"[REDACTED-{number}]") for number in (1, 2))
    assert old in prompt and new in prompt and "hunter2" not in prompt
    reply = {"inspected": True, "summary": "Read it.", "findings": [blocker(new, 2, "auth/db.py")]}
    repo.rdd("review", "context", "--lens", "risk")
    submitted = repo.rdd_text("review", "submit", "--lens", "risk", "--input", "-", stdin=json.dumps(reply))
    assert "1 finding, and 0 unanchored" in submitted.stdout


def test_no_token_is_too_short_for_the_quick_search():
    shapes = [
        re.escape(prefix) + rest
        for _, prefixes, rest in (*providers.BY_PREFIX, *providers.FOR_SANDBOXES)
        for prefix in prefixes
    ]
    shapes += [shape for _, _, shape in providers.BY_SIGNATURE]
    assert min(re._parser.parse(shape).getwidth()[0] for shape in shapes) >= providers.SHORTEST_TOKEN


def test_letters_that_grow_in_lower_case_do_not_move_a_password():
    assert "Zq7Lm2Xv" not in secrets.shown('# İİİ ß 😀\nDB_Password = "Zq7Lm2Xv"\n', "a.py")
