#!/usr/bin/env bash
# Builds these locks twice from nothing, under different conditions, and compares both builds
# with the list of released locks.
#
#   reproduce.sh BACKEND/SET...
set -euo pipefail
cd "$(dirname "$0")/.."
locks=("$@")
targets=("${locks[@]/%//sphincsplus_lock}")
unset MAKEFLAGS

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# build FOLDER UMASK USER SETTING...
build() (
  umask "$2"
  mk/copy-sources.sh "$1"
  as_user=()
  if [ "$3" != "$(id -u)" ]; then
    chown -R "$3" "$1"
    as_user=(setpriv --reuid "$3" --regid "$3" --clear-groups)
  fi
  echo "building in $1 as user $3, with umask $2 and ${*:4}"
  env -C "$1" "${@:4}" "${as_user[@]}" \
    make -s -j"$(getconf _NPROCESSORS_ONLN)" "${targets[@]/#/build/}" >/dev/null
  python3 docker/code_hashes.py check "$1/build" "${locks[@]}"
)

# Only root can become somebody else.
user=$(id -u)
other_user=$((user == 0 ? 65534 : user))
build "$work/first" 022 "$user" TZ=UTC LC_ALL=C PYTHONHASHSEED=1
build "$work/another-and-longer-name" 077 "$other_user" TZ=EAST-13 LC_ALL=C.UTF-8 PYTHONHASHSEED=2
