domain: cluster.local
clusterDNS: 127.0.0.10
