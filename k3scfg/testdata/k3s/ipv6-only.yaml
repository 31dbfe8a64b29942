# Without node-ip, the default of service-cidr follows the address that the node finds.
cluster-cidr: fd00:42::/56
