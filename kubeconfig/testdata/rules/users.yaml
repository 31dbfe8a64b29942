users:
- name: twice
  user:
    token: s3cret
    token: s3cret # want error yaml/duplicate-key
- name: twice # want error kubeconfig/duplicate-name
  user: {token: s3cret}
- name: token-as-path
  user:
    tokenFile: eyJhbGciOiJub25lIn0.e30.s3cret # want error kubeconfig/invalid-path
- name: indentation
  user:
    command: login # want warning kubeconfig/unknown-field "indent it under exec"
  as: root # want warning kubeconfig/unknown-field "indent it under user"
  x-owner: me
- name: viewed
  user:
    token: REDACTED # want error kubeconfig/redacted-value
- name: no-key
  user: # want error kubeconfig/missing-field "client-key-data"
    client-certificate: c
- name: groups-alone
  user: # want error kubeconfig/missing-field "user.as"
    as-groups: [g]
- name: beta
  user:
    exec: {command: c, apiVersion: client.authentication.k8s.io/v1beta1}
- name: stable
  user:
    exec: {command: c, apiVersion: client.authentication.k8s.io/v1} # want error kubeconfig/missing-field "interactiveMode"
- name: alpha
  user:
    exec: {command: c, apiVersion: client.authentication.k8s.io/v1alpha1} # want error kubeconfig/unsupported-version
- name: mode
  user:
    exec: {command: c, apiVersion: v1, interactiveMode: never} # want error kubeconfig/unsupported-version, error kubeconfig/invalid-value
- name: nameless
  user:
    exec: # want error kubeconfig/missing-field "exec.command"
      apiVersion: client.authentication.k8s.io/v1beta1
      env: [{value: s3cret}] # want error kubeconfig/missing-field "env[0].name"
