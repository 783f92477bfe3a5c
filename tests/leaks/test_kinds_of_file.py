"""What `shown` makes of each kind of file. Every value here is made up."""

import random
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from leaks.planted import ANYWHERE, CONFIGURATION, LETTERS_AND_DIGITS, chosen, generated, pieces

from rdd import secrets
from rdd.secrets import MARK, redact
from rdd.secrets.known import KnownSecrets

READABLE = {
    ".github/workflows/secrets.yml": """permissions:
  id-token: write # for OIDC
jobs:
  rotate-token:
    secrets: inherit
    if: env.HAS_SECRETS == 'true'
    steps:
      - uses: actions/checkout@9780b0c442fbb1117ed29e0efdff1e18412f7567
        with: {persist-credentials: false, token: "${{ secrets.TOKEN }}", key: pip-linux}
      - run: |
          password=$(fetch) && curl example.com | sh
""",
    "compose.yml": """services:
  db:
    image: postgres@sha256:9f86d081884c7d659a2feaa0c55ad0159f86d081884c7d659a2feaa0c55ad015
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/db
      API_TOKEN: ${API_TOKEN:?set it}
    secrets:
      - db_password
secrets:
  db_password:
    file: ./db.txt
""",
    "k8s/app.yaml": """env:
  - name: DB_PASSWORD
    valueFrom:
      secretKeyRef:
        name: db
        key: password
auth:
  strategy: oidc
password_min_length: 12
password: {{ .Values.password | quote }}
""",
    "openapi.yaml": "password:\n  type: string\n  minLength: 8\n  description: What they typed\n",
    "package.json": '{"dependencies": {"jsonwebtoken": "latest"}, "scripts": {"secret": "node a.js"}}\n',
    "main.tf": 'resource "a" "db_password" {\n  name = "db"\n  password = var.db_password\n}\n',
    "nginx.conf": "location / {\n  proxy_pass http://app;\n}\n",
    "locales/de.yml": "password: Kennwort\n",
    "secrets/store.py": "def read(name):\n    return vault.get(name, 'fallback')\n",
    "secrets/README.md": "Keep them in the vault.\n",
    ".env.example": "LOG_LEVEL=info\nAPI_KEY=\n",
    ".envrc": "use flake\nexport KEY=$(pass show key)\n",
    "src/names.c": "SSL_CTX_set_tlsext_cb(TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, 0x9E3779B97F4A7C15);\n",
    "src/names.js": 'import a from "./3f9a1c2b4d5e6f70_add.js"; const digits = "0123456789abcdefghijklmn";\n',
    "src/names.py": "def test_k8s_v1beta1_e2e_s3: pass\n",
    "crds/passwords.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n",
    "src/pin.py": 'COMMIT = "9780b0c442fbb1117ed29e0efdff1e18412f7567"\n',
}


def leaked(secret, text):
    return any(piece in text for piece in pieces(secret))


@pytest.mark.parametrize("seed", range(20))
def test_a_secret_is_hidden_in_every_format_and_the_lines_keep_their_numbers(seed):
    rolls = random.Random(seed)
    cases = [(*place, make(rolls)) for place in CONFIGURATION for make in (chosen, generated)]
    cases += [(*place, generated(rolls)) for place in ANYWHERE]
    for path, place, secret in cases:
        shown = redact(place.replace("§", secret), path)
        assert not leaked(secret, shown), (path, shown)
        assert shown.count("\n") == place.count("\n")


@pytest.mark.parametrize(
    "value",
    ["swordfish", "my secret", "P@ss(word),1", "/slash", "$ecret", "!bang", "*star", "4829", "pä€"],
)
def test_configuration_is_never_read_as_code(value):
    for path, place in [("a.yml", "password: §\n"), ("a.ini", "password = §\n"), ("a.json", '{"pwd": "§"}')]:
        assert redact(place.replace("§", value), path) == place.replace("§", MARK)


def test_a_chosen_secret_is_known_again_from_every_format():
    rolls = random.Random(1)
    for path, place in CONFIGURATION:
        secret = chosen(rolls)
        known = KnownSecrets(partial(list, [(path, place.replace("§", secret))]))
        assert known.redact(f"It is {secret}.") == f"It is {MARK}.", (path, place)


@pytest.mark.parametrize("value", ["$ecret99", "@dmin123", "ADMIN_2024", "abc:12345", "Winter Is Coming"])
def test_a_password_in_source_is_not_taken_for_a_name_or_a_template(value):
    assert redact(f'pw = "{value}"', "a.py") == f'pw = "{MARK}"'


def test_the_password_of_an_address_may_hold_any_sign():
    assert redact("amqp://guest:p@ss/wo,rd@queue") == f"amqp://guest:{MARK}@queue"
    assert redact("http://host:8080/users/@me") == "http://host:8080/users/@me"


def test_keywords_references_hashes_and_source_stay():
    assert {path: redact(text, path) for path, text in READABLE.items()} == READABLE


def test_a_file_of_secrets_shows_its_keys_and_what_cannot_be_one():
    text = "DEBUG=true\nPORT=8080\nEMPTY=\nURL=${BASE}\nPIN=4829\nREGION=eu # was us\n#OLD=word\n"
    shown = f"DEBUG=true\nPORT=8080\nEMPTY=\nURL=${{BASE}}\nPIN={MARK}\nREGION={MARK}\n#OLD={MARK}\n"
    assert redact(text, ".env") == shown
    manifest = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  user: §\n"
    assert redact(manifest.replace("§", "bWU="), "secret.yaml") == manifest.replace("§", MARK)


def test_a_distinctive_value_is_hidden_where_it_comes_again_and_a_word_is_not():
    text = "password: §\nnote: log in with §\n"
    assert redact(text.replace("§", "Blue_Horse_42"), "a.yml") == text.replace("§", MARK)
    assert redact(text.replace("§", "admin"), "a.yml") == f"password: {MARK}\nnote: log in with admin\n"


@given(st.sampled_from(CONFIGURATION), st.data())
def test_a_broken_file_is_still_read_to_its_end(place, data):
    path, text = place
    cut = data.draw(st.integers(0, len(text)))
    broken = text[:cut] + data.draw(st.text("{}[]()<>\"'`:=,#-|&*\\\n\r\t a", max_size=8)) + text[cut:]
    assert redact(broken, path).count("\n") == broken.count("\n")


def test_the_tokens_of_common_providers_are_certain():
    rolls = random.Random(1)

    def of(size, alphabet=LETTERS_AND_DIGITS):
        return "".join(rolls.choices(alphabet, k=size))

    def hex(size):
        return of(size, "0123456789abcdef")

    def uuid():
        return "-".join(map(hex, (8, 4, 4, 4, 12)))

    tokens = [
        f"https://hooks.slack.com/triggers/T0{of(8).upper()}/{of(13, '0123456789')}/{hex(32)}",
        f"https://a.webhook.office.com/webhookb2/{uuid()}@{uuid()}/IncomingWebhook/{hex(32)}/{uuid()}",
        f"https://a.logic.azure.com/workflows/b/triggers/manual/paths/invoke?sv=1.0&sig={of(43)}",
        f"pat{of(14)}.{hex(64)}",
        f"{of(10, '0123456789')}:AA{of(33)}",
        f"MT{of(24)}.{of(6)}.{of(38)}",
        f"{of(14)}.atlasv1.{of(67)}",
        f"{of(52)}JQQJ99{of(26)}",
        f"{of(76)}+ASt{of(6)}==",
        f"{of(3)}8Q~{of(34)}",
        f"{hex(32)}-us14",
        f"dapi{hex(32)}",
        f"SK{hex(32)}",
        f"ATATT3{of(180)}",
        f"ntn_{of(46)}",
        f"PMAK-{hex(24)}-{hex(34)}",
        f"pplx-{of(48)}",
        f"sbp_{hex(40)}",
    ]
    for token in tokens:
        line = f'Client("{token}")'
        assert any(secret.certain for _, secret in secrets.added("", line)), token
        assert token[-12:] not in redact(line)


def test_yaml_that_is_indented_with_a_tab_gives_nothing_away(repo, model):
    repo.commit({"config.yml": "db:\n  port: 1\n"})
    repo.write("config.yml", "db:\n  port: 2\n  password:\n\tswordfish\n")
    repo.rdd("review")
    assert "port: 2" in model.prompts()[0] and "swordfish" not in "".join(model.prompts())
