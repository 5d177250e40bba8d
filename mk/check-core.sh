#!/usr/bin/env bash
# Checks that a crate can reach a browser: it needs no node client or async runtime, and it
# compiles for wasm32.
#
#   check-core.sh CRATE
set -euo pipefail
cd "$(dirname "$0")/.."
crate=$1

packages=$(cargo tree --locked -p "$crate" --all-features --target all --edges normal,build \
  --prefix none --format '{p}' | cut -d' ' -f1,2 | sort -u)
if grep -E '^(ckb-sdk|tokio|reqwest) ' <<<"$packages" >&2; then
  echo "$crate must not depend on these; 'cargo tree -p $crate -i NAME' shows why it does" >&2
  exit 1
fi
echo "test $crate needs no ckb-sdk, tokio or reqwest ... ok"

bin=$(mk/wasm-toolchain.sh)
# A program for the browser turns this feature on, to take its randomness from there.
PATH=$bin:$PATH cargo check --quiet --locked -p "$crate" --features js \
  --target wasm32-unknown-unknown --target-dir "${CARGO_TARGET_DIR:-target}/wasm"
echo "test $crate compiles for wasm32 ... ok"
