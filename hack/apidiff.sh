#!/usr/bin/env bash
# Compares the public API of the root and the adapters with that of a commit.
# It prints every change, and fails if one is incompatible.
#
#   hack/apidiff.sh COMMIT
set -euo pipefail
cd "$(dirname "$0")/.."
base=${1:?usage: hack/apidiff.sh COMMIT}

hack/tools.sh apidiff
apidiff=$(hack/tools.sh --bin)/apidiff
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/base"
git archive "$base" | tar -x -C "$work/base"

# export_api MODULE-DIR FILE
export_api() {
  (cd "$1" && "$apidiff" -m -w "$2" "$(go list -m)")
}

# compare [FLAG] leaves out apidiff's remarks on internal packages.
compare() {
  "$apidiff" -m "$@" "$work/old" "$work/new" 2> >(grep -v '^Ignoring internal package' >&2)
}

status=0
for module in $(cd "$work/base" && find . -name go.mod -not -path '*/testdata/*' | sed 's|/go.mod$||' | sort); do
  [ "$module" != ./conformance ] || continue
  echo "== $module"
  export_api "$work/base/$module" "$work/old"
  export_api "$module" "$work/new"
  compare
  incompatible=$(compare -incompatible)
  [ -z "$incompatible" ] || status=1
done
exit $status
