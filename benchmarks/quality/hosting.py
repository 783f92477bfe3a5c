"""An arm that is a build of rdd. One reader answers all its prompts through `host`, and sees nothing else."""

import shlex
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import arms
from arms import Finding, Result
from binary import Failed, Rdd
from cases import git, git_text
from msgspec import Struct
from sets import BRANCH
from study import Study, commit, load, save

VERDICTS = ("passed", "checked", "approved", "changes_requested", "escalated")
DONE = "[This case is done.]"
_KEEPS_ITS_PROMPT = """cat > "$0/$$"; echo '{"inspected": true, "findings": []}'"""


class Prompt(Struct):
    role: str
    lens: str | None
    part: int
    text: str
    submit: list[str]
    repeated: int  # so many characters at its start are not given again
    repeats: int  # the index of the prompt that had them
    is_answered: bool = False
    spared: int = 0  # what a refuter who had not read the change would have got on top


class Said(Struct):
    lens: str
    is_first: bool  # of its part


class Progress(Struct):
    prompts: list[Prompt] = []
    pages_given: int = 0  # of the last prompt
    first_lenses: dict[int, str] = {}  # by part
    claims: dict[str, Said] = {}  # rdd merges findings on one line, and keeps the lens of only one
    has_recovered: bool = False


class FirstPrompts(Struct):
    in_full: int
    less_prefixes: int


class Claimed(Struct):
    claim: str = ""
    lens: str | None = None


class LensReply(Struct):
    findings: list[Claimed] | None = None


def first_prompts(study: Study, arm: str, name: str) -> FirstPrompts:
    """With no model: the prompt of each lens, as separate reviewers would get it."""
    binary = arms.build_of(study, arm)
    with tempfile.TemporaryDirectory(dir=study.arm(arm)) as scratch:
        rdd = Rdd(binary, study, Path(scratch, "home"), Path(scratch, name))
        study.copy_repository(name, rdd.repository)
        kept = Path(scratch, "prompts")
        kept.mkdir()
        reviewer = "command:" + shlex.join(["sh", "-c", _KEEPS_ITS_PROMPT, str(kept)])
        ended = rdd.review(name, "--reviewer", reviewer, "--consent", "granted")
        if ended["outcome"] not in VERDICTS:
            raise Failed(f"the review ended {ended['outcome']}: {ended['message']}")
        prompts = sorted(path.read_text(encoding="utf-8") for path in kept.iterdir())
    in_full = sum(map(len, prompts))
    repeated = sum(arms.repeated_prefix(prompt, prompts[:index])[0] for index, prompt in enumerate(prompts))
    return FirstPrompts(in_full, in_full - repeated)


class HostedReview:
    def __init__(self, study: Study, arm: str, name: str) -> None:
        self.study, self.arm, self.name = study, arm, name
        self.is_push = study.change(name).set == BRANCH
        folder = study.arm(arm) / "reviews" / (study.change(name).base if self.is_push else name)
        self.rdd = Rdd(arms.build_of(study, arm), study, folder / "home", folder / "repository")
        self.kept = study.arm(arm) / "progress" / f"{name}.json"
        if not self.kept.exists():
            self._set_up()
            save(self.kept, Progress())
        self.progress = load(self.kept, Progress)

    def next_page(self, from_the_start: bool = False) -> str:
        if not self._is_waiting() and not self._is_done():
            self._go_on(self._review("start"))
        if self._is_done():
            return DONE
        if from_the_start:
            self.progress.pages_given = 0
        pages = self._pages()
        if self.progress.pages_given == len(pages):
            return self._what_next(len(pages))
        self.progress.pages_given += 1
        save(self.kept, self.progress)
        return f"{pages[self.progress.pages_given - 1]}\n{self._what_next(len(pages))}"

    def hand_in(self, reply: str) -> str:
        if not self._is_waiting() or self.progress.pages_given < len(self._pages()):
            raise Failed(f"The reply was not taken, as there is more to read. Run: {self._command()}")
        prompt = self.progress.prompts[-1]
        claimed = arms.decoded(reply, LensReply).findings or []
        status = self.rdd.run(self.name, prompt.submit, stdin=reply)
        prompt.is_answered = True
        if prompt.role == "lens":
            self._note_lenses(prompt, claimed)
        save(self.kept, self.progress)
        self._go_on(status)
        return f"[The reply was taken.]\n{self.next_page()}"

    def _set_up(self) -> None:
        """The pushes of a branch are commits in one repository, so that rdd knows what it has read."""
        repository, before = self.rdd.repository, self.study.push_before(self.name)
        if before and not arms.result_of(self.study, self.arm, before):
            raise Failed(f"{before} is not done yet, and comes first.")
        if before:
            staged = self.study.repository(self.name)
            tree = git_text(staged, "write-tree").strip()
            pack = git(staged, "pack-objects", "--stdout", "--revs", stdin=f"{tree}\n".encode())
            git(repository, "index-pack", "--stdin", stdin=pack)
            git(repository, "read-tree", "--reset", "-u", tree)
        else:
            self.study.copy_repository(self.name, repository)
        if self.is_push:
            git(repository, "checkout", "--quiet", "-B", "work")
            commit(repository, self.study.message(self.name).read_text(encoding="utf-8").splitlines()[-1])

    def _review(self, verb: str) -> dict:
        words = [verb, "--reviewer", "host", "--consent", "granted"]
        if self.is_push:
            return self.rdd.run(self.name, [self.rdd.binary, "review", *words, "--base-ref", "main"])
        return self.rdd.review(self.name, *words)

    def _go_on(self, status: dict) -> None:
        """To the next prompt, or to the result."""
        if status["outcome"] == "awaiting_results" and not status["requests"]:
            status = self.rdd.run(self.name, [self.rdd.binary, "review", "finalize"])
        if status["outcome"] == "escalated" and self.is_push and not self.progress.has_recovered:
            # The push is too large to be the fix of an open blocker. Its author would ask for a new review.
            self.progress.has_recovered = True
            self._go_on(self._review("recover"))
        elif status["outcome"] == "awaiting_results":
            self._fetch(status)
        else:
            self._finish(status)

    def _fetch(self, status: dict) -> None:
        request, together = status["requests"][0], status["together"]
        if request["role"] == "lens":
            self.progress.first_lenses.setdefault(request["part"], request["lens"])
            if together and together["part"] == request["part"]:
                request = together
        is_first_refuter = request["role"] == "refuter" and self.progress.prompts[-1].role != "refuter"
        whole = self.rdd.prompt(self.name, request) if is_first_refuter else ""
        text = self.rdd.prompt(self.name, request, only_new=self.rdd.knows("--new"))
        repeated = arms.repeated_prefix(text, [prompt.text for prompt in self.progress.prompts])
        job = request["role"], request["lens"], request["part"]
        spared = max(len(whole) - len(text), 0)
        self.progress.prompts.append(Prompt(*job, text, request["submit"]["argv"], *repeated, spared=spared))
        self.progress.pages_given = 0
        save(self.kept, self.progress)

    def _note_lenses(self, prompt: Prompt, claimed: list[Claimed]) -> None:
        first = self.progress.first_lenses[prompt.part]
        for found in claimed:
            lens = prompt.lens
            if lens == "all":
                lens = (found.lens or first).lower()
            self.progress.claims.setdefault(" ".join(found.claim.split()), Said(lens, lens == first))

    def _finish(self, status: dict) -> None:
        if status["outcome"] not in VERDICTS:
            raise Failed(f"The review ended {status['outcome']}: {status['message']}")
        given: Counter[str] = Counter()
        for prompt in self.progress.prompts:
            given[prompt.role] += len(prompt.text) - prompt.repeated
        spared = sum(prompt.spared for prompt in self.progress.prompts)
        findings = [self._finding(found) for found in status["findings"] if found["state"] == "open"]
        save(self.kept, self.progress)
        save(arms.result_file(self.study, self.arm, self.name), Result(findings, dict(given), spared))
        if not self.is_push:
            save(self.study.arm(self.arm) / "reports" / f"{self.name}.json", status)
            shutil.rmtree(self.rdd.repository, ignore_errors=True)

    def _finding(self, found: dict) -> Finding:
        claims = [found["claim"], *found["also"]]
        source = Said(found["source"], found["source"] in ("builtin", *self.progress.first_lenses.values()))
        said = [self.progress.claims.get(" ".join(claim.split()), source) for claim in claims]
        return Finding(
            found["path"],
            found["line"],
            found["severity"],
            " ".join(claims),
            found["fix"],
            lenses=sorted({one.lens for one in said}),
            needs_later_lens=not any(one.is_first for one in said),
        )

    def _is_done(self) -> bool:
        return arms.result_file(self.study, self.arm, self.name).exists()

    def _is_waiting(self) -> bool:
        return bool(self.progress.prompts) and not self.progress.prompts[-1].is_answered

    def _pages(self) -> list[str]:
        number, prompt = len(self.progress.prompts), self.progress.prompts[-1]
        opening = f"[Prompt {number}]\n"
        if number == 1:
            opening = arms.prompt_from("reader") + opening
        if prompt.repeated:
            known = prompt.text[: prompt.repeated].rstrip()[-200:]
            opening += f"[It begins as prompt {prompt.repeats + 1} did, up to these words:]\n{known}\n"
            opening += "[Then it goes on:]\n"
        return arms.pages_of(opening + prompt.text[prompt.repeated :])

    def _what_next(self, pages: int) -> str:
        if self.progress.pages_given < pages:
            return f"[Page {self.progress.pages_given} of {pages}. For the next, run: {self._command()}]"
        return (
            f"[The prompt ends here. To see it once more, run: {self._command('--again')}\n"
            f"Hand in your reply, or your look, like this:]\n{self._command('--reply')} <<'END'\n{{...}}\nEND"
        )

    def _command(self, *words: str) -> str:
        return arms.command(self.study, "read", self.arm, self.name, *words)
