current-context: lab
clusters:
- name: ${CLUSTER}
  cluster:
    server: https://${HOST}:6443
    certificate-authority-data: ${CA}
    insecure-skip-tls-verify: "{{ insecure }}"
contexts:
- name: lab
  context: {cluster: lab, user: "${USER}", namespace: A_b} # want error kubeconfig/invalid-value
users:
- {name: me, user: {client-certificate-data: "${CERT}", client-key-data: "${KEY}"}}
