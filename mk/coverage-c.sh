#!/usr/bin/env bash
# Measures our portable C under the fuzz targets' seeds, which are the same each time, and while it
# signs for the thin layer's test. Fails unless every line of every FILE ran.
#
#   coverage-c.sh FUZZ_DIR LAYER_TEST_DIR FILE...
set -euo pipefail
folder=$1/coverage seeds=$1/seeds layer_test=$2 files=("${@:3}")

rm -rf "$folder/profiles"
export LLVM_PROFILE_FILE=$folder/profiles/%p.profraw
programs=("$folder/layer-tool")
for fuzzer in "$folder"/*.fuzzer; do
  programs+=(-object "$fuzzer")
  "$fuzzer" -runs=0 -artifact_prefix="$folder/" "$seeds/$(basename "$fuzzer" .fuzzer)" 2>"$folder/log" ||
    { cat "$folder/log" >&2 && exit 1; }
done
# With the randomness at the end of the input, and without.
for size in -0 -16; do
  head -c "$size" "$layer_test/signed.in" | "$folder/layer-tool" sign | "$layer_test/layer-test"
done

llvm-profdata-19 merge "$folder"/profiles/*.profraw -o "$folder/merged.profdata"
# It warns of one mismatch: the empty record of repack_fors_indices in sets that never call it.
measure() { llvm-cov-19 "$@" -instr-profile "$folder/merged.profdata" "${programs[@]}" -sources "${files[@]}"; }
measure show -show-branches=count >"$folder/annotated.txt"
measure report -show-region-summary=false | sed -E 's/^(-{60})-*/\1/'

lines=$(measure export -format=lcov)
if [ "$(grep -c '^SF:' <<<"$lines")" != ${#files[@]} ]; then
  echo "coverage: a file is in no program that was measured" >&2
  exit 1
elif grep -q '^DA:[0-9]*,0$' <<<"$lines"; then
  echo "coverage: below 100% of the lines in C; see $folder/annotated.txt" >&2
  exit 1
fi
