"""Changes for reviewers to read, and a reply with nothing to say."""

import json

QUIET = json.dumps({"inspected": True, "summary": "Nothing to say.", "findings": []})
MARKER = "width * height"


def ordinary_change(repo, more=""):
    """It takes one lens."""
    repo.write("shapes.py", f"def area(width, height):\n    return {MARKER}\n{more}")


def login_change(repo):
    """It takes four."""
    repo.write("auth/login.py", "def login(user, password):\n    return check_password(user, password)\n")


def long_change(repo):
    for module in range(4):
        functions = (f"def area_{n}(width, height):\n    return width * height + {n}\n" for n in range(90))
        repo.write(f"shapes_{module}.py", "\n".join(functions))


def tokens(result):
    return result.tokens["input"], result.tokens["output"]
