cluster-init: true             # want warning k3s/unknown-key "only k3s"
disable-apiserver-lb: true     # want warning k3s/unknown-key "only k3s"
kube-controller-arg: [v=many]  # want warning k3s/unknown-key "only k3s"
server: https://a:6443         # want error k3s/join-port
profile: cis
protect-kernel-defaults: false # want error k3s/conflicting-keys "cis"
cloud-provider-name: external
node-external-ip: 203.0.113.4  # want error k3s/conflicting-keys "cloud-provider-name"
ingress-controller: nginx      # want warning k3s/bad-value "ingress-nginx"
control-plane-probe-configuration:
- etcd-startup-initial-delay-seconds=30s # want error k3s/bad-value "whole number"
- etcd-startup-period-second=5           # want warning k3s/bad-value "did you mean etcd-startup-period-seconds?"
control-plane-resource-requests:
- kube-apiserver-cpu                     # want error k3s/bad-value
- etcd-memory=1GB                        # want warning k3s/bad-value
