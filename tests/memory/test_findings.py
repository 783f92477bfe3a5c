"""`memory search` also finds what this clone's reviews found."""

from models import BUGGY_LOGIN, LOGIN, blocker

QUOTE = "if user.password_hash != hash_password(password):"


def test_a_finding_is_found_with_its_fix_and_a_note_beside_it(login, model):
    model.finds(blocker(QUOTE))
    [found] = login.rdd("review").findings
    [past] = login.rdd("memory", "search", "timing leak").findings
    assert (past["id"], past["state"], past["fix"]) == (found["id"], "reported", "Use compare_digest.")
    model.script(validator={"verdicts": [{"id": found["id"], "verdict": "fixed", "reason": "It uses hmac."}]})
    login.write("auth/login.py", LOGIN.replace(QUOTE, "if not hmac.compare_digest(user.hash, password):"))
    assert login.rdd("review").outcome == "approved"
    login.commit()
    login.rdd("memory", "save", "Login is rate limited.")
    for words in ("login", "hmac", "why does the timing matter?"):
        result = login.rdd("memory", "search", words)
        assert (result.outcome, [past["state"] for past in result.findings]) == ("found", ["fixed"])
    text = login.rdd_text("memory", "search", "login").text
    assert all(words in text for words in ("rate limited", "auth/login.py:5", "timing", "It uses hmac."))
    assert login.rdd("memory", "search", "webhook").outcome == "none_found"
    assert login.rdd("memory", "search", "timing", "--personal").outcome == "none_found"


def test_a_dismissed_finding_comes_with_the_reason(login, model):
    model.finds(blocker(QUOTE))
    [found] = login.rdd("review").findings
    login.rdd("review", "dismiss", found["id"], "--relayed", "--reason", "It is a test double.")
    [past] = login.rdd("memory", "search", "timing").findings
    assert (past["state"], past["reason"]) == ("dismissed", "It is a test double.")


def test_a_refuted_finding_is_left_out(login, model):
    model.finds(blocker(QUOTE), refuter="refuted")
    assert [found["state"] for found in login.rdd("review").findings] == ["refuted"]
    assert login.rdd("memory", "search", "timing").outcome == "none_found"


def test_a_damaged_review_store_does_not_hide_the_notes(login, model):
    login.write("auth/login.py", BUGGY_LOGIN)
    login.rdd("review")
    login.rdd("memory", "save", "Login is rate limited.")
    login.write(".git/rdd/reviews.sqlite3", "junk" * 2000)
    result = login.rdd("memory", "search", "login")
    assert (len(result.notes), result.findings) == (1, [])
