prime: true
write-kubeconfig-name: lab
helm-controller-arg: [threads=4]
profile: cis
protect-kernel-defaults: true
cni: multus,canal
disable-etcd: true # SQLite
ingress-controller: [traefik, ingress-nginx]
kube-apiserver-arg: [enable-admission-plugins=AlwaysPullImages]
kubelet-arg: [alsologtostderr=true, log_file_max_size=200]
control-plane-probe-configuration: etcd-startup-initial-delay-seconds=30,kube-proxy-liveness-period-seconds=5
control-plane-resource-limits: [kube-apiserver-cpu=500m, etcd-memory=1Gi]
