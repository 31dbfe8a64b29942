cluster-dns: # want error k3s/bad-value
