#!/usr/bin/env bash
# Installs the two packages in a folder outside the checkout, and tests or times them there.
#
#   bindings.sh test PACKAGES
#   bindings.sh bench PACKAGES [WORD...]
set -euo pipefail

packages=$(realpath "$2")
repository=$(realpath "$(dirname "$0")/..")
target=$(realpath -m "${CARGO_TARGET_DIR:-$repository/target}")
work=$(mktemp -d)
offline=
trap '[ -z "$offline" ] || kill "$offline" 2>/dev/null || true; rm -rf "$work"' EXIT
mkdir "$work/tmp"
export TMPDIR=$work/tmp
python=$work/venv/bin/python

in_checkout() { (cd "$repository" && "$@"); }

# A Rust on this machine must go unused: these come first on PATH, and fail.
without_rust() { PATH=$work/absent:$PATH "$@"; }

install_packages() {
  mkdir "$work/absent"
  for program in cargo rustc; do ln -s "$(type -P false)" "$work/absent/$program"; done
  cp -r "$repository"/tests/bindings/{cases.json,js,python} "$work"
  cp "$repository/tools/ckb-sphincs-tools/tests/tool/released/key-limited-use.json" "$work"
  cp -r "$repository/crates/wallet/locks" "$work"
  cp -r "$repository/bindings/js/examples" "$work/js"
  rm "$work/js/examples/tsconfig.json"
  cp -r "$repository"/bindings/python/{examples,README.md} "$work/python"
  cd "$work/js"
  npm ci --silent --ignore-scripts
  without_rust npm install --silent "$packages"/ckb-sphincs-*.tgz
  python3 -m venv "$work/venv"
  without_rust "$python" -m pip install -q --disable-pip-version-check \
    -r "$work/python/requirements.txt" "$packages"/ckb_sphincs-*.whl
}

# Runs a command beside a dev chain that has our locks and a token, if there is a node.
beside_chain() {
  if ! command -v ckb >/dev/null; then
    echo "SKIPPED the bindings on a dev chain: ckb is not installed; 'make test-node' builds it" >&2
    "$@"
    return
  fi
  "$repository/mk/setup.sh" need-packages chromium
  # A real sUDT, which this crate ships for its own tests.
  cargo info --quiet --registry crates-io ckb-sdk@5.1.0 >/dev/null
  local token=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/ckb-sdk-5.1.0/src/test-data/simple_udt)
  local locks=$repository/crates/wallet/locks
  node on-chain/dev-chain.js "single=$locks/sphincsplus_lock" "all-in-one=$locks/all_in_one_lock" \
    "delegate=$locks/delegate_lock" "token=${token[0]}" -- "$@"
}

run_tests() {
  # The command line, which must open the packages' files, and they its own.
  if [ -z "${SPHINCS_TOOL:-}" ]; then
    in_checkout cargo build --quiet --locked -p ckb-sphincs-tools
    export SPHINCS_TOOL=$target/debug/ckb-sphincs-tools
  fi
  # CCC leaves its timer running after a request that fails.
  local node_test="node --test --test-force-exit --test-reporter=spec --test-concurrency=1"
  # The tests on the chain mostly wait, so the others run meanwhile.
  $node_test ./*.test.js >"$work/offline.log" 2>&1 &
  offline=$!
  # One file at a time, as they spend from one funded key.
  beside_chain sh -c "$node_test on-chain/*.test.js &&
    \"\$0\" -m pytest -q -rs ../python" "$python"
  local status=0
  wait $offline || status=$?
  offline=
  cat "$work/offline.log"
  return $status
}

# With the checkout's target folder, the dependencies that `make wheel` has built are reused.
install_from_git() {
  local url
  url="git+file://$repository@$(in_checkout git rev-parse HEAD)#subdirectory=bindings/python"
  CARGO_TARGET_DIR=$target "$python" -m pip install -q --disable-pip-version-check \
    --force-reinstall "$url"
  "$python" -m pytest -q ../python -k "manual or stubs"
  echo "test pip install from git ... ok"
}

run_benchmarks() {
  in_checkout cargo build --quiet --release --locked -p ckb-sphincs-bindings-tests
  node bench.js "$@"
  for threads in $(printf '%s\n' 1 "$(getconf _NPROCESSORS_ONLN)" | uniq); do
    "$python" ../python/bench.py "$target/release/ckb-sphincs-bindings-tests" "$threads" "$@"
  done
}

install_packages
case $1 in
  test)
    run_tests
    install_from_git
    ;;
  bench) run_benchmarks "${@:3}" ;;
  *) echo "usage: bindings.sh test|bench PACKAGES" >&2 && exit 2 ;;
esac
