#!/usr/bin/env bash
# Checks the signer's release code for leaks of a secret, and checks that each check can fail.
#
#   check-timing.sh HOST ONE_LANE [SET...]   the two builds of tests/timing, and more sets to taint
set -euo pipefail

host=$1 one_lane=$2
shift 2
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# run CHECK KERNELS ARGUMENT...
run() {
  local program=("$host")
  [ "$2" != one-lane ] || program=("$one_lane")
  # Without fair turns, valgrind may let one thread do all the work.
  [ "$1" != taint ] ||
    program=(valgrind --quiet --error-exitcode=1 --leak-check=no --fair-sched=yes "${program[@]}")
  "${program[@]}" "$@"
}

# judge CODE PATTERNS ARGUMENT...: the run must end with CODE, and print a match of each line.
judge() {
  local expected=$1 patterns=$2 code=0 start=$SECONDS log pattern
  shift 2
  log=$(mktemp -p "$logs")
  run "$@" >"$log" 2>&1 || code=$?
  if [ $code = 77 ]; then
    echo "SKIPPED $*: this CPU lacks those instructions"
    return
  fi
  while read -r pattern; do
    grep -qE -- "$pattern" "$log" || code="$code, and no '$pattern'"
  done <<<"$patterns"
  if [ "$code" != "$expected" ]; then
    head -200 "$log"
    echo "FAILED $*: expected exit code $expected, got $code"
    touch "$logs/failed"
  elif [ "$code" = 0 ]; then
    echo "ok $*: $(tail -1 "$log"), in $((SECONDS - start)) s"
  else
    echo "ok $*: caught"
  fi
}

in_background() {
  while [ "$(jobs -pr | wc -l)" -ge "$(nproc)" ]; do wait -n || true; done
  "$@" || touch "$logs/failed" &
}

passes() { in_background judge 0 '^[0-9]+ sets' "$@"; }
fails_with() { in_background judge 1 "$@"; }

# Valgrind runs these. It hides the instructions of the others from the signer.
for_valgrind=(one-lane portable avx2 aes-ni)
others=(sha-ni vaes-256 avx-512 vaes-512)

passes taint one-lane reduced "$@"
passes taint portable reduced "$@"
passes taint avx2 reduced sphincs-shake-128f-simple slh-dsa-sha2-128f "$@"
passes taint aes-ni reduced sphincs-haraka-128f-simple "$@"
for kernels in "${for_valgrind[@]}"; do
  set=sphincs-shake-128f-simple-reduced
  [ "$kernels" != aes-ni ] || set=sphincs-haraka-128f-simple-reduced
  found='FAILED .* depends on a secret'
  fails_with "$found"$'\nConditional jump' taint "$kernels" --plant=branch $set
  fails_with "$found"$'\nUse of uninitialised value' taint "$kernels" --plant=address $set
done

# The sets of FIPS 205 make the same calls of a kernel as the simple sets.
for kernels in "${others[@]}"; do
  passes statistics "$kernels" sphincs-
  for leak in branch address; do
    fails_with 'FAILED .* the time depends on the secret' statistics "$kernels" --plant=$leak 128f-simple
  done
done

for kernels in "${for_valgrind[@]}" "${others[@]}"; do
  passes residue "$kernels" reduced
done
passes residue avx2 sphincs-shake-128f-simple
fails_with "a seed \(plain\) on the caller's stack
a keyed state \(byte-swapped\) on the caller's stack
\(split across lanes\) on .* stack
\(sliced\) on the caller's stack
on another thread's stack
words on the stack depend on the key" residue avx2 --without=stack 128f-simple
for kernels in one-lane portable; do
  fails_with "on the caller's stack
words on the stack depend on the key" residue $kernels --without=stack 128f-simple
  fails_with "words in the registers depend on the key" residue $kernels --without=registers 128f-simple
done
fails_with "making a key: a seed \(plain\) in a buffer
signing: a chain value \(plain\) in a buffer
a refused signature: a FORS secret \(plain\) in a buffer" residue portable --without=buffers 128f-simple

wait
[ ! -e "$logs/failed" ]
