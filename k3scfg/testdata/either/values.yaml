debug:                                # want error k3s/bad-value
https-listen-port: 70000              # want error k3s/bad-value
etcd-s3-timeout: 5                    # want error k3s/bad-value
cluster-cidr: 10.1.0.0/16, fd01::/56  # want error k3s/bad-value "without spaces"
service-cidr: 10.1.0.0/16,10.2.0.0/16 # want error k3s/bad-value "more than one range"
s: 10.0.0.1:6443                      # want error k3s/bad-value "https"
tls-san+: a:6443                      # want warning k3s/bad-value
tls-san+: b
write-kubeconfig-mode: 0644           # want warning k3s/bad-value "420"
kubelet-arg:
- max-pods: 5                         # want error yaml/wrong-type
node-label:
- a=b c                               # want error components/flag-value
- node-role.kubernetes.io/gpu=true    # want error components/restricted-node-label
node-taint: [a=b]                     # want error components/flag-value
