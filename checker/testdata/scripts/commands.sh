#!/bin/sh
# kubeadm init --pod-network-cidr=none
echo kubeadm init --pod-network-cidr=none
echo "kubeadm init --pod-network-cidr=none"
command -v kubelet --none-such
kubelet --version
etcd() { :; }
etcd --feature-gates=none

sudo -E -u root kubeadm init --pod-network-cidr=none # want kubeadm/invalid-subnet
out=$(timeout 60 kubeadm join lb:6443 --tokn "$TOKEN") # want kubeadm/unknown-flag "--token"
kubeadm init --config a.yaml --upload-certs --skip-phases addon/kube-proxy --v 5
kubeadm init --apiserver-advertise-address 0.0.0.0 --apiserver-bind-port "$PORT" --pod-network-cidr POD_CIDR
kubeadm init --apiserver-bind-port=6443 --control-plane-endpoint "$LB:6443" --apiserver-cert-extra-sans "$A,$B" "$@"
ssh node "kubelet --none-such" # want components/unknown-flag

ONCE=10.0.0.0 # want k3s/bad-value
TWICE=10.0.0.0
[ -n "$1" ] && TWICE=$1
[ -n "$2" ] && MAYBE=10.0.0.0
k3s server --cluster-cidr "$ONCE" --service-cidr "$TWICE" --tls-san "$MAYBE/8" --cluster-init $MORE

curl -sfL https://get.k3s.io | sh -s - --docker server --disable traefik --tls-sans=a # want k3s/unknown-key "exits"
curl -sfL https://get.k3s.io | K3S_URL=https://a:6443 sh -s - --kubelet-arg=none-such=1 # want components/unknown-flag
curl -sfL https://example.com | sh -s - --cluster-cidr=none
./install.sh --cluster-cidr=none
export INSTALL_K3S_EXEC="server --kube-apiserver-arg 'v=x'" # want components/flag-value
curl -sfL https://get.k3s.io | sh -
rke2 server --cni none-such # want k3s/bad-value

kubeadm init --config a.yaml --control-plane-endpoint="$LB" # want kubeadm/flag-beside-config
kubeadm init phase certs apiserver --kubeconfig-dir /a --apiserver-cert-extra-sans a..b # want kubeadm/invalid-host
