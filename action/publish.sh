# shellcheck shell=bash
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# A job keeps no history, and a model may miss what it once found. The earlier comments remember it.
status=0
without_runner_commands rdd review publish --pr "$NUMBER" --strict || status=$?
if [ "$status" = 1 ]; then
  echo "::error::An earlier blocker is open, and its code is unchanged. Fix it. If it is wrong, delete its comment, and run this job again."
  exit 1
elif [ "$status" != 0 ]; then
  echo "::warning::The findings were not posted. This step's log says why."
fi
