version: v1alpha1
machine:
  kubelet:
    image: ghcr.io/siderolabs/kubelet:v1.34.3
    clusterDNS: [10.0.0.10] # want cluster/dns-address
    extraArgs:
      node-labels: a=b
      rotate-server-certificates: true
      max-pod: 10 # want components/unknown-flag
    extraConfig:
      maxPod: 10 # want components/unknown-field
cluster:
  network:
    podSubnets: [10.244.0.0/16]
    serviceSubnets: [10.96.0.0/12]
  apiServer:
    extraArgs:
      service-account-issuer: [https://a.test, https://b.test]
      feature-gates: NoSuchGate=true # want components/unknown-gate
      cloud-provider:
        $patch: delete
  inlineManifests:
  - name: dns
    contents: |
      apiVersion: v1
      kind: ConfigMap
      data:
        Corefile: |
          . {
              forwrd . 10.0.0.2 # want corefile/unknown-plugin
          }
---
- op: add
  path: /cluster/scheduler/extraArgs
  value:
    bind-adress: 0.0.0.0 # want components/unknown-flag
- op: remove
  path: /cluster/proxy/extraArgs
- op: replace
  path: /cluster/network
  value:
    podSubnets: [10.244.0.0/33] # want components/flag-value
