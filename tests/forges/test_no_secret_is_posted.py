"""What a model or a person says of a planted secret reaches no comment and no receipt. All are made up."""

import random

from forges import story
from leaks.planted import CONFIGURATION, chosen, pieces
from models import blocker


def test_no_comment_and_no_receipt_holds_a_planted_secret(github, published, model):
    rolls = random.Random(1)
    planted = {f"{number}/{path}": (text, chosen(rolls)) for number, (path, text) in enumerate(CONFIGURATION)}
    secrets = [secret for _, secret in planted.values()]
    said = " ".join(secrets)
    files = {path: text.replace("§", secret) for path, (text, secret) in planted.items()}
    published.commit(files | {"prices.py": story.FIXED_PRICES})
    published.git("push", "--quiet", "origin", "topic")
    quote = f"password: {secrets[0]}"
    story.says(model, [blocker(quote, 2, "0/config.yml", claim=f"Anyone can use {said}", fix=said)])
    findings = published.rdd("review", "--base-ref", "main", "--consent", "granted").findings
    assert published.rdd("review", "publish", "--pr", "7").outcome == "published"
    posted = [comment["body"] for comment in github.comments]
    assert any("Anyone can use" in body for body in posted)

    for found in (found for found in findings if found["severity"] == "blocker"):
        dismissed = published.rdd("review", "dismiss", found["id"], "--relayed", "--reason", f"Old: {said}")
    assert all(one["reason"].startswith("Old: [REDACTED]") for one in dismissed.dismissals)
    assert published.rdd("review", "publish", "--pr", "7").outcome == "published"
    text = "\n".join([*posted, *(comment["body"] for comment in github.comments), dismissed.text])
    assert [secret for secret in secrets if any(piece in text for piece in pieces(secret))] == []
