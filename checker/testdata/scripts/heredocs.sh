#!/bin/bash
DIR=/etc/kubernetes

# What is appended belongs to the same file.
cat >"$DIR/kubeadm.yaml" <<EOF
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
controlPlaneEndpoint: $(hostname):6443
apiServer:
  certSANs: [$NAME]
EOF
if [ -n "$AUDIT" ]; then
	cat >>/etc/kubernetes/kubeadm.yaml <<-EOF
	apiServer: # want yaml/duplicate-key
	  extraArgs: []
	EOF
fi

# Only one of these branches runs.
cat >branches.yaml <<'EOF'
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
EOF
if [ -n "$SMALL" ]; then
  cat >>branches.yaml <<EOF
maxPods: 10
EOF
else
  cat >>branches.yaml <<EOF
maxPods: many # want yaml/wrong-type
EOF
fi
cat >>branches.yaml <<EOF
  anything: may have come before
EOF

# The path says what it is.
cat <<EOF | sudo tee /etc/rancher/k3s/config.yaml >/dev/null
service-node-port-range: all # want k3s/bad-value
cluster-cidr: pods_here
EOF
sed -i "s/pods_here/$PODS/" /etc/rancher/k3s/config.yaml

sudo bash -c 'cat > /etc/systemd/system/kubelet.service' <<EOF
[Service]
ExecStart=/usr/bin/kubelet \\
  --node-ip=${IP} \$MORE
EOF

ssh -i key "$HOST" <<EOF
sudo kubeadm init --config a.yaml --token "$TOKEN" # want kubeadm/flag-beside-config
EOF

kubectl apply -f - <<EOF
apiVersion: v1
kind: ConfigMap
metadata: {name: coredns}
data:
  Corefile: |
    .:53 {
        shiny # want corefile/unknown-plugin
    }
EOF

cat <<EOF
Usage: give it a file such as
apiVersion: kubeadm.k8s.io/v1beta4
  ...
kubeadm init --config FILE --token TOKEN
EOF
: <<'COMMENT'
apiVersion: kubeadm.k8s.io/v1beta4
kind: Other
COMMENT

{
  echo "node-ip: $(hostname -i)"
  echo "cluster-dns:"
  echo "  - none" # want k3s/bad-value
} >/etc/rancher/rke2/config.yaml
echo "KUBELET_EXTRA_ARGS=--node-ip=$IP --none-such" | sudo tee /etc/default/kubelet # want components/unknown-flag

# The later key hides the first value.
cat >hidden.yaml <<EOF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
maxPods: many
EOF
date >>hidden.yaml
echo "maxPods: 30" >>hidden.yaml
