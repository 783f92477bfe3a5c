# Both only inform. `args: [--strict]` makes one a wall.
- id: rdd-pre-commit
  name: rdd receipts for this commit
  description: Name the staged files that no review covers. No model is called.
  entry: rdd review validate --gate pre-commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true # or pre-commit hides what a passing hook says
  minimum_pre_commit_version: "3.2.0"

- id: rdd-pre-push
  name: rdd receipts for this push
  description: Name the files being pushed that no review covers. No model is called.
  entry: rdd review validate --gate pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
