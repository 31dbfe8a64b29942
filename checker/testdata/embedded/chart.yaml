apiVersion: helm.cattle.io/v1
kind: HelmChartConfig
metadata: {name: rke2-coredns}
spec:
  valuesContent: |-
    servers:
    - zones:
      - {zone: ., use_tcp: true}
      port: 53
      plugins:
      - name: health
      - name: ready
      - name: kubernetes
        parameters: in-addr.arpa ip6.arpa
        configBlock: |-
          pods insecure
          ttl soon # want corefile/invalid-argument
      - name: cache
        parameters: 30
      - name: cache # want corefile/duplicate-plugin
---
coredns:
  image: {repository: registry.test/own-dns}
  livenessProbe: {enabled: false}
  servers:
  - zones: # want corefile/probe-not-served
    - {scheme: "dns://", zone: "${DOMAIN}"}
    port: 53
    plugins:
    - name: errors
    - name: own_plugin
