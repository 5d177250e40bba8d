#!/usr/bin/env bash
# Cargo's RUSTC_WORKSPACE_WRAPPER for the fuzz targets. Dependencies are shared with other builds.
exec "$@" -C opt-level=1 -C passes=sancov-module \
  -Cllvm-args=-sanitizer-coverage-{level=3,inline-8bit-counters,pc-table,trace-compares} \
  -C linker=clang-19 -C link-arg=-fsanitize=fuzzer -C link-arg=-lstdc++
