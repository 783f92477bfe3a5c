# shellcheck shell=bash
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

without_runner_commands rdd review publish --pr "$NUMBER" ||
  echo "::warning::The findings were not posted. This step's log says why."
