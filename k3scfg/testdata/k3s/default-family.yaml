cluster-cidr: 10.42.0.0/16,fd00:42::/56 # want warning k3s/ip-family "service-cidr defaults"
