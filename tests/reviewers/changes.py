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


def tokens(result):
    return result.tokens["input"], result.tokens["output"]
