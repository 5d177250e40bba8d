#!/usr/bin/env bash
# Proves with Frama-C that the parsers stay in bounds and do not overflow, for every witness.
#
#   prove-parsers.sh proof FOLDER CKB_C_STDLIB      the parsers as they are
#   prove-parsers.sh refusals FOLDER CKB_C_STDLIB   each with a check removed, which must fail
set -euo pipefail
cd "$(dirname "$0")/.."

work=$2 proofs=proofs/parsers
# RV64 has the types of x86-64. The lock's libc is replaced by Frama-C's.
frama_c=(frama-c -c11 -machdep gcc_x86_64 -cpp-extra-args="-Ic -I$work -idirafter $3 -include endian.h")
mkdir -p "$work"
export WHY3CONFIG=$work/why3.conf
rm -f "$WHY3CONFIG"
why3 config detect &>"$work/log" || { cat "$work/log" && exit 2; }

# prepare [SED_SCRIPT]
prepare() {
  sed -f $proofs/annotate.sed -e "${1:-}" c/ckb/witness.c c/ckb-all-in-one-lock.c >"$work/parsers.c"
}

# Frama-C exits with 0 whatever it has proved, so these two read its summary. They give 1 if it ran
# and left something unproved, and stop the script if it did not run.
memory() {
  "${frama_c[@]}" $proofs/memory.c -eva -eva-slevel 8 -eva-split-return auto \
    -eva-split-return-function ckb_load_witness:full -eva-no-show-progress -eva-no-print \
    -eva-msg-key=-initial-state >"$work/log" 2>&1 || { cat "$work/log" && exit 2; }
  grep -q '^ *0 alarms generated' "$work/log" &&
    grep -q '100% of the logical properties reached have been proven' "$work/log" &&
    grep -q 'statements reached.*100% coverage' "$work/log"
}

# spans [FLAG...]
spans() {
  # The only arithmetic in read_key is a set's id minus the first, which wraps on purpose.
  "${frama_c[@]}" $proofs/spans.c -warn-unsigned-overflow -rte -rte-no-mem -rte-no-pointer-call \
    -rte-select @all,-read_key -then -wp -wp-model Typed+cast -wp-prover cvc4 -wp-par 2 \
    -wp-timeout 60 -wp-cache none "$@" >"$work/log" 2>&1 || { cat "$work/log" && exit 2; }
  grep -Eq 'Proved goals: +([1-9][0-9]*) / \1$' "$work/log"
}

# refuse SED_SCRIPT PROOF...: each line of the script must change the source, and the same proof
# must pass without them.
declare -A passed
refuse() {
  prepare
  cp "$work/parsers.c" "$work/intact.c"
  [ -n "${passed[${*:2}]:-}" ] || "${@:2}" || { echo "'${*:2}' fails on the intact parsers" >&2 && exit 1; }
  passed[${*:2}]=yes
  while read -r edit; do
    prepare "$edit"
    if cmp -s "$work/parsers.c" "$work/intact.c"; then echo "$edit changes nothing" >&2 && exit 1; fi
  done <<<"$1"
  prepare "$1"
  if "${@:2}"; then echo "the parsers are not refused after $1" >&2 && exit 1; fi
  echo "the parsers are refused after $1"
}

case $1 in
  proof)
    prepare
    memory || { cat "$work/log" && echo "NOT PROVED: the parsers' memory accesses" && exit 1; }
    echo "proved the parsers: no access is out of bounds (Eva, no alarm)"
    spans || { cat "$work/log" && echo "NOT PROVED: the parsers' arithmetic" && exit 1; }
    echo "proved the parsers: no position overflows (WP, $(sed -n 's/.*Proved goals: *//p' "$work/log") goals)"
    ;;
  refusals)
    refuse 's/index >= sizeof/index > sizeof/' memory
    refuse 's/keys\[UINT8_MAX\]/keys[UINT8_MAX - 1]/' memory
    refuse 's/size < TABLE_HEADER_SIZE || //' memory
    refuse 's/size > span->end - span->start/size > span->end/' spans -wp-fct lock_witness_take
    refuse 's/ || size < head\[OUTPUT_OFFSET\]//' spans -wp-fct lock_witness_parse
    # These two show only if WP sees that a load changes its buffer: a word, then a byte.
    refuse 's/return length == field.end - field.start/return length - 1 < length/
      s/uint32_t length = 0/uint32_t length = 1/' \
      spans -wp-fct check_optional_bytes
    refuse 's/key->rest = \*field/key->rest = (lock_span){field->end, field->start}/' spans -wp-fct read_key
    ;;
  *) echo "usage: prove-parsers.sh proof|refusals FOLDER CKB_C_STDLIB" >&2 && exit 2 ;;
esac
