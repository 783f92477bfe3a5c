"""Made-up secrets, and the places where people write them. Each place holds its secret at the §."""

import string

LETTERS_AND_DIGITS = string.ascii_letters + string.digits
WORDS = ("Winter", "Horse", "Purple", "Kettle", "Harbor", "Violin", "Cactus", "Ember", "Walnut", "Comet")

# Only the name, or the file, says that these are secrets.
CONFIGURATION = [
    ("config.yml", "db:\n  password: §\n  host: db\n"),
    ("config.yml", "db:\r\n  password: '§'  # rotate it\r\n"),
    ("values.yaml", "smtp:\n  password: >-\n    §\n  port: 25\n"),
    ("values.yaml", "smtp:\n  password:\n    §\n"),
    ("values.yaml", 'smtp: {user: me, "password": "§", port: 25}\n'),
    ("values.yaml", "passwords:\n- §\nother: 1\n"),
    ("values.yaml", "credentials:\n  replica:\n    reader: §\n"),
    ("values.yaml", "x-common: &shared §\ndb:\n  password: *shared\n"),
    ("values.yaml", "db:\n  # password: §\n  host: db\n"),
    ("values.yaml.j2", "{% if db %}\ndb_password_replica: §\n{% endif %}\n"),
    ("compose.yaml", "services:\n  db:\n    environment:\n      - MYSQL_ROOT_PASSWORD=§\n"),
    ("compose.yaml", "services:\n  db:\n    environment:\n      PGPASSWORD: ${PGPASSWORD:-§}\n"),
    ("compose.yaml", "services:\n  cache:\n    command: redis-server --requirepass §\n"),
    ("compose.yaml", 'services:\n  cache:\n    command: ["redis-server", "--requirepass", "§"]\n'),
    ("k8s/app.yaml", "env:\n  - value: §\n    name: DB_PASSWORD\n"),
    ("k8s/app.yaml", "kind: ConfigMap\ndata:\n  app.properties: |\n    user=me\n    db.password=§\n"),
    ("k8s/app.yaml", "kind: Service\n---\napiVersion: v1\nstringData:\n  dsn: §\nkind: Secret\n"),
    ("k8s/app.json", '{"kind": "Secret", "apiVersion": "v1", "data": {"dsn": "§"}}\n'),
    ("k8s/kustomization.yaml", "secretGenerator:\n- name: db\n  literals:\n  - dsn=§\n"),
    ("app.properties", "ldap.password = §\n"),
    ("app.properties", "ldap.password:§\n"),
    ("app.properties", "ldap.password=\\\n    §\n"),
    ("app.properties", "db.password=${DB_PASSWORD:§}\n"),
    ("app.properties", "url=jdbc:mysql://db/shop?user=me&password=§&ssl=true\n"),
    ("setup.ini", "[mail]\nPass = §\n; Pass = §\n"),
    ("setup.ini", "[passwords]\nalice = §\n"),
    ("app.conf", "db { password = § }\n"),
    ("users.csv", 'name,password\r\n"B, A",§\r\n'),
    ("users.csv", "Our users\n\nname;password\nB;§\n"),
    ("old-mac.ini", "[db]\u240dhost = db\u240dpassword = §\u240d"),
    ("queue.yml", "url: amqp://guest:§@queue\n"),
    ("notes.txt", "The password is §\n"),
    ("redis.conf", "port 6379\nrequirepass §\n"),
    ("appsettings.json", '{"Mail": {\n  "Password":\n    "§"}}\n'),
    ("appsettings.json", '{"Sql": "Server=db;Uid=sa;Pwd=§;"}\n'),
    ("appsettings.json", '{"Redis": "cache:6380,password=§,ssl=True"}\n'),
    ("settings.jsonc", "{\n  // the bot's\n  apiKeys: ['§'],\n}\n"),
    ("app.toml", '[db]\npassword = """\n§\n"""\n'),
    ("app.toml", "db = { user = 'me', pwd = '§' }\n"),
    ("app.toml", "[secrets]\nmaps = '§'\n"),
    ("main.tf", 'variable "db_password" {\n  type    = string\n  default = "§"\n}\n'),
    ("main.tf", 'variable "dsn" {\n  sensitive = true\n  default = "§"\n}\n'),
    ("main.tf", 'resource "a" "b" {\n  password = coalesce(var.given, "§")\n}\n'),
    ("main.tf", 'resource "a" "b" {\n  client_secret = <<-END\n    §\n  END\n}\n'),
    ("web.config", '<c><add value="§" key="SmtpPassword"/></c>\n'),
    ("context.xml", "<c>\n<password>\n  <![CDATA[§]]>\n</password></c>\n"),
    ("Info.plist", "<dict><key>ClientSecret</key>\n<string>§</string></dict>\n"),
    (".env", "DEBUG=0\nMAPS=§\n"),
    (".env.production", 'export NOTE="first\n§\nlast"\n'),
    ("deploy/prod.env", "# it was § before\nMAPS=${OTHER}\n"),
    (".envrc", "export MAPS=§\nuse flake\n"),
    ("prod.auto.tfvars", 'admins = {\n  alice = ["§"]\n}\n'),
    ("terraform.tfstate", '{"resources": [{"attributes": {"result": "§"}}]}\n'),
    ("secrets/db", "§\n"),
    ("secrets/prod.yaml", "maps:\n  - §\n"),
    ("config/secrets.production.json", '{"maps": "§"}\n'),
    ("db_password.txt", "§"),
    (".pgpass", "db:5432:shop:me:§\n"),
    (".netrc", "machine example.com\nlogin me\npassword §\n"),
    (".npmrc", "//registry.example.com/:_password=§\n"),
    ("Dockerfile", "FROM scratch\nENV DB_PASSWORD=§\n"),
    ("src/db.go", 'package db\n\nvar dsn = "root:§@tcp(db:3306)/shop"\n'),
    ("src/db.py", 'PASSWORD = """\n§\n"""\n'),
    ("src/Db.cs", 'class Db { string dsn = "Server=db;Pwd=§;"; }\n'),
]
# Only its look says that a value here is one.
ANYWHERE = [
    ("src/client.py", 'client = Client("§")\n'),
    ("src/client.js", "connect(`https://example.com/hooks/§/send`); // or §\n"),
    ("src/run.sh", "curl -H 'X-Anything: §' example.com\n"),
    ("src/study.ipynb", '{"cells": [{"cell_type": "code", "source": ["Client(\'§\')"]}]}\n'),
    ("settings.yml", "maps: §\n"),
]


def generated(random):
    alphabet = random.choice([LETTERS_AND_DIGITS, LETTERS_AND_DIGITS + "-_", "0123456789abcdef"])
    return "".join(random.choices(alphabet, k=random.choice([32, 40, 48])))


def chosen(random):
    """As a person makes one up."""
    words = random.sample(WORDS, 3)
    return random.choice(["_", "-", "", "&", "!"]).join(words) + str(random.randrange(100, 1000))


def pieces(secret):
    """None of these may get out."""
    return [secret[start : start + 9] for start in range(len(secret) - 8)]


def plant_everywhere(repo, random):
    """Write a secret in each place. Returns them by path."""
    places = [*((*place, chosen) for place in CONFIGURATION), *((*place, generated) for place in ANYWHERE)]
    secrets = {}
    for number, (path, text, make) in enumerate(places):
        secrets[f"app/{number}/{path}"] = secret = make(random)
        repo.write(f"app/{number}/{path}", text.replace("§", secret))
    return secrets
