#!/usr/bin/env bash
# Installs the tool from the last commit and from its crate, and runs `demo` outside the checkout.
set -euo pipefail

tool=ckb-sphincs-tools
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# With the checkout's target folder and profile, the dependencies that it has built are reused.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}
sed -n '/^\[profile/,$p' "$repository/Cargo.toml" >"$work/profile.toml"
profile=(--debug --config "$work/profile.toml" --config "profile.dev.package.$tool.opt-level=0")

# A cross compiler on this machine must go unused: these come first on PATH, and fail.
mkdir "$work/absent"
for program in riscv64-unknown-elf-gcc clang clang-19; do
  ln -s "$(type -P false)" "$work/absent/$program"
done
export PATH=$work/absent:$PATH

install_and_run() {
  local name=$1
  shift
  cargo install --quiet "${profile[@]}" --root "$work/$name" "$@"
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
