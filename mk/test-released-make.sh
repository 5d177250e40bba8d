#!/usr/bin/env bash
# Checks that the targets and settings in tests/make/ still work. It builds nothing.
#
#   test-released-make.sh [FOLDER]   the Makefile's folder, if not this project's
set -euo pipefail
lists=$(realpath "$(dirname "$0")/../tests/make")
cd "${1:-$lists/../..}"

fail() { echo "test released make: $1 ... FAILED" >&2 && exit 1; }
entries() { grep -v '^#' "$lists/$1"; }

# The caller's own settings would reach make through the environment.
unset MAKEFLAGS $(entries released-variables.txt | cut -d= -f1)

# Make accepts a name that is only declared .PHONY, so look in its database for a real rule:
# one with prerequisites or a recipe.
with_rules=$(make --print-data-base help | awk '
  /^[^#\t ][^ ]*:( |$)/ { target = substr($1, 1, length($1) - 1); if (NF > 1) print target }
  /^#  recipe to execute/ { print target }')
while read -r target; do
  grep -qxF -- "$target" <<<"$with_rules" || fail "the target $target has no rule"
done < <(entries released-targets.txt)
echo "test released make: $(entries released-targets.txt | wc -l) targets ... ok"

while read -r setting rest; do
  read -ra arguments <<<"${rest%% => *}"
  pattern=${rest#* => }
  with=$(make --dry-run --always-make "${arguments[@]}" "$setting")
  without=$(make --dry-run --always-make "${arguments[@]}")
  grep -qE -- "$pattern" <<<"$with" || fail "$setting has no effect"
  if grep -qE -- "$pattern" <<<"$without"; then fail "the pattern of $setting shows nothing"; fi
done < <(entries released-variables.txt)
echo "test released make: $(entries released-variables.txt | wc -l) settings ... ok"
