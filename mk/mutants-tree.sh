# Sourced from the project's root: enters a copy of the workspace in "$work/tree", to be mutated.

# The built dependencies are shared. A wrapper is part of a build's name, so that no mutant can
# be taken for the real crate; and the programs go to a folder of their own.
CARGO_BUILD_BUILD_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR=$work/target RUSTC_WORKSPACE_WRAPPER=env
export CARGO_INCREMENTAL=1 RUST_BACKTRACE=0

rm -rf "$work/tree"
mkdir "$work/tree"
git ls-files -z --cached --others --exclude-standard Cargo.* bindings crates proofs tools tests |
  tar -c --null -T - --ignore-failed-read | tar -x --touch -C "$work/tree"
cd "$work/tree"
