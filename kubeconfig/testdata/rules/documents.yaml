kind: Config # want warning kubeconfig/no-entries
---
---
kind: Config # want warning kubeconfig/ignored-document
