#!/usr/bin/env bash
# Runs a cargo command on the npm package's WebAssembly module.
#
#   wasm-cargo.sh build|clippy [ARGUMENT...]
set -euo pipefail

cd "$(dirname "$0")/.."
target=wasm32-unknown-unknown
toolchain=$(mk/wasm-toolchain.sh)

# Either would replace the flags that turn SIMD on.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
# This keeps the builder's home folder out of the module's panic messages.
remap="--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"

PATH=$toolchain:$PATH exec cargo "$1" --locked -p ckb-sphincs-wasm --target $target \
  --target-dir target/wasm --profile wasm --config bindings/js/wasm/cargo-config.toml \
  --config "target.$target.rustflags=['$remap']" "${@:2}"
