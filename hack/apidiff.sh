#!/usr/bin/env bash
# Holds the checkout to the promise that a program which follows the docs of a release
# keeps working. It fails if a Go name that those docs show has changed incompatibly,
# and CHANGELOG.md does not name it, or if a command or flag that they show is gone.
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

for module in $(cd "$work/base" && find . -name go.mod -not -path '*/testdata/*' | sed 's|/go.mod$||' | sort); do
  [ "$module" != ./conformance ] || continue
  export_api "$work/base/$module" "$work/old"
  export_api "$module" "$work/new"
  "$apidiff" -m -incompatible "$work/old" "$work/new" 2> >(grep -v '^Ignoring internal package' >&2)
done >"$work/changes"

status=0
go run ./hack/breaks "$work/base" CHANGELOG.md <"$work/changes" || status=1
CLUSTERCFG_RELEASED_DOCS=$work/base/docs go test -count 1 ./cmd/clustercfg -run TestEveryCommandAndFlagThatIsNamedExists || status=1
exit $status
