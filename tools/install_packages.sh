#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing.
# Usage: tools/install_packages.sh GROUP...   where a group is build, test or ci
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build ccache libgrpc++-dev protobuf-compiler protobuf-compiler-grpc
           libprotobuf-dev libabsl-dev libre2-dev libc-ares-dev libssl-dev zlib1g-dev libzstd-dev
           libtbb-dev libconcurrentqueue-dev libcli11-dev libfmt-dev libsimdjson-dev libxxhash-dev
           nlohmann-json3-dev libgtest-dev libgmock-dev libbenchmark-dev"
  [test]="python3 python3-grpcio python3-protobuf zstd"
  [ci]="git clang-19 clang-format-19 clang-tidy-19 libclang-rt-19-dev llvm-19 mypy"
)

if ! command -v apt-get >/dev/null; then
  echo "Without apt, install the like of these yourself:" ${groups[$1]} >&2
  exit 0
fi

missing=()
for group in "$@"; do
  for package in ${groups[$group]}; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
done
[ ${#missing[@]} -gt 0 ] || exit 0

echo "Installing ${missing[*]}"
root=()
[ "$(id -u)" = 0 ] || root=(sudo)
"${root[@]}" apt-get update -qq
"${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
