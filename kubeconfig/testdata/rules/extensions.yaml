kind: Config
extensions:
- {name: unset}
- {name: unset}
- {name: e, extension: 1}
- {name: e} # want error kubeconfig/duplicate-name
preferences:
  extensions: [{extension: {}}, {}] # want error kubeconfig/duplicate-name
