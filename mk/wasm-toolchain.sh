#!/usr/bin/env bash
# Prints the folder of a cargo and a rustc that build for the browser, and installs them if need be.
#
#   bin=$(mk/wasm-toolchain.sh) && PATH=$bin:$PATH cargo build --target wasm32-unknown-unknown
#
# It takes the toolchain in use if rustup has the target or can add it, and else conda-forge's.
set -euo pipefail

target=wasm32-unknown-unknown
conda_version=1.96
conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ckb-sphincs/rust-wasm-$conda_version

say() { echo "setup: $*" >&2; }

# use_if_ready RUSTC: ends the script if that compiler has the target's standard library.
use_if_ready() {
  if command -v "$1" >/dev/null && [ -d "$("$1" --print target-libdir --target $target)" ]; then
    echo "$("$1" --print sysroot)/bin"
    exit 0
  fi
}

use_if_ready rustc
use_if_ready "$conda_prefix/bin/rustc"

if command -v rustup >/dev/null; then
  say "adding the target $target with rustup"
  if rustup target add $target >&2; then use_if_ready rustc; fi
fi

if command -v micromamba >/dev/null; then
  say "installing Rust $conda_version for $target from conda-forge into $conda_prefix"
  micromamba create --quiet --yes --prefix "$conda_prefix" --override-channels --channel conda-forge \
    "rust=$conda_version" "rust-std-$target=$conda_version" >&2
  use_if_ready "$conda_prefix/bin/rustc"
fi

say "no Rust here builds for $target. Run 'rustup target add $target', or install micromamba."
exit 1
