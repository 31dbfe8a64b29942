cluster-cidr: 10.42.0.0/16,fd00:42::/56  # want error k3s/ip-family "IPv6 then IPv4"
service-cidr: fd00:43::/112,10.43.0.0/16
node-ip: 192.168.7.10                    # want error k3s/ip-family "IPv6"
