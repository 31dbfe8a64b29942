kube-apiserver-arg:
- enable-admission-plugins=AlwaysPullImages # want components/replaces-default "NodeRestriction"
- service-account-key-file+=/etc/old.pub
kube-controller-arg:
- bind-address=nowhere # want error components/flag-value
kubelet-arg:
- -v=2                 # want error components/flag-name
- alsologtostderr=true # want error components/removed-flag
- cluster_dns=10.96.0.10 # want warning cluster/dns-address "10.43.0.10"
