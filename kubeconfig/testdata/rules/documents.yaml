kind: Config
---
---
kind: Config # want warning kubeconfig/ignored-document
