#!/usr/bin/env bash
# Proves, from scratch modules outside the checkout, that HEAD can be used: go get
# of the root and of each adapter, and go install of the CLI, first from a git URL
# and then from module zips. Changes that are not committed play no part.
#
# The module and build caches are the user's, or Kubernetes would be compiled
# again. This project's own entries in the module cache are removed, before and after.
set -euo pipefail
cd "$(dirname "$0")/.."

root=$(go list -m)
cache=$(go env GOMODCACHE)
work=$(mktemp -d)
trap 'forget; rm -rf "$work"' EXIT
export GOWORK=off GOBIN=$work/bin GONOSUMDB=$root

forget() {
  local path
  for path in "$cache/$root" "$cache/$root"@* "$cache/cache/download/$root"; do
    [ ! -e "$path" ] || { chmod -R u+w "$path" && rm -rf "$path"; }
  done
  for path in "$cache"/cache/vcs/*.info; do
    if grep -qs "https://$root\$" "$path"; then rm -rf "${path%.info}" "${path%.info}".{info,lock}; fi
  done
}

# use PACKAGE... gets the packages in a new module, and runs a program that imports them.
use() (
  cd "$(mktemp -d "$work/user.XXXXXX")"
  go mod init example.com/user 2>/dev/null
  go get "${@/%/@latest}" 2>get.log || { cat get.log >&2 && exit 1; }
  {
    echo 'package main'
    printf 'import _ "%s"\n' "$@"
    echo 'func main() {}'
  } >main.go
  go run .
  go list -m all | grep "^$root" | paste -sd' ' -
)

use_all() {
  local module packages
  for module in $(hack/modules.sh); do
    [ "$module" != ./conformance ] || continue
    packages=$(go list -C "$work/tree/$module" -f '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}' ./... | grep -Ev '/internal(/|$)')
    # shellcheck disable=SC2086
    use $packages
  done
  rm -rf "$GOBIN"
  (cd "$work" && go install "$root/cmd/clustercfg@latest")
  "$GOBIN/clustercfg" --version | grep "^clustercfg version v"
}

git init --quiet --bare --initial-branch main "$work/repo.git"
git -C "$work/repo.git" fetch --quiet --update-shallow "$PWD" HEAD:main
mkdir "$work/tree"
git archive HEAD | tar -x -C "$work/tree"

echo "== from a git URL"
forget
GOPRIVATE=$root GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 \
  GIT_CONFIG_KEY_0="url.file://$work/repo.git.insteadOf" GIT_CONFIG_VALUE_0="https://$root" use_all

# The go command has just built the zips, and its download cache is laid out as a proxy.
echo "== from module zips"
mkdir -p "$work/proxy/${root%/*}"
cp -R "$cache/cache/download/$root" "$work/proxy/$root"
forget
GOPROXY=file://$work/proxy,$(go env GOPROXY) GONOPROXY=none GIT_ALLOW_PROTOCOL=none use_all
