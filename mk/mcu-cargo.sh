#!/usr/bin/env bash
# Runs a cargo command on the example firmware, and installs a Rust for its core if need be.
#
#   mcu-cargo.sh build|clippy [ARGUMENT...]
#
# It takes the Rust in use if rustup has the target or can add it. conda-forge has no library for a
# bare core, so with its Rust `core` is built from source, and the figures differ a little.
set -euo pipefail
cd "$(dirname "$0")/../examples/firmware"

target=thumbv6m-none-eabi
conda_version=1.96
conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ckb-sphincs/rust-mcu-$conda_version

say() { echo "setup: $*" >&2; }
has_target() { [ -d "$(rustc --print target-libdir --target $target)" ]; }
has_source() { [ -d "$conda_prefix/lib/rustlib/src" ]; }

if ! has_target && ! has_source; then
  say "adding Rust's target $target, with rustup or else from conda-forge"
  rustup target add $target >&2 ||
    micromamba create --quiet --yes --prefix "$conda_prefix" --override-channels \
      --channel conda-forge "rust=$conda_version" "rust-src=$conda_version" >&2 || true
fi

if ! has_target; then
  if ! has_source; then
    say "no Rust here builds for $target. Run 'rustup target add $target', or install micromamba."
    exit 1
  fi
  export PATH=$conda_prefix/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=core
fi

# Either would replace the flag that names the linker script.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
exec cargo "$1" --locked --target-dir ../../target/firmware "${@:2}"
