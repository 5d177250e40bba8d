#!/usr/bin/env bash
# Installs or fetches what the build lacks, and says so.
#
#   setup.sh need-packages PACKAGE...   Debian packages
#   setup.sh fetch NAME DIR             a C dependency, from the package that holds the same files
set -euo pipefail

say() { echo "setup: $*" >&2; }

# The program by which a package is known where there is no dpkg.
program_of() {
  case $1 in
    gcc-riscv64-unknown-elf) echo riscv64-unknown-elf-gcc ;;
    protobuf-compiler) echo protoc ;;
    python3-venv) echo python3 ;;
    lld-19) echo ld.lld-19 ;;
    lib*) ;;
    *) echo "$1" ;;
  esac
}

installed() {
  if command -v dpkg-query >/dev/null; then
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ] && return
    # These have no program of their own to look for.
    case $1 in lib* | python3-venv) return 1 ;; esac
  fi
  local program
  program=$(program_of "$1")
  [ -z "$program" ] || command -v "$program" >/dev/null
}

need_packages() {
  local package missing=() as_root=()
  for package; do installed "$package" || missing+=("$package"); done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-env}" >/dev/null; then
    say "please install these (Debian's names) and run this again: ${missing[*]}"
    exit 1
  fi
  say "installing ${missing[*]}"
  # `apt-get update` fails if another build is running it, so builds take turns.
  exec 9<"$0" && flock 9
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# Each of these leaves the dependency's files in $1/unpacked.
fetch_sphincsplus() {
  say "deps/sphincsplus is not checked out; fetching the same files from the package PySPX 0.5.0"
  python3 -m venv "$1/venv"
  # pip checks this hash before it runs the package's setup.py.
  echo "PySPX==0.5.0 --hash=sha256:e3544229e2bee9ef13a8468693491374080beb3f91080c3a86c698be8ece2baa" \
    >"$1/requirements.txt"
  "$1/venv/bin/pip" download -q --no-deps --no-binary PySPX -r "$1/requirements.txt" -d "$1"
  tar -xzf "$1"/*.tar.gz -C "$1" --strip-components 1 --no-same-owner
  mv "$1/src/sphincsplus" "$1/unpacked"
}

fetch_ckb_c_stdlib() {
  say "deps/ckb-c-stdlib is not checked out; fetching the same files from the crate ckb-std 1.1.0"
  cat >"$1/Cargo.toml" <<'MANIFEST'
[workspace]
[package]
name = "fetch"
edition = "2021"
[lib]
path = "none.rs"
[dependencies]
ckb-std = { version = "=1.1.0", default-features = false }
MANIFEST
  cargo vendor -q --respect-source-config --manifest-path "$1/Cargo.toml" "$1/vendor" >/dev/null
  mv "$1/vendor/ckb-std/c/ckb-c-stdlib" "$1/unpacked"
}

fetch() {
  local work=$2.partial
  rm -rf "$work" "$2"
  mkdir -p "$work"
  "fetch_${1//-/_}" "$work"
  mv "$work/unpacked" "$2"
  rm -rf "$work"
}

case ${1:-} in
  need-packages) need_packages "${@:2}" ;;
  fetch) fetch "$2" "$3" ;;
  *) say "usage: setup.sh need-packages PACKAGE... | fetch NAME DIR" && exit 2 ;;
esac
