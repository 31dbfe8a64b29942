server: https://a:6443 # want warning k3s/join-port
profile: cis-1.23      # want warning k3s/bad-value
cni: [canal, cilium]   # want error k3s/bad-value
