# shellcheck shell=bash
# What the action's steps share. action.yml sets their variables.
set -euo pipefail

PATH="$RUNNER_TEMP/rdd/bin:$RUNNER_TEMP/rdd/Scripts:$PATH"
# setup-python is told to leave the job's environment alone, and its Python needs this to find its library.
LD_LIBRARY_PATH="$(dirname "$(dirname "$PYTHON")")/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export LD_LIBRARY_PATH

# A file's name or a model's words must not pass for a command to the runner.
without_runner_commands() {
  local pause="rdd-$RANDOM$RANDOM$RANDOM$RANDOM" status=0
  echo "::stop-commands::$pause"
  "$@" 2>&1 || status=$?
  echo "::$pause::"
  return "$status"
}

# What was reviewed is the branch, not the trial merge, whose files may hold the base's later edits.
gate() {
  local branch="$RUNNER_TEMP/rdd-branch" status=0
  git worktree add --quiet --detach --no-checkout "$branch" "$TIP" || return 3
  (cd "$branch" && rdd review validate --gate pre-pr --strict --base-ref "$BASE") || status=$?
  git worktree remove --force "$branch"
  return "$status"
}
