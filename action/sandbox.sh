# shellcheck shell=bash
# Proofs run only under bubblewrap. Without it they are shown and not run, so nothing here fails the job.
[ "${RUNNER_OS:-}" = Linux ] || exit 0

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo --non-interactive "$@"; fi
}

if ! command -v bwrap > /dev/null; then
  as_root apt-get update -qq && as_root apt-get install -y -qq bubblewrap > /dev/null
fi

works() {
  bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc true 2> /dev/null
}

# Ubuntu grants user namespaces to named programs only. A runner that outlives its job is its owner's to set up.
if ! works && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | as_root apparmor_parser --replace
fi

works || echo "::notice::bubblewrap does not work on this runner, so proofs are shown and not run."
