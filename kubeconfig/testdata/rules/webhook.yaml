clusters:
- name: audit
  cluster:
    server: https://audit.test/events # want warning kubeconfig/missing-field "no context is current"
