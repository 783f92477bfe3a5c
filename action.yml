name: rdd
description: >-
  Fail unless review receipts cover the change. Given a reviewer, first review a pull request and post the findings.

inputs:
  path:
    description: Where actions/checkout put the repository.
    default: "."
  base:
    description: The branch to compare with. By default the pull request's base, or else the default branch.
    default: ""
  reviewer:
    description: Who reviews a pull request that no shared receipt covers. With none, no model is called.
    default: ""
  model:
    description: The reviewer's model.
    default: ""
  token:
    description: Posts the findings. It needs `pull-requests` to be `write`, and is used only with a reviewer.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install rdd
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Fetch the history and the receipts
      id: change
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        EVENT: ${{ github.event_name }}
        TARGET: ${{ inputs.base || github.base_ref || github.event.merge_group.base_ref || github.event.repository.default_branch }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        REF: ${{ github.ref }}
        TIP: ${{ github.event.pull_request.head.sha || github.sha }}
        BEFORE: ${{ github.event.before }}
        HOME_URL: ${{ github.event.repository.clone_url }}
        HEAD_URL: ${{ github.event.pull_request.head.repo.clone_url }}
        REVIEWER: ${{ inputs.reviewer }}
        SERVER_URL: ${{ github.server_url }}
        FETCH_TOKEN: ${{ github.token }}
      run: bash "$GITHUB_ACTION_PATH/action/fetch.sh"

    - name: Install the sandbox for proofs
      if: steps.change.outputs.review == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/sandbox.sh"

    - name: Review
      if: steps.change.outputs.review == 'true'
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ steps.change.outputs.base }}
        TIP: ${{ steps.change.outputs.tip }}
        REVIEWER: ${{ inputs.reviewer }}
        MODEL: ${{ inputs.model }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"

    # A step of its own, so that the reviewer's environment never holds the token.
    - name: Publish
      if: steps.change.outputs.review == 'true'
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/action/publish.sh"

    - name: Run the gate
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ steps.change.outputs.base }}
        TIP: ${{ steps.change.outputs.tip }}
        POLICY_FROM: ${{ steps.change.outputs.policy-from }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"
