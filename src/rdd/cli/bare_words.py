"""A bare word such as `main..topic` is no command, but its meaning is plain. Name the command for it."""

from rdd.cli.scope import is_known_path, path_from_the_top, split_range
from rdd.cli.tree import Call, wrong_usage
from rdd.git.names import as_text
from rdd.git.refs import USUAL_DEFAULTS
from rdd.git.repo import Repo
from rdd.model.advice import Command, Refusal

_MEANINGS = {
    "--path": "a path",
    "--range": "a range of commits",
    "--commit": "a commit",
    "--tip": "a branch",
    "--base-ref": "a branch to compare with",
}


def with_their_flags(call: Call, name: str, words: list[str], bare: list[str]) -> Refusal | None:
    """None unless each of the `bare` words is a revision, a range or a path."""
    repo = call.repo_if_any
    bare = [word for word in bare if word != "--"]
    if not repo or not bare or any(word.startswith("-") for word in bare):
        return None
    flags = {word: _flag_for(repo, word, call.cwd) for word in bare}
    if not all(flags.values()):
        return None
    revisions = [word for word in bare if flags[word] != "--path"]
    if len(revisions) > 2:
        return None
    added = [each for word in bare if word not in revisions for each in ("--path", word)]
    if len(revisions) == 2:  # as in `git diff A B`
        added = ["--range", "..".join(revisions), *added]
    elif revisions:
        added = [flags[revisions[0]], revisions[0], *added]
    message = f"{as_text(bare[0])} is {_MEANINGS[flags[bare[0]]]}, and rdd {name} takes that after a flag."
    return wrong_usage(message, Command(*name.split(), *_other_words(words, bare), *added))


def _other_words(words: list[str], bare: list[str]) -> list[str]:
    kept = [word for word in words if word not in ("--", "--json")]
    for word in bare:
        places = [index for index, each in enumerate(kept) if each == word]
        # The same word may be a flag's value too: `--base-ref main main`.
        unflagged = [index for index in places if not index or not kept[index - 1].startswith("--")]
        del kept[(unflagged or places)[-1]]
    return kept


def _flag_for(repo: Repo, word: str, cwd: str | None) -> str:
    """Empty for a word that means nothing here, such as a mistyped command."""
    ends = split_range(word)
    if ends and word != ".." and all(_is_commit(repo, end) for end in ends):
        return "--range"
    if _is_commit(repo, word):
        return _flag_for_commit(repo, word)
    path = path_from_the_top(repo, word, cwd)
    return "--path" if word and path is not None and is_known_path(repo, path) else ""


def _flag_for_commit(repo: Repo, word: str) -> str:
    ref = repo.ask("rev-parse", "--symbolic-full-name", word)
    if word in ("HEAD", "@") or not ref.startswith(("refs/heads/", "refs/remotes/")):
        return "--commit"
    return "--base-ref" if ref.rpartition("/")[2] in USUAL_DEFAULTS else "--tip"


def _is_commit(repo: Repo, word: str) -> bool:
    return bool(repo.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{word}^{{commit}}"))
