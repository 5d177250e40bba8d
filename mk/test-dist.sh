#!/usr/bin/env bash
# test-dist.sh FOLDER ROOT.tar: runs the Linux download in an empty Debian root that has no network.
set -euo pipefail

if [ -z "${IS_ISOLATED:-}" ]; then
  IS_ISOLATED=1 exec unshare --net "$0" "$@"
fi
ip link set lo up

work=$(mktemp -d)
root=$work/root
pid=
trap '[ -z "$pid" ] || kill "$pid"; rm -rf "$work"' EXIT
mkdir "$root"
tar -C "$root" -xf "$2"

fail() {
  echo "test dist: $*" >&2
  exit 1
}

name=ckb-sphincs-tools-linux-$(uname -m)
(cd "$1" && sha256sum --quiet --check "SHA256SUMS-linux-$(uname -m)")
tar -C "$root" -xzf "$1/$name.tar.gz"
cmp "$1/$name" "$root/$name"
file -b "$root/$name" | grep -q 'static' || fail "$name is not static"
echo "test dist is static, and has its checksum ... ok"

inside=(env -i HOME=/root CKB_SPHINCS_ENDPOINTS= "$(command -v chroot)" "$root")
"${inside[@]}" "/$name" demo >/dev/null
echo "test dist runs the demo ... ok"

# visit LINK: follows the launch link as a browser would, and prints the first page.
visit() {
  local get=(curl --silent --show-error --fail --noproxy '*' --cookie "$work/jar" --cookie-jar "$work/jar")
  local refresh
  refresh=$("${get[@]}" --output /dev/null --write-out '%header{refresh}' "$1")
  "${get[@]}" --location "${1%%/open/*}${refresh#*url=}"
}

# start ARGUMENT...: starts the app, and sets url to its launch link.
start() {
  "${inside[@]}" "$@" </dev/null >"$work/output" 2>&1 &
  pid=$!
  for _ in $(seq 100); do
    url=$(grep -o 'http://127\.0\.0\.1:[^ ]*' "$work/output") && return
    sleep 0.2
  done
  fail "the app did not start: $(cat "$work/output")"
}

stop() {
  kill "$pid"
  wait "$pid" || true
  pid=
}

start "/$name" app --demo --no-open
page=$(visit "$url")
grep -q 'This is a demo' <<<"$page" || fail "the demo's first page is missing"
stop
[ ! -e "$root/root/.ckb-sphincs-tools" ] || fail "the demo made a home folder"
echo "test dist serves the app's demo ... ok"

# As a file manager starts it: on a desktop, with no arguments and no terminal.
start /usr/bin/env DISPLAY=:0 "/$name"
page=$(visit "$url")
grep -q 'Which network' <<<"$page" || fail "a double click does not lead to the first page"
stop
echo "test dist starts the app on a double click ... ok"
