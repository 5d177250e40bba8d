#!/usr/bin/env bash
# Mutates a copy of the payment engine, and fails if a mutant survives unexplained.
#
#   mutate-engine.sh CARGO_MUTANTS FOLDER [REGEX]   only the mutants whose names match
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p "$2"
work=$(realpath "$2")
. mk/mutants-tree.sh
python3 -B tests/mutants/engine "$1" . "${3:-}"
