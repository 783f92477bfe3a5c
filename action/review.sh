# shellcheck shell=bash
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# This clone knows nothing of the author's dismissals, so a second review would raise them again.
if gate > /dev/null 2>&1; then
  echo "Shared receipts cover the pull request, or it is low risk. No model is called."
  exit 0
fi

# Naming a reviewer in the workflow is the consent. The later steps decide the job.
status=0
without_runner_commands rdd review --base-ref "$BASE" --tip "$TIP" --consent granted \
  --reviewer "$REVIEWER" ${MODEL:+--model "$MODEL"} || status=$?
if [ "$status" -gt 1 ]; then
  echo "::warning::The review did not finish. This step's log says why."
  if [ "${GITHUB_ACTOR:-}" = "dependabot[bot]" ]; then
    echo "::warning::Dependabot's jobs get only Dependabot secrets. Add the reviewer's key there too, under the same name, and run this job again."
  fi
fi
