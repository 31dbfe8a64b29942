mirror: {} # want warning k3s/registries-key "mirrors"
mirrors:
  a.test:
    endpoints: [https://m.test] # want warning k3s/registries-key "endpoint"
  b.test:
    endpoint: https://m.test # want error yaml/wrong-type
  https://c.test: # want warning k3s/registries-value "no scheme"
  d.test:
    endpoint:
    - htps://m.test # want warning k3s/registries-value "http or https"
    - https://m.test:port # want warning k3s/registries-value
    rewrite:
      "*": x # want warning k3s/registries-value "regular expression"
  e.test:
    endpoint: [https://mirror.test]
  f.test:
    endpoint: ["https://nexus.test:5000"]
configs:
  e.test:
    tls: # want warning k3s/registries-host "mirror.test"
      insecure_skip_verify: "true" # want error yaml/wrong-type
  nexus.test: # want warning k3s/registries-host "nexus.test:5000"
    auth:
      token: abc # want warning k3s/registries-key
  g.test:
    tls: {cert_file: /ca.crt} # want warning k3s/registries-value "key_file"
  i.test:
    tls:
      ca_file: /ca.crt # want error yaml/wrong-type "no-break space"
  h.test: {}
  h.test: {} # want warning k3s/repeated-key
---
configs: {} # want warning k3s/ignored-document
