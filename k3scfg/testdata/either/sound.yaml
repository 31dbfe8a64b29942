write-kubeconfig-mode: 644
debug: 'true'
selinux: yes
tls-san:
disable: a,b
node-ip: 10.0.0.2,fd01::2
server: https://a:6443
disable-etcd: true
node-label: [a=b, 'c=d,e', node.kubernetes.io/pool=a, 'f=${F}']
node-taint: [node-role.kubernetes.io/etcd:NoExecute, a=b:NoSchedule]
kubelet-arg: [max-pods=200, --v=2]
