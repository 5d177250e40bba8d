#!/usr/bin/env bash
# Installs the tool from the last commit and from its packaged crates, and runs `demo` outside the
# checkout.
set -euo pipefail

tool=ckb-sphincs-tools
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
libraries=()
for folder in "$repository"/crates/*/; do libraries+=("ckb-sphincs-$(basename "$folder")"); done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# With the checkout's target folder and profile, the dependencies that it has built are reused.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}
sed -n '/^\[profile/,$p' "$repository/Cargo.toml" >"$work/profile.toml"
# clap answers some questions differently without its assertions, as in a user's release build.
profile=(--debug --config "$work/profile.toml" --config profile.dev.package.clap_builder.debug-assertions=false)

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

# unpack CRATE: into a folder of that name
unpack() {
  local id
  id=$(cargo pkgid --manifest-path "$repository/Cargo.toml" -p "$1")
  mkdir "$1"
  tar -xzf "$CARGO_TARGET_DIR/package/$1-${id##*[#@]}.crate" -C "$1" --strip-components 1
}

compiled=$(cargo tree --locked --manifest-path "$repository/Cargo.toml" -p $tool --all-features \
  --edges normal,build --prefix none --format '{p}' | cut -d' ' -f1)
if grep -qx ckb-sdk <<<"$compiled"; then
  echo "installing $tool must not compile ckb-sdk; 'cargo tree -p $tool -e normal -i ckb-sdk' shows why it does" >&2
  exit 1
fi
echo "test install compiles no ckb-sdk ... ok"

cargo package --quiet --manifest-path "$repository/Cargo.toml" --no-verify --allow-dirty \
  -p $tool "${libraries[@]/#/--package=}"
cd "$work"
unpack $tool
# A package names its libraries by version. The unpacked ones stand in for a registry's copies.
from_packages=()
for library in "${libraries[@]}"; do
  grep -qx "$library" <<<"$compiled" || continue
  unpack "$library"
  from_packages+=(--config "patch.crates-io.$library.path='$work/$library'")
done

install_and_run git --git "file://$repository" --rev "$(git -C "$repository" rev-parse HEAD)" $tool
install_and_run packages --path $tool "${from_packages[@]}"
