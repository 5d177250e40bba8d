#!/usr/bin/env bash
# Runs cargo-mutants on a copy of the libraries, and fails if a mutant survives.
#
#   mutate-rust.sh CARGO_MUTANTS FOLDER [FLAG...]   the flags are those of `cargo mutants`
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p "$2"
program=$1 work=$(realpath "$2")
shift 2

. mk/mutants-tree.sh

# cargo-mutants does not look into macros, and most checks are an `ensure!`. As a match guard,
# the condition is mutated, and is also replaced whole. Lines keep their numbers.
find crates/{core,wallet,node}/src -name '*.rs' -exec perl -0pi -e '
  s/^( *)ensure!\((.*?),(\s*[A-Z][a-z]+,\s*")/$1let holds = match () { _ if $2 => true, _ => false }; ensure!(holds,$3/gms
' {} +

# mutate TEST_FILTERS FLAG...
# Every run names the same packages, so that their dependencies are built once.
# The runner lets the test harness take the flag that stops it at the first failure.
mutate() {
  local filters
  read -ra filters <<<"$1"
  "$program" mutants --in-place --config tests/mutants/rust/mutants.toml --no-shuffle --caught --unviable \
    --package=ckb-sphincs-{core,wallet,node} --cargo-arg=--package=ckb-sphincs-{core,wallet,node,tools} \
    --cargo-arg=--locked \
    "--cargo-arg=--config=target.'cfg(all())'.runner=['env', 'RUSTC_BOOTSTRAP=1']" \
    "${@:2}" -- -- -Zunstable-options --fail-fast "${filters[@]}"
}

echo "== every mutant, against the quick tests"
rm -rf "$work/quick" "$work/slow"
# 2 is for survivors. 3 is for mutants that hang, which counts as being noticed.
mutate "configs:: messages:: phrases:: stored_keys:: funds:: key_files::" --output "$work/quick" \
  --cargo-arg=--test={core,wallet,node} --timeout 30 "$@" || [[ $? == [23] ]]

# Only the program can hand the library an edited transaction or an earlier attempt's cell.
quick=$work/quick/mutants.out
if [ -s "$quick/missed.txt" ]; then
  echo "== their survivors, against tests of the program"
  mkdir -p "$work/slow/mutants.out"
  cat "$quick"/{caught,timeout,unviable}.txt >"$work/slow/mutants.out/caught.txt"
  mutate "reruns::a_rerun_conflicts transaction_files::" --output "$work/slow" --iterate \
    --cargo-arg=--test=tool "$@"
fi
echo "no mutant survives"
