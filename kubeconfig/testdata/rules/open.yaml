current-context: added-later
clusters:
- {name: spare, cluster: {}}
- {name: wrong, cluster: {server: a.test}} # want error kubeconfig/invalid-address
contexts:
- {name: lab, context: {cluster: lab, user: me}}
