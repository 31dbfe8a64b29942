cni: none                      # want warning k3s/unknown-key "only rke2"
profile: hardened              # want warning k3s/unknown-key
disable-etcd: true             # want warning k3s/missing-key, error k3s/conflicting-keys "datastore-endpoint"
disable-apiserver: true        # want error k3s/conflicting-keys "datastore-endpoint"
datastore-endpoint: postgres://db.example.com:5432/k3s
cluster-reset-restore-path: /a # want warning k3s/missing-key
embedded-registry: true        # want error k3s/conflicting-keys "docker"
docker: true
