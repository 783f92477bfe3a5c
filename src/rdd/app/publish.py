"""Post a branch's report to its pull request: one summary, and a comment at the line of each open finding.

Nothing is stored. Each comment starts with a hidden marker, which is how the next run finds it again.
"""

from enum import StrEnum
from typing import NamedTuple, Protocol

from msgspec import Struct

from rdd.app import posted, pull_requests
from rdd.app.branch import Branch, report_on_branch
from rdd.app.posted import Marker, Posted
from rdd.forges import locate
from rdd.forges.anchors import anchor_of
from rdd.forges.interface import Forge, InlineComment, OnWait, PullRequest
from rdd.git.repo import Repo
from rdd.model.advice import Refusal
from rdd.model.change import Scope
from rdd.model.finding import Finding
from rdd.model.outcome import Outcome
from rdd.model.receipt import Dismissal
from rdd.secrets import redact
from rdd.store.switch import Switch

MOST_NEW_INLINE_COMMENTS = 50  # the rest go in the summary
_SUMMARY_MARKER = "<!-- rdd summary -->"


class PublishOptions(NamedTuple):
    number: int | None = None
    remote: str | None = None
    dry_run: bool = False


class Wording(Protocol):
    """The comments' Markdown. `report/comments.py` has it."""

    def summary(self, branch: Branch, commit: str, inline: set[str], still_open: int = 0) -> str: ...
    def finding(self, branch: Branch, found: Finding, suggestion_label: str | None = None) -> str: ...
    def no_longer_reported(self, old_text: str, commit: str, dismissal: Dismissal | None) -> str: ...


class Deed(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    CLOSED = "closed"  # marked as fixed, dismissed or no longer reported
    UNCHANGED = "unchanged"


class Post(Struct):
    """What became of one comment, or would in a dry run."""

    action: Deed
    body: str
    finding: str | None = None  # None for the summary
    path: str | None = None
    line: int | None = None


class Publication(NamedTuple):
    branch: Branch
    pull: PullRequest | None  # None in a dry run with no token
    posts: list[Post]  # the summary first
    missed_blockers: int = 0  # earlier ones on the same code, which this clone's review did not report


class _Revision(NamedTuple):
    """What an inline comment says from now on."""

    old: Posted
    marker: Marker
    text: str

    @property
    def body(self) -> str:
        return self.marker.above(self.text)

    @property
    def deed(self) -> Deed:
        if self.text == self.old.text:  # only its marker is brought up to date
            return Deed.UNCHANGED
        return Deed.UPDATED if self.marker.state == "open" else Deed.CLOSED


def publish(repo: Repo, options: PublishOptions, wording: Wording, on_wait: OnWait) -> Publication:
    Switch(repo).require_on()
    if options.dry_run and not pull_requests.has_any_token(repo, options.remote):
        return _preview(repo, wording)
    home = pull_requests.find_home(repo, options.remote)
    with locate.connect(home.project, on_wait) as forge:
        pull = pull_requests.find_pull_request(repo, forge, home, options.number)
        branch = _reviewed_branch(repo, pull_requests.scope_of(repo, home, pull))
        branch.report.branch = redact(pull.branch)  # which need not be the one that is checked out
        publisher = _Publisher(repo, forge, pull, branch, wording)
        return Publication(branch, pull, publisher.run(options.dry_run), publisher.missed_blockers())


def _reviewed_branch(repo: Repo, scope: Scope) -> Branch:
    branch = report_on_branch(repo, scope)
    report = branch.report
    if report.outcome is Outcome.PENDING and not (report.reviews or report.reviewers):
        message = "No review here is about what the pull request holds. Review it, then publish again."
        way = branch.next_step
        raise Refusal("no_review", message, needs=way.needs, next=way.next, choices=list(way.choices))
    return branch


def _preview(repo: Repo, wording: Wording) -> Publication:
    """With no token there is no forge to ask, so this is what a first publication of HEAD would hold."""
    branch = _reviewed_branch(repo, Scope(committed_only=True))
    posts = [
        Post(
            Deed.CREATED,
            Marker.of(found, branch.code).above(wording.finding(branch, found)),
            found.id,
            found.path,
            found.line,
        )
        for found in branch.report.findings
        if found.state == "open" and anchor_of(found, branch.code.files_by_path.get(found.path))
    ]
    summary = wording.summary(branch, branch.report.head, {post.finding or "" for post in posts})
    return Publication(branch, None, [Post(Deed.CREATED, f"{_SUMMARY_MARKER}\n{summary}"), *posts])


class _Publisher:
    def __init__(self, repo: Repo, forge: Forge, pull: PullRequest, branch: Branch, wording: Wording) -> None:
        self._forge, self._pull, self._branch, self._wording = forge, pull, branch, wording
        self._findings = {found.id: found for found in branch.report.findings}
        comments = forge.own_comments(pull)
        summaries = (one for one in comments if one.body.startswith(_SUMMARY_MARKER) and not one.is_inline)
        self._summary = next(summaries, None)
        self._posted = posted.read(comments, repo, branch.code)
        self._pairs = posted.paired(self._posted, branch.report.findings)
        self._commented = {found.id for found in self._pairs.values()}
        self._revisions = list(filter(None, map(self._revision, self._posted)))
        self._kept_summary = None
        if self._summary and posted.summary_has_missed_blocker(self._summary, branch):
            self._kept_summary = self._summary.body  # nothing else holds that blocker's words

    def missed_blockers(self) -> int:
        if not self._branch.report.reviews:  # a teammate's signed receipts outweigh an earlier comment
            return 0
        markers = {revision.old: revision.marker for revision in self._revisions}
        inline = sum(
            one.is_missed_blocker(markers.get(one, one.marker), self._pairs.get(one)) for one in self._posted
        )
        return inline + bool(self._kept_summary)

    def run(self, dry_run: bool) -> list[Post]:
        new = self._new_comments()
        if not dry_run:
            new = self._write(new)
        summary = self._summary_text(new)
        if not self._summary:
            deed = Deed.CREATED
        else:
            deed = Deed.UNCHANGED if _is_same(self._summary.body, summary) else Deed.UPDATED
        posts = [Post(deed, summary)]
        posts += [self._post(Deed.CREATED, comment.body, id) for id, comment in new.items()]
        visible = (one for one in self._revisions if one.deed is not Deed.UNCHANGED)
        posts += [self._post(one.deed, one.body, one.marker.id) for one in visible]
        return posts

    def _write(self, new: dict[str, InlineComment]) -> dict[str, InlineComment]:
        """Returns those of `new` that the forge took. The summary is made first, so that it stands on top."""
        forge, pull = self._forge, self._pull
        summary = self._summary or forge.add_comment(pull, self._summary_text(new))
        not_taken = forge.add_inline(pull, list(new.values())) if new else []
        taken = {id: comment for id, comment in new.items() if comment not in not_taken}
        for revision in self._revisions:
            comment, state = revision.old.comment, revision.marker.state
            # The text comes last. If the run is cut short before it, the next one does both again.
            if state != revision.old.marker.state:
                forge.set_resolved(pull, comment, resolved=state != "open")
            forge.edit(pull, comment, revision.body)
        text = self._summary_text(taken)
        if not _is_same(summary.body, text):
            forge.edit(pull, summary, text)
        return taken

    def _summary_text(self, new: dict[str, InlineComment]) -> str:
        if self._kept_summary:
            return self._kept_summary.replace("\r\n", "\n")
        commented = {*self._commented, *new}
        accounted_for = {*self._pairs, *(revision.old for revision in self._revisions)}
        still_open = sum(one.marker.state == "open" and one not in accounted_for for one in self._posted)
        text = self._wording.summary(self._branch, self._pull.head, commented, still_open)
        return f"{_SUMMARY_MARKER}{posted.summary_mark(self._branch, commented)}\n{text}"

    def _new_comments(self) -> dict[str, InlineComment]:
        code = self._branch.code
        new: dict[str, InlineComment] = {}
        for found in self._findings.values():
            if found.state != "open" or found.id in self._commented or len(new) == MOST_NEW_INLINE_COMMENTS:
                continue
            replacement = code.replacements.get(found.id)
            anchor = anchor_of(
                found, code.files_by_path.get(found.path), replacement.last if replacement else 0
            )
            if anchor:
                # The forge puts a suggestion in place of the anchor's lines, so they must be the same lines.
                is_exact = replacement is not None and replacement.last == anchor.last
                label = self._forge.suggestion_label(anchor) if is_exact else None
                text = self._wording.finding(self._branch, found, label)
                new[found.id] = InlineComment(anchor, Marker.of(found, code).above(text))
        return new

    def _revision(self, old: Posted) -> _Revision | None:
        found = self._pairs.get(old)
        if not found:
            return self._closing(old)
        marker = Marker.of(found, self._branch.code)
        if old.is_graver_than(found) and not old.has_id_of(found) and not self._is_gone(old):
            # It may be another, lesser remark on the same lines. That must not take a blocker's place.
            marker = old.marker._replace(site=marker.site)
        if (marker.severity, marker.state) != (old.marker.severity, old.marker.state):
            return _Revision(old, marker, self._wording.finding(self._branch, found))
        if marker.site != old.marker.site and marker.state == "open":
            return _Revision(old, marker._replace(id=old.marker.id), old.text)
        return None

    def _closing(self, old: Posted) -> _Revision | None:
        if old.marker.state != "open":
            return None
        dismissal = next(filter(old.is_set_aside_by, self._branch.report.dismissals), None)
        if not (dismissal or self._is_gone(old)):
            return None
        text = self._wording.no_longer_reported(old.text, self._pull.head, dismissal)
        return _Revision(old, old.marker._replace(state="unreported"), text)

    def _is_gone(self, old: Posted) -> bool:
        """A CI job starts with no history. Its silence closes a finding only if it really looked.

        A model that reads the same file twice may miss what it saw before, so the file must have changed too.
        """
        report = self._branch.report
        if old.marker.origin == "check":
            return report.outcome is not Outcome.PENDING
        return report.is_read_by_model and not old.may_be_unchanged

    def _post(self, deed: Deed, body: str, id: str) -> Post:
        found = self._findings.get(id)
        return Post(deed, body, id, found.path, found.line) if found else Post(deed, body, id)


def _is_same(stored: str, text: str) -> bool:
    """Forges trim a comment, and may change its line endings."""
    return stored.replace("\r\n", "\n").strip() == text.strip()
