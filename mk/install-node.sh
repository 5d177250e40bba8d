#!/usr/bin/env bash
# Builds ckb and ckb-cli into CACHE/bin, unless they are on PATH.
#
#   install-node.sh CACHE
set -euo pipefail

cache=$1
setup=$(dirname "$0")/setup.sh

# Unoptimised, as the build takes far longer than the tests.
export CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=0
export CARGO_PROFILE_RELEASE_DEBUG=false CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16

install_program() {
  command -v "$1" >/dev/null && return
  echo "setup: building $1 $2 into $cache, which takes $3" >&2
  "$setup" need-packages g++ perl pkg-config libssl-dev protobuf-compiler libclang-19-dev
  cargo install "$1" --version "$2" --locked --root "$cache" --target-dir "$cache/build"
}

install_program ckb 0.210.0 "half an hour or more"
install_program ckb-cli 1.4.0 "a few minutes"
rm -rf "${cache:?}/build"
