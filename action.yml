name: rdd gate
description: Fail unless signed review receipts cover the pull request. No model is called and no secret is needed.

inputs:
  path:
    description: Where actions/checkout put the repository.
    default: "."
  base:
    description: The branch to compare with. By default the pull request's base, or else the default branch.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install rdd
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps a module in the pull request's checkout from being imported.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/rdd"
        PATH="$RUNNER_TEMP/rdd/bin:$RUNNER_TEMP/rdd/Scripts:$PATH"
        python -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Fetch the history and the receipts
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        BASE: ${{ inputs.base || github.base_ref || github.event.repository.default_branch }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        TIP: ${{ github.event.pull_request.head.sha || github.sha }}
        HOME_URL: ${{ github.event.repository.clone_url }}
        FORK_URL: ${{ github.event.pull_request.head.repo.clone_url }}
      run: |
        fetch=(git fetch --quiet --no-tags --no-recurse-submodules --prune)
        deepen=
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then deepen=--unshallow; fi
        "${fetch[@]}" ${deepen:+"$deepen"} origin "$TIP" \
          "+refs/heads/$BASE:refs/remotes/origin/$BASE" \
          "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH" \
          '+refs/rdd/receipts/*:refs/rdd/receipts/origin/*'
        # The policy is read from the branch that this names.
        git remote set-head origin "$DEFAULT_BRANCH"
        if [ -n "$FORK_URL" ] && [ "$FORK_URL" != "$HOME_URL" ]; then
          "${fetch[@]}" -- "$FORK_URL" '+refs/rdd/receipts/*:refs/rdd/receipts/fork/*' ||
            echo "::warning::The fork could not be read, so only this repository's receipts count."
        fi

    - name: Run the gate
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        BASE: ${{ inputs.base || github.base_ref || github.event.repository.default_branch }}
        TIP: ${{ github.event.pull_request.head.sha || github.sha }}
      # What was reviewed is the branch, not the trial merge, whose files may hold the base's later edits.
      run: |
        PATH="$RUNNER_TEMP/rdd/bin:$RUNNER_TEMP/rdd/Scripts:$PATH"
        branch="$RUNNER_TEMP/rdd-branch"
        git worktree add --quiet --detach --no-checkout "$branch" "$TIP"
        trap 'git worktree remove --force "$branch"' EXIT
        pause="rdd-$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$pause" # a file's name must not pass for a command to the runner
        status=0
        (cd "$branch" && rdd review validate --gate pre-pr --strict --base-ref "origin/$BASE" 2>&1) || status=$?
        echo "::$pause::"
        if [ "$status" = 1 ]; then
          echo "::error::No shared receipt covers the files above. Review the branch, then run 'rdd review share' and the push that it prints, and run this job again."
        fi
        exit "$status"
