#!/usr/bin/env bash
# Starts a server, runs four branches of a bank at once under it, and shows the one report.
# Usage: examples/demo.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.."
runvow=$build/bin/runvow
folder=$(mktemp -d)
address=unix:$folder/server.sock

# While a mask is still being learned, a few samples stand behind each drop. The threshold hides those.
"$runvow" serve --listen "$address" --spec properties/openclose.qea --threshold 10 &
server=$!
trap 'kill "$server"; wait "$server"; rm -r "$folder"' EXIT
until [ -S "$folder/server.sock" ]; do
  kill -0 "$server"
  sleep 0.02
done

branches=()
for branch in 1 2 3 4; do
  "$runvow" run --server "$address" --invariants -- "$build/examples/ledger" "$branch" &
  branches+=($!)
done
for branch in "${branches[@]}"; do wait "$branch"; done

echo
"$runvow" report --server "$address" --fail-on never
