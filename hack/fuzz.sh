#!/usr/bin/env bash
# Runs every fuzz target of every module, one at a time.
#
#   hack/fuzz.sh TIME [PATTERN]   TIME is for each target; PATTERN picks targets by name
set -euo pipefail
cd "$(dirname "$0")/.."
time=${1:?usage: hack/fuzz.sh TIME [PATTERN]}
pattern=${2:-.}

count=0
failed=()
for module in $(hack/modules.sh); do
  packages=$(go list -C "$module" -f '{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}' ./...)
  while read -r dir <&3; do
    [ -n "$dir" ] || continue
    for target in $(sed -n 's/^func \(Fuzz[[:alnum:]_]*\)(.*\*testing\.F).*/\1/p' "$dir"/*_test.go); do
      [[ $target =~ $pattern ]] || continue
      name=".${dir#"$PWD"} $target"
      echo "== $name"
      count=$((count + 1))
      go test -C "$dir" -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 1s . || failed+=("$name")
    done
  done 3<<<"$packages"
done

echo "$count targets ran, ${#failed[@]} failed"
[ ${#failed[@]} = 0 ] || printf '  %s\n' "${failed[@]}"
[ "$count" -gt 0 ] && [ ${#failed[@]} = 0 ]
