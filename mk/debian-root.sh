#!/usr/bin/env bash
# debian-root.sh TAR: the smallest Debian 12 that there is, as an archive.
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
# The first stage unpacks the required packages. The second would only configure them.
debootstrap --foreign --variant=minbase bookworm "$root" >/dev/null
tar -C "$root" --exclude=./var/cache/apt --exclude=./debootstrap -cf "$1.partial" .
mv "$1.partial" "$1"
