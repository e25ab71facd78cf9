#!/usr/bin/env bash
# Runs clang-tidy on one source file, unless it has passed with the same text, headers and settings.
# Usage: tools/tidy.sh BUILD_FOLDER FILE   after that folder has been built
set -euo pipefail
build=$1 file=$2
object=$(ninja -C "$build" -t query "$PWD/$file" | grep -m1 '\.o$')
key=$( (clang-tidy-19 --version && cat .clang-tidy cmake/flags.cmake &&
  cd "$build" && ninja -t deps $object | grep '^    ' | xargs cat) | sha256sum | cut -c1-64)
passed=${XDG_CACHE_HOME:-$HOME/.cache}/runvow-tidy
[ ! -e "$passed/$key" ] || exit 0
clang-tidy-19 --quiet --extra-arg=-w -p "$build" "$file" 2> >(grep -v 'warnings\? generated' >&2)
mkdir -p "$passed" && touch "$passed/$key"
