cluster-reset: true    # want error k3s/conflicting-keys "remove server"
server: https://a:6443
embedded-registry: true
docker: false
