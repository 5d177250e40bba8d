#!/usr/bin/env bash
# Runs one fuzz target from its seeds, and prints one line unless it finds something.
#
#   fuzz-run.sh FUZZ_DIR TARGET SECONDS
set -euo pipefail
folder=$1 target=$2 seconds=${3//[[:space:]]/}

# libFuzzer would take 0, or a word, as no limit.
if ! [[ $seconds =~ ^0*[1-9][0-9]{0,6}$ ]]; then
  echo "FUZZ_SECONDS is a whole number from 1 to 9999999" >&2
  exit 2
fi

export FUZZ_SCRATCH=$folder/scratch/$target
log=$folder/$target.log
mkdir -p "$folder/corpus/$target" "$folder/findings"
# Inputs that verify a signature are a thousand times slower, so quick ones are chosen more often.
if ! "$folder/guided/$target.fuzzer" -max_total_time="$seconds" -timeout=60 -max_len=131072 \
  -entropic_scale_per_exec_time=1 -print_final_stats=1 -artifact_prefix="$folder/findings/$target-" \
  "$folder/corpus/$target" "$folder/seeds/$target" >"$log" 2>&1; then
  tail -n 60 "$log" >&2
  echo "fuzz $target ... FAILED; the whole log is $log" >&2
  exit 1
fi
echo "fuzz $target ... ok: $(grep '^Done' "$log")"
