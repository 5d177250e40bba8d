#!/usr/bin/env bash
# Tests the make interface and the build's own guards, in a copy of the project's C.
set -euo pipefail
cd "$(dirname "$0")/.."
project=$PWD
unset MAKEFLAGS SET PARAMS THASH BACKEND

passed=0
pass() { echo "test make: $1 ... ok" && passed=$((passed + 1)); }
fail() { echo "test make: $1 ... FAILED" >&2 && exit 1; }

# refuses NAME TEXT COMMAND...: the command fails and says TEXT.
refuses() {
  local output
  if output=$("${@:3}" 2>&1); then fail "$1"; fi
  grep -qE -- "$2" <<<"$output" || { echo "$output" >&2 && fail "$1"; }
  pass "$1"
}

# builds LOCK ARGUMENT...: `make` gives the same bytes as the project's own build of LOCK.
builds() {
  make -s "${@:2}" >/dev/null
  cmp build/sphincsplus_lock "$project/build/$1/sphincsplus_lock" || fail "make ${*:2}"
  pass "make ${*:2}"
}

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
mk/copy-sources.sh "$copy"
cd "$copy"

builds tuned/sphincs-shake-256f-robust PARAMS=sphincs-shake-256f THASH=robust
builds tuned/sphincs-shake-128f-simple
builds tuned/slh-dsa-shake-128f 'PARAMS= SLH-DSA-SHAKE-128f '
builds ref/sphincs-shake-128f-simple BACKEND=ref
builds tuned/slh-dsa-shake-128-24 SET=SLH-DSA-SHAKE-128-24
[ ! -e build/deps/sphincsplus ] || fail "a checked-out submodule is used"
pass "a checked-out submodule is used"

known='sphincs-shake-128s-simple .* slh-dsa-shake-256f'
refuses "an unknown set" "unknown set \"sphincs-md5\".*$known" make lock SET=sphincs-md5
refuses "a pattern for a set" "unknown set" make lock SET=%
refuses "an unknown THASH" "unknown set" make THASH=plain
refuses "a robust FIPS 205 set" "unknown set" make PARAMS=slh-dsa-sha2-128f THASH=robust
refuses "a robust limited-use set" "unknown set" make PARAMS=slh-dsa-sha2-128-24 THASH=robust
refuses "two ways to name a set" "either SET" make SET=sphincs-shake-128f-simple THASH=robust
refuses "a release with other settings" "refused release-locks" make release-locks OPT=-Os
refuses "an unknown back end" "tuned ref" make lock BACKEND=fast

# A lock that really is slower: the same source, unoptimised.
make -s lock OPT=-O0 >/dev/null
refuses "the cycle gate on a slower lock" "sphincs-shake-128f-simple: [0-9]+ more cycles" \
  cargo run -q --locked --manifest-path "$project/tests/Cargo.toml" --bin bench -- \
  check "$project/tests/bench/cycles-baseline.json" --build "$copy/build/tuned" --set sphincs-shake-128f-simple

refuses "an unknown fuzz target" "verify single-key" make fuzz FUZZ_TARGETS=nothing
refuses "fuzzing for no stated time" "whole number" "$project/mk/fuzz-run.sh" build verify 0

# The list of released locks. Its script is called directly, so that any compiler will do.
list=crates/core/released-locks.txt
sizes=crates/core/released-sizes.txt
lock=tuned/sphincs-shake-128f-simple
code_hashes() { python3 docker/code_hashes.py "$1" build $lock; }
statuses() { awk -v lock=$lock '$2 == lock { print $3 }' $list | xargs; }
hashes() { grep -o '^0x[0-9a-f]*' "$1"; }

make -s lock >/dev/null
code_hashes write >/dev/null
cp $list first-list
cp docker/code-hashes.txt first-derived
cp build/$lock/sphincsplus_lock first-lock
before=$(statuses)

sed -i 's/LOCK_ERROR_SIGNATURE = 8/LOCK_ERROR_SIGNATURE = 18/' c/ckb/errors.h
refuses "a changed lock, when reproducing" "differ from released-locks|refused reproduce" \
  make reproduce LOCKS=$lock

make -s lock >/dev/null
code_hashes write >/dev/null
code_hashes check >/dev/null
[ "$(statuses)" = "${before/current/superseded} current" ] || fail "a second release is added"
[ "$(hashes $list | sed '$d')" = "$(hashes first-list)" ] || fail "a second release drops no hash"
changed=$(grep -vxFf first-derived docker/code-hashes.txt)
[ "$changed  current" = "$(tail -n 1 $list)" ] || fail "code-hashes.txt follows a second release"
[ "$(hashes $sizes | sort)" = "$(hashes $list | sort)" ] || fail "each release has one size"
pass "a second release supersedes the first, and drops no hash"

cp first-lock build/$lock/sphincsplus_lock
refuses "a superseded lock, when reproducing" "differ from released-locks" code_hashes check
code_hashes write
[ "$(statuses)" = "$before superseded" ] || fail "going back to a release"
cmp first-derived docker/code-hashes.txt || fail "going back to a release"
pass "going back to a release lists it once"

sed -i 's/  [0-9]*$/  1/' $sizes
refuses "a wrong size" "released-sizes.txt lacks" code_hashes check
sed -i 1d docker/code-hashes.txt
refuses "an edited code-hashes.txt" "does not follow" code_hashes check
sed -i '$s/superseded/current/' $list
refuses "two current releases of one lock" "but one must be superseded" code_hashes check
sed -i '$s/current/latest/' $list
refuses "an unknown status" "line [0-9]+: expected" code_hashes write

echo >>deps/sphincsplus/ref/wots.c
refuses "a changed upstream file" "ref/wots.c: FAILED" make lock

echo "make: $passed passed, 0 failed"
