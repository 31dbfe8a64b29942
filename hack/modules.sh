#!/usr/bin/env bash
# Prints the directory of every Go module in the checkout, the root first.
set -euo pipefail
cd "$(dirname "$0")/.."
find . \( -name testdata -o -name '.?*' \) -prune -o -name go.mod -print | sed 's|/go.mod$||' | LC_ALL=C sort
