#!/usr/bin/env bash
# Runs the Rust tests of the whole workspace.
#
#   test-rust.sh [FLAG...]   the flags are those of the test harness
#
# A test that reads outside vectors has #[ignore = "needs SPHINCS_VECTORS"], so that Cargo never
# counts it as passed without them. If that variable is set, a second run takes those tests.
set -euo pipefail
cd "$(dirname "$0")/.."

tests=(cargo test --locked --workspace --no-fail-fast --)
log=$(mktemp)
trap 'rm -f "$log"' EXIT

"${tests[@]}" "$@" | tee "$log"

# Only the harness's output has the reasons, by which these differ from the tests that need a node.
mapfile -t skipped < <(sed -n 's/^test \(.*\) \.\.\. ignored, needs SPHINCS_VECTORS$/\1/p' "$log")
if [ -z "${SPHINCS_VECTORS:-}" ]; then
  echo "SKIPPED ${#skipped[@]} tests: SPHINCS_VECTORS is not set"
elif [ ${#skipped[@]} = 0 ]; then
  echo "SPHINCS_VECTORS is set, but no test was found that needs it" >&2
  exit 1
else
  echo "running the ${#skipped[@]} tests that need SPHINCS_VECTORS"
  # Cargo runs each test in its crate's folder.
  SPHINCS_VECTORS=$(realpath -e "$SPHINCS_VECTORS") "${tests[@]}" --ignored --exact "${skipped[@]}"
fi
