# shellcheck shell=bash
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# -I keeps a module in the pull request's checkout from being imported.
"$PYTHON" -I -m venv "$RUNNER_TEMP/rdd"
python -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
