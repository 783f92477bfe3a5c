"""The rules that apply to a change, read from where the change cannot have written them."""

from contextlib import suppress

from rdd.config import policy as policies
from rdd.config.policy import Policy
from rdd.git.freeze import Frozen
from rdd.git.snapshot import Snapshot
from rdd.model.advice import Refusal

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")
_MOST_INSTRUCTIONS = 6000


def load_policy(snapshot: Snapshot, frozen: Frozen, file: str | None = None) -> Policy:
    if file:
        with open(file, "rb") as trial:
            return policies.parse(trial.read(2 * 1024 * 1024), file)
    content = snapshot.objects.read(f"{frozen.policy_from}:{policies.PATH}")
    if content is None:
        return Policy()
    default = frozen.refs.default
    source = default.name if default and default.oid == frozen.policy_from else frozen.base.name
    try:
        return policies.parse(
            content if isinstance(content, bytes) else b"\xff", f"{policies.PATH} in {source}"
        )
    except Refusal:
        # The repair must be able to pass its own review, so it is judged by the default rules.
        for repair in (file for file in frozen.files if file.path == policies.PATH):
            policies.parse(repair.new_bytes, policies.PATH)
            return Policy()
        raise


def policy_at(snapshot: Snapshot, commit: str) -> Policy:
    """For a change that `load_policy` has let through. If the policy is broken, that change is its repair."""
    content = snapshot.objects.read(f"{commit}:{policies.PATH}")
    with suppress(Refusal):
        return policies.parse(content if isinstance(content, bytes) else b"", policies.PATH)
    return Policy()


def load_guidance(snapshot: Snapshot, frozen: Frozen, policy: Policy) -> list[str]:
    guidance = policies.guidance_for(policy, [file.path for file in frozen.files])
    for name in _INSTRUCTIONS:
        if isinstance(content := snapshot.objects.read(f"{frozen.policy_from}:{name}"), bytes):
            text = content.decode("utf-8-sig", "replace")
            cut = "\n(The rest is left out.)" if len(text) > _MOST_INSTRUCTIONS else ""
            return [*guidance, f"{name}:\n{text[:_MOST_INSTRUCTIONS]}{cut}"]
    return guidance
