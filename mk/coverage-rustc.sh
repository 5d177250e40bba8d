#!/usr/bin/env bash
# Cargo's RUSTC_WORKSPACE_WRAPPER for coverage-rust.sh. Dependencies are compiled without it.

# The tests are instrumented too, as they instantiate the libraries' generic functions, but only
# the signer is worth optimising.
[ "${CARGO_CRATE_NAME:-}" = ckb_sphincs_signer ] || set -- "$@" -C opt-level=0
# Branch counters are not stable yet.
RUSTC_BOOTSTRAP=1 exec "$@" -C instrument-coverage -Z coverage-options=branch
