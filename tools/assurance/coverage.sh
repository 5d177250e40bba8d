#!/usr/bin/env bash
# Prints the line and branch coverage of the Rust library, and fails if too few lines ran.
#
#   coverage.sh FOLDER LLVM_VERSION MINIMUM_PERCENT
set -euo pipefail
cd "$(dirname "$0")/../.."

tool=ckb-sphincs-tools
mkdir -p "$1"
work=$(realpath "$1") llvm=$2 minimum=$3

# The built dependencies are shared, and the instrumented program goes to a folder of its own.
CARGO_BUILD_BUILD_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR=$work/target
export RUSTC_WORKSPACE_WRAPPER=$PWD/tools/assurance/rustc-coverage.sh
# The tests hand this on to the program. With %m, all runs of a binary add up in one file.
export LLVM_PROFILE_FILE=$work/profiles/%m.profraw
# The figure must not depend on files from outside.
unset SPHINCS_VECTORS
# Threads that share counters are slower than one.
export RAYON_NUM_THREADS=1

rm -rf "$work/profiles"
tests=(cargo test --locked -p "$tool" --tests)
objects=$("${tests[@]}" --no-run --message-format json-render-diagnostics |
  sed -n 's/.*"executable":"\([^"]*\)".*/--object=\1/p')
mapfile -t objects <<<"$objects"
# Signing with the slow sets takes too long with counters. A skipped test can only lower the figure.
"${tests[@]}" --quiet -- --skip every_set --skip fips205_crate::

"llvm-profdata-$llvm" merge --sparse "$work"/profiles/*.profraw -o "$work/merged.profdata"
mapfile -t sources < <(find "$PWD/tools/$tool/src" -name '*.rs' ! -name tests.rs ! -name main.rs)
llvm_cov() {
  "llvm-cov-$llvm" "$@" --instr-profile "$work/merged.profdata" "${objects[@]}" --sources "${sources[@]}"
}
llvm_cov show --show-branches count --show-instantiations=false >"$work/lines.txt"

llvm_cov export --format lcov --summary-only | awk -F : -v minimum="$minimum" '
  function share(hit, all) {
    return sprintf("%5d of %5d %7s", hit, all, all ? sprintf("%.2f%%", 100 * hit / all) : "")
  }
  function row(name, counts) {
    printf "%-36s %s    %s\n", name, share(counts["LH"], counts["LF"]), share(counts["BRH"], counts["BRF"])
  }
  BEGIN { printf "%-36s %22s    %22s\n", "Rust library", "lines", "branches" }
  $1 == "SF" { sub(/.*\/src\//, ""); name = $0; next }
  $1 == "end_of_record" { row(name, file); next }
  { file[$1] = $2; total[$1] += $2 }
  END {
    row("total", total)
    exit !(total["LF"] && 100 * total["LH"] >= minimum * total["LF"])
  }
' || {
  echo "less than $minimum% of the Rust library's lines ran: see $work/lines.txt" >&2
  exit 1
}
