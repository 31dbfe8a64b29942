tls-sans: [a]                 # want warning k3s/unknown-key "did you mean tls-san?"
cluster_cidr: x               # want k3s/unknown-key "did you mean cluster-cidr?"
flannel-backend-kind: host-gw # want k3s/unknown-key "did you mean flannel-backend?"
server-url: https://a:6443    # want k3s/unknown-key "did you mean server?"
etcd-snapshot-schedule: daily # want k3s/unknown-key "did you mean etcd-snapshot-schedule-cron?"
disable-traefik: true         # want k3s/unknown-key "list traefik under disable"
no-deploy: traefik            # want k3s/unknown-key "use disable"
colour: red                   # want k3s/unknown-key "remove it"
node-label: [a=b]
node-label: [c=d]             # want warning k3s/repeated-key "line 9"
---
token: a                      # want warning k3s/ignored-document
---
