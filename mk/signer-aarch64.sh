#!/usr/bin/env bash
# Runs the signer's tests as a 64-bit ARM program under qemu, and installs what that lacks.
#
# It takes the Rust in use if rustup has the target or can add it, and else conda-forge's.
set -euo pipefail
cd "$(dirname "$0")/.."

target=aarch64-unknown-linux-gnu
conda_version=1.94
conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ckb-sphincs/rust-aarch64-$conda_version

say() { echo "setup: $*" >&2; }

builds_for_target() {
  command -v "$1" >/dev/null && [ -d "$("$1" --print target-libdir --target $target)" ]
}

# Prints a rustc that has the target's standard library.
find_rustc() {
  local conda=$conda_prefix/bin/rustc
  if ! builds_for_target rustc && ! builds_for_target "$conda"; then
    say "adding Rust's target $target, with rustup or else from conda-forge"
    rustup target add $target >&2 ||
      micromamba create --quiet --yes --prefix "$conda_prefix" --override-channels \
        --channel conda-forge "rust=$conda_version" "rust-std-$target=$conda_version" >&2 || true
  fi
  for rustc in rustc "$conda"; do
    if builds_for_target "$rustc"; then echo "$rustc" && return; fi
  done
  say "no Rust here builds for $target. Run 'rustup target add $target', or install micromamba."
  return 1
}

command -v qemu-aarch64 >/dev/null || mk/setup.sh need-packages qemu-user
command -v aarch64-linux-gnu-gcc >/dev/null ||
  mk/setup.sh need-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross
RUSTC=$(find_rustc)
export RUSTC QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64

# tests CPU KERNELS ARGUMENT...: KERNELS are those that the signer must choose on that CPU.
tests() {
  echo "== on qemu's $1, with $2"
  # conda-forge's Rust for this target is one release older than the workspace asks for.
  QEMU_CPU=$1 EXPECTED_KERNELS=$2 cargo test --locked --ignore-rust-version -p ckb-sphincs-signer \
    --target $target --target-dir "${CARGO_TARGET_DIR:-target}/aarch64" "${@:3}"
}

# The `s` sets would take many minutes here, and run the same kernels as the `f` sets.
tests max "ARM SHA-3; ARM SHA-256, ARM SHA-512; ARM AES" --lib --test signer -- \
  --include-ignored --skip vectors:: --skip every_set \
  --skip _128s --skip _192s --skip _256s
# This one has no SHA-3 or SHA-512, and stops at an instruction that needs them.
tests cortex-a72 "NEON; ARM SHA-256, NEON; ARM AES" --lib -- \
  --include-ignored a_batch_on_any_kernel the_expected_kernels
