current-context: absent # want error kubeconfig/missing-entry
clusters:
- {name: lab, cluster: {server: "https://lab.test"}}
- {name: spare, cluster: {server: "https://spare.test"}} # want warning kubeconfig/unused-entry
users:
- {name: me, user: {}} # want warning kubeconfig/unused-entry
- {name: "*.hooks.svc", user: {token: s3cret}}
contexts:
- {name: anonymous, context: {cluster: lab}}
- {name: a, context: {cluster: lb, user: admin}} # want error kubeconfig/missing-entry "no cluster", error kubeconfig/missing-entry "no user"
- {name: b, context: {cluster: lab, namespace: A_b}} # want error kubeconfig/invalid-value
- name: joined
  context:
    cluster: lab
    user: admin token:s3cret # want error kubeconfig/missing-entry
