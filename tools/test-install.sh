#!/usr/bin/env bash
# Installs the tool from the last commit and from its crate, and runs `demo` outside the checkout.
set -euo pipefail

tool=ckb-sphincs-tools
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# One folder and no optimisation or debug info, so that the dependencies are built once, quickly.
export CARGO_TARGET_DIR=$repository/target/install CARGO_PROFILE_DEV_DEBUG=false

# A cross compiler on this machine must go unused: these come first on PATH, and fail.
mkdir "$work/absent"
for program in riscv64-unknown-elf-gcc clang clang-19; do
  ln -s "$(type -P false)" "$work/absent/$program"
done
export PATH=$work/absent:$PATH

install_and_run() {
  local name=$1
  shift
  cargo install --quiet --debug --root "$work/$name" "$@"
  "$work/$name/bin/$tool" demo
  echo "test install from $name ... ok"
}

cargo package --quiet --manifest-path "$repository/Cargo.toml" -p $tool --no-verify --allow-dirty
version=$(cargo pkgid --manifest-path "$repository/Cargo.toml" -p $tool)
version=${version##*[#@]}
cd "$work"
tar -xzf "$CARGO_TARGET_DIR/package/$tool-$version.crate"

install_and_run git --git "file://$repository" --rev "$(git -C "$repository" rev-parse HEAD)" $tool
install_and_run package --path "$tool-$version"
