cluster-cidr: 10.1.0.0/25 # want error cluster/node-mask, error cluster/subnet-overlap "node address"
node-ip: 10.1.0.2
service-cidr: 10.9.0.0/16
cluster-dns: 10.43.0.10   # want warning cluster/dns-address "10.9.0.10"
