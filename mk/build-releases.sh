#!/usr/bin/env bash
# Builds the program of each earlier release from the history, as DIR/COMMIT.
#
#   build-releases.sh DIR COMMIT...
set -euo pipefail
folder=$1
shift
mkdir -p "$folder"
folder=$(realpath "$folder")

for commit; do
  [ ! -x "$folder/$commit" ] || continue
  mkdir -p "$folder/$commit-source"
  git archive "$commit" | tar -x -C "$folder/$commit-source"
  cargo build --locked --manifest-path "$folder/$commit-source/Cargo.toml" \
    --target-dir "$folder/target" -p ckb-sphincs-tools
  cp "$folder/target/debug/ckb-sphincs-tools" "$folder/$commit"
done
