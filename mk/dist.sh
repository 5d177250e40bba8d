#!/usr/bin/env bash
# dist.sh FOLDER: builds the download for the system that it runs on, with its checksums.
set -euo pipefail

tool=ckb-sphincs-tools
repository=$(cd "$(dirname "$0")/.." && pwd)
target=$(rustc --print host-tuple)
machine=${target%%-*}
mkdir -p "$1"
cd "$1"
rm -rf "$tool"-* SHA256SUMS-*

# With --target, these flags do not reach build scripts and macros, which cannot be static.
flags=()
case $target in
  *-linux-* | *-windows-*) flags+=(--config "target.$target.rustflags=['-Ctarget-feature=+crt-static']") ;;
esac
target_dir=${CARGO_TARGET_DIR:-$repository/target}
# RUSTFLAGS would take the place of those flags.
env -u RUSTFLAGS cargo build --manifest-path "$repository/Cargo.toml" --locked --release -p $tool \
  --target "$target" --target-dir "$target_dir" --config profile.release.strip=true ${flags[@]+"${flags[@]}"}
built=$target_dir/$target/release/$tool

# A browser saves a file without the right to run it. An archive keeps that right.
case $target in
  *-linux-*)
    name=$tool-linux-$machine
    install -m 755 "$built" "$name"
    tar --owner=0 --group=0 -czf "$name.tar.gz" "$name"
    ;;
  *-apple-darwin)
    name=$tool-macos-$machine
    bundle="CKB Wallet.app"
    mkdir -p "$bundle/Contents/MacOS"
    install -m 755 "$built" "$bundle/Contents/MacOS/$tool"
    cp "$repository/mk/Info.plist" "$bundle/Contents"
    # Without at least an ad hoc signature, macOS calls a bundle damaged.
    codesign --force --sign - "$bundle"
    ditto -c -k --keepParent "$bundle" "$name.zip"
    rm -r "$bundle"
    ;;
  *-windows-*)
    name=$tool-windows-$machine
    cp "$built.exe" "$name.exe"
    ;;
  *)
    echo "there is no download for $target: use 'cargo install'" >&2
    exit 1
    ;;
esac

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)
"${sha256[@]}" "$name"* | tee "SHA256SUMS-${name#"$tool"-}"
