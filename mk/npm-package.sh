#!/usr/bin/env bash
# Builds the npm package into bindings/js/dist, and packs it.
#
#   npm-package.sh FOLDER
set -euo pipefail

packages=$(realpath -m "$1")
cd "$(dirname "$0")/.."
package=bindings/js
target=wasm32-unknown-unknown

mk/wasm-cargo.sh build
rm -rf $package/dist $package/src/wasm
cargo run --locked -p ckb-sphincs-bindgen --features generate --target-dir target/bindgen -- \
  target/wasm/$target/wasm/ckb_sphincs_wasm.wasm $package/src/wasm
$package/node_modules/.bin/tsc -p $package
cp -r $package/src/wasm $package/dist/

staged=$(mktemp -d)
trap 'rm -rf "$staged"' EXIT
cp -r $package/{dist,package.json,README.md} LICENSE "$staged"
mkdir -p "$packages"
rm -f "$packages"/ckb-sphincs-*.tgz
echo "$1/$(npm pack --silent --pack-destination "$packages" "$staged")"
