#!/usr/bin/env bash
# Copies what building a lock reads into a new folder, with the dependencies where checked-out
# submodules would be. `make deps` must have run.
#
#   copy-sources.sh FOLDER
set -euo pipefail
mkdir -p "$1/deps"
copy=$(realpath "$1")
cd "$(dirname "$0")/.."

cp -r --parents Makefile c docker mk crates/core/released-{locks,sizes}.txt "$copy"
for name in sphincsplus ckb-c-stdlib; do
  cp "deps/$name.sha256" "$copy/deps"
  if [ -n "$(ls -A "deps/$name" 2>/dev/null)" ]; then from=deps; else from=build/deps; fi
  cp -r "$from/$name" "$copy/deps"
done
