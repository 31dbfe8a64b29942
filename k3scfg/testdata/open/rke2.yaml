cloud-provider-config: /etc/cloud.conf
cni: [multus]
cluster-cidr: 10.43.0.0/25,fd00:42::/56
node-ip: 192.168.7.10
debug: maybe # want error k3s/bad-value
