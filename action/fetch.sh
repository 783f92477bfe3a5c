# shellcheck shell=bash
# Fetches what the event is about, and tells the later steps what to compare with what.
set -euo pipefail

# With `persist-credentials: false` the checkout has no login. git asks a helper only once it is refused.
# The empty value drops the runner's own helpers, which would store the token.
# shellcheck disable=SC2016
helper='!give() { echo username=x-access-token; echo "password=$FETCH_TOKEN"; }; give'
login=(-c "credential.$SERVER_URL.helper=" -c "credential.$SERVER_URL.helper=$helper")

fetch() {
  git "${login[@]}" fetch --quiet --no-tags --no-recurse-submodules --prune "$@"
}

fail() {
  echo "::error::$1"
  exit 1
}

# Whether $tip is what git itself makes of merging one branch into $BEFORE, with nothing added.
is_plain_merge() {
  [ "$(git rev-parse --quiet --verify "$tip^1")" = "$BEFORE" ] &&
    git rev-parse --quiet --verify "$tip^2" > /dev/null &&
    [ "$(git merge-tree --write-tree "$tip^1" "$tip^2")" = "$(git rev-parse "$tip^{tree}")" ]
}

base_branch="${TARGET#refs/heads/}"
base="origin/$base_branch" tip="$TIP" policy_from='' review=false

deepen=
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then deepen=--unshallow; fi
fetch ${deepen:+"$deepen"} origin "$tip" \
  "+refs/heads/$base_branch:refs/remotes/origin/$base_branch" \
  "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH" \
  '+refs/rdd/receipts/*:refs/rdd/receipts/origin/*'
# The policy is read from the branch that this names.
git remote set-head origin "$DEFAULT_BRANCH"

case "$EVENT" in
  pull_request*)
    if [ "$HEAD_URL" = "$HOME_URL" ]; then
      if [ -n "$REVIEWER" ]; then review=true; fi
    else
      if [ -n "$REVIEWER" ]; then
        echo "::notice::A fork's code is never reviewed with this repository's secrets. Only shared receipts count."
      fi
      fetch -- "$HEAD_URL" '+refs/rdd/receipts/*:refs/rdd/receipts/fork/*' ||
        echo "::warning::The fork could not be read, so only this repository's receipts count."
    fi
    ;;
  merge_group)
    # The queue's commit also holds the base and the pull requests ahead, which no receipt is about.
    [[ "$REF" =~ /pr-([0-9]+)-[0-9a-f]+$ ]] || fail "The merge queue's branch names no pull request."
    fetch origin "refs/pull/${BASH_REMATCH[1]}/head"
    tip="$(git rev-parse FETCH_HEAD)"
    ;;
  push)
    # The base branch already holds what was pushed to it, so the comparison is with where it was.
    if [ "$REF" = "refs/heads/$base_branch" ]; then
      fetch origin "$BEFORE" || fail "What the branch held before this push cannot be fetched, so it cannot be judged."
      base="$BEFORE"
      if is_plain_merge; then tip="$(git rev-parse "$tip^2")"; fi
    fi
    if [ "$REF" = "refs/heads/$DEFAULT_BRANCH" ]; then
      fetch origin "$BEFORE"
      policy_from="$BEFORE"
    fi
    ;;
  *)
    if git merge-base --is-ancestor "$tip" "$base"; then
      fail "This event has no change to judge. Run the action on pull_request, merge_group or push."
    fi
    ;;
esac

printf '%s\n' "base=$base" "tip=$tip" "policy-from=$policy_from" "review=$review" >> "$GITHUB_OUTPUT"
