# shellcheck shell=bash
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# A push must not list its own key. So while the gate runs, the default branch stands where it was before.
if [ -n "$POLICY_FROM" ]; then
  pushed="$(git rev-parse refs/remotes/origin/HEAD)"
  trap 'git update-ref refs/remotes/origin/HEAD "$pushed"' EXIT
  git update-ref refs/remotes/origin/HEAD "$POLICY_FROM"
fi

status=0
without_runner_commands gate || status=$?
if [ "$status" = 1 ]; then
  echo "::error::No receipt covers the files above. Fix what a review found. Or review the branch, run 'rdd review share' and the push that it prints, and run this job again."
fi
exit "$status"
