#!/usr/bin/env bash
# Makes the other modules require the root at the pseudo-version of a commit.
# Importers ignore an adapter's replace directive, so this is the root they get.
# Run it, and commit the result, when an adapter needs something new in the root.
#
#   hack/pin-adapters.sh [COMMIT]   the default is HEAD
set -euo pipefail
cd "$(dirname "$0")/.."

commit=$(git rev-parse --verify "${1:-HEAD}^{commit}")
if ! git merge-base --is-ancestor "$commit" HEAD; then
  echo "pin-adapters.sh: $commit is not in the history of HEAD" >&2
  exit 1
fi
time=$(TZ=UTC git show -s --format=%cd --date=format-local:%Y%m%d%H%M%S "$commit")
requirement=$(go list -m)@v0.0.0-$time-${commit:0:12}

for module in $(hack/modules.sh); do
  [ "$module" = . ] || go mod edit -require="$requirement" "$module/go.mod"
done
echo "$requirement"
