cluster-cidr: 10.43.0.0/16 # want warning cluster/subnet-overlap "default service subnet"
