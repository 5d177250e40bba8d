#!/usr/bin/env bash
# Prints the line and branch coverage of the Rust libraries and the tool, and fails if too few lines ran.
#
#   coverage-rust.sh FOLDER LLVM_VERSION MINIMUM_PERCENT
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(--package=ckb-sphincs-tools)
for folder in crates/*/; do packages+=("--package=ckb-sphincs-$(basename "$folder")"); done
mkdir -p "$1"
work=$(realpath "$1") llvm=$2 minimum=$3

# The built dependencies are shared, and the instrumented program goes to a folder of its own.
CARGO_BUILD_BUILD_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR=$work/target
export RUSTC_WORKSPACE_WRAPPER=$PWD/mk/coverage-rustc.sh
# The tests hand this on to the program. With %m, all runs of a binary add up in one file.
export LLVM_PROFILE_FILE=$work/profiles/%m.profraw
# Threads that share counters are slower than one.
export RAYON_NUM_THREADS=1

rm -rf "$work/profiles"
tests=(cargo test --locked "${packages[@]}" --tests)
objects=$("${tests[@]}" --no-run --message-format json-render-diagnostics |
  sed -n 's/.*"executable":"\([^"]*\)".*/--object=\1/p')
mapfile -t objects <<<"$objects"
# Signing with the slow sets takes too long with counters. A skipped test can only lower the figure.
"${tests[@]}" --quiet -- --skip every_set --skip fips205_crate::

"llvm-profdata-$llvm" merge --sparse "$work"/profiles/*.profraw -o "$work/merged.profdata"
mapfile -t sources < <(find "$PWD"/{crates,tools}/*/src -name '*.rs' ! -name tests.rs ! -name main.rs \
  ! -path "$PWD/crates/testkit/*")
# The figures are counted from the listing. `llvm-cov report` and `export` crash on the branch
# counters of `async_trait` methods.
"llvm-cov-$llvm" show --show-branches count --show-instantiations=false \
  --instr-profile "$work/merged.profdata" "${objects[@]}" --sources "${sources[@]}" >"$work/lines.txt"
echo "Rust; each line is in $work/lines.txt"
awk -v minimum="$minimum" -f mk/coverage-rust.awk "$work/lines.txt"
