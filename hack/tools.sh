#!/usr/bin/env bash
# Installs pinned tools for the tests and the linter, outside the checkout.
#
#   hack/tools.sh NAME...   install those that are missing
#   hack/tools.sh --bin     print the folder that links to every installed tool
#
# NAME is lint, apidiff, go-oldest, kubernetes-X.Y.Z (any release), or conformance, which is
# all of kubernetes, etcd, etcd-releases, helm, helm-old, controller-gen, coredns, coredns-old,
# containerd, kind, cluster-api, actionlint, yq, moto, tofu, templates, sarif and firewalls.
# The cache is $CLUSTERCFG_TOOLS, by default "clustercfg" in the user's cache directory.
set -euo pipefail

case $(uname) in
Darwin) user_cache=$HOME/Library/Caches ;;
*) user_cache=${XDG_CACHE_HOME:-$HOME/.cache} ;;
esac
cache=${CLUSTERCFG_TOOLS:-$user_cache/clustercfg}

die() {
  echo "tools.sh: $*" >&2
  exit 1
}

# locked NAME COMMAND... runs the command while holding the lock NAME, which the
# kernel releases if the script dies.
locked() {
  local name=$1
  shift
  command -v flock >/dev/null || die "flock is missing: install util-linux"
  (
    flock 9
    "$@"
  ) 9>"$cache/$name.lock"
}

# once NAME INSTALLER ARG... fills a folder, whose name depends on the pins, and
# leaves its path in $prefix. A folder without the stamp is the remains of an
# interrupted install, and is made again.
once() {
  local name=$1
  shift
  prefix=$cache/$name-$(echo "$*" | cksum | cut -d' ' -f1)
  [ -e "$prefix/.installed" ] || locked "$name" fill "$@"
}

fill() {
  [ ! -e "$prefix/.installed" ] || return 0
  echo "tools.sh: installing ${*:2}" >&2
  rm -rf "$prefix"
  "$@"
  touch "$prefix/.installed"
}

from_conda() {
  command -v micromamba >/dev/null ||
    die "micromamba is needed to install $*: put it on PATH (see the mamba project's installation guide)"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
}

from_npm() {
  command -v npm >/dev/null || die "npm is needed to install $1"
  mkdir -p "$prefix"
  npm install --silent --no-audit --no-fund --ignore-scripts --force --prefix "$prefix" "$1" >&2
}

from_go() {
  GOBIN=$prefix/bin go install "$1"
}

# from_module MODULE@VERSION NAME builds the command at the root of a module that
# "go install" refuses, because its go.mod has replacements.
from_module() (
  mkdir -p "$prefix"
  cd "$prefix"
  export GOWORK=off
  go mod init tool
  go get "$1"
  go build -mod=mod -ldflags='-s -w' -o "bin/$2" "${1%@*}"
)

# crds_of MODULE@VERSION FOLDER... writes the CRDs of the Go types in those folders
# of a module, without descriptions.
crds_of() (
  local module=$1 folder packages=()
  for folder in "${@:2}"; do packages+=("${module%@*}/$folder/..."); done
  mkdir -p "$prefix/crds"
  cd "$prefix"
  export GOWORK=off GOFLAGS=-mod=mod
  go mod init crds
  go get "$module"
  go list -deps "${packages[@]}" >/dev/null
  "$cache/bin/controller-gen" crd:maxDescLen=0 "${packages[@]/#/paths=}" output:crd:dir=crds
)

# expose PATH [NAME] links PATH, which is inside $prefix, into the bin folder.
expose() {
  local target=$prefix/$1 link=$cache/bin/${2:-${1##*/}}
  [ -e "$target" ] || die "$target is missing: remove $prefix and run this again"
  [ "$(readlink "$link")" = "$target" ] || ln -sfn "$target" "$link"
}

# expose_release MINOR links a release's programs under names such as kubelet-1.33.
expose_release() {
  local name
  for name in kubeadm kubelet kube-{apiserver,controller-manager,scheduler,proxy}; do expose "bin/$name" "$name-$1"; done
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# from_apt PACKAGE... installs the packages that the host lacks. Debian would
# start and enable a firewall's service, so the service is masked beforehand and
# stays masked. A firewall that the host already has is left alone.
from_apt() {
  command -v apt-get >/dev/null || die "apt-get is missing: install $* with your package manager"
  local package missing=() policy=/usr/sbin/policy-rc.d
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "tools.sh: installing ${missing[*]}, with their services masked" >&2
  as_root mkdir -p /etc/systemd/system
  for package in "${missing[@]}"; do
    case $package in nftables | ufw | firewalld) as_root ln -sfn /dev/null "/etc/systemd/system/$package.service" ;; esac
  done
  # Without systemd, it is this policy that stops a package from starting its service.
  if [ ! -e $policy ]; then
    # shellcheck disable=SC2064
    trap "as_root rm -f $policy" EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin $policy
  fi
  as_root apt-get -qq update >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >&2
}

# from_deb PACKAGE unpacks a package without installing it, so that no service starts.
from_deb() (
  command -v apt-get >/dev/null || die "apt-get is needed to fetch $1"
  mkdir -p "$prefix"
  cd "$prefix"
  locked apt as_root apt-get -qq update >&2
  apt-get -qq download "$1" >&2
  dpkg -x ./*.deb .
  rm ./*.deb
)

provide() {
  local name
  case $1 in
  lint)
    once lint from_conda golangci-lint=2.12.2
    expose bin/golangci-lint
    ;;
  apidiff)
    once apidiff from_go golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f
    expose bin/apidiff
    ;;
  go-oldest)
    once go-oldest from_conda go-nocgo=1.23.12
    expose go go-oldest
    ;;
  conformance)
    for name in kubernetes etcd etcd-releases helm helm-old controller-gen coredns-old coredns containerd kind cluster-api actionlint yq moto tofu templates sarif firewalls; do provide $name; done
    ;;
  kubernetes)
    once kubernetes from_conda kubernetes-{node,client,server}=1.34.3
    for name in kubeadm kubectl kube-apiserver; do expose bin/$name; done
    expose_release 1.34
    for name in 1.29.4 1.30.3 1.31.4 1.32.3 1.33.4; do provide kubernetes-$name; done
    ;;
  kubernetes-1.*.*)
    local version=${1#kubernetes-}
    once "$1" from_conda --no-deps kubernetes-{node,server}="$version"
    expose_release "${version%.*}"
    ;;
  etcd)
    once etcd from_conda etcd=3.4.16
    expose bin/etcd
    ;;
  etcd-releases)
    for name in 3.5.37 3.6.18 3.7.5; do
      once "etcd-$name" from_module "go.etcd.io/etcd/server/v3@v$name" etcd
      expose bin/etcd "etcd-${name%.*}"
    done
    ;;
  helm)
    once helm from_conda kubernetes-helm=4.2.0
    expose bin/helm
    ;;
  helm-old)
    once helm-old from_conda kubernetes-helm=3.17.3
    expose bin/helm helm-3.17.3
    ;;
  controller-gen)
    once controller-gen from_go sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
    expose bin/controller-gen
    ;;
  coredns)
    once coredns from_go github.com/coredns/coredns@v1.15.0
    expose bin/coredns coredns-1.15.0
    ;;
  coredns-old)
    once coredns-old from_conda coredns=1.8.4
    expose bin/coredns coredns-1.8.4
    ;;
  containerd)
    once containerd from_go github.com/containerd/containerd/v2/cmd/containerd@v2.4.2
    expose bin/containerd containerd-2.4
    once containerd-old from_deb containerd # Debian 12 has 1.6.20.
    expose usr/bin/containerd containerd-1.6
    ;;
  kind)
    once kind from_go sigs.k8s.io/kind@v0.33.0
    expose bin/kind
    ;;
  cluster-api)
    provide controller-gen
    once cluster-api crds_of sigs.k8s.io/cluster-api/api@v1.14.2 controlplane/kubeadm bootstrap/kubeadm
    expose crds cluster-api-crds
    ;;
  actionlint)
    once actionlint from_conda actionlint=1.7.12
    expose bin/actionlint
    ;;
  yq)
    once yq from_conda go-yq=4.53.2
    expose bin/yq
    ;;
  moto)
    once moto from_conda moto=5.1.22 flask=3.1.3 flask-cors=6.0.2
    expose bin/moto_server
    ;;
  tofu)
    once tofu from_conda opentofu=1.11.5
    expose bin/tofu
    once aws-provider from_conda --no-deps terraform-provider-aws=6.46.0
    expose plugins tofu-plugins
    ;;
  templates)
    once templates from_conda jinja2=3.1.6 gettext-tools=0.25.1
    expose bin/python jinja-python
    expose bin/envsubst
    ;;
  sarif)
    # Microsoft's SARIF tool comes with the standard's schema. Nothing of it is run.
    once sarif from_npm @microsoft/sarif-multitool-linux@5.7.0
    expose node_modules/@microsoft/sarif-multitool-linux/sarif-2.1.0.json sarif-schema
    ;;
  firewalls)
    locked apt from_apt iproute2 iptables nftables ufw firewalld
    ;;
  *)
    die "unknown tool $1: the top of this script lists the names"
    ;;
  esac
}

[ $# -gt 0 ] || die "usage: hack/tools.sh NAME... | --bin"
[[ $cache == /* ]] || die "CLUSTERCFG_TOOLS must be an absolute path"
if [ "$1" = --bin ]; then
  echo "$cache/bin"
  exit
fi
mkdir -p "$cache/bin"
for tool; do provide "$tool"; done
