# An image whose entry point is the operator. None is published: build your own.
image: example-operator:dev

# values.schema.json is generated from the rules in timeouts.go, and gives the
# bounds and default of each key. Write zero as 0s: a bare 0 is a number.
timeouts:
  heartbeatInterval: 10s
  # connectTimeout: 10s
  # credentialTTL: 1h
  # drainTimeout: 2m
  # idleTimeout: 0s
  # requestTimeout: 30s
  # startupTimeout: 5m
  # syncInterval: 1m

# If enabled, the operator may edit the ConfigMap kube-system/coredns, and keeps these
# zones in it. Empty the list before you disable it.
coreDNS:
  enabled: false
  zones: []
  # - {name: corp.example, servers: [10.0.0.2]}
