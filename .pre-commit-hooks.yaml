- id: clustercfg
  name: clustercfg check
  description: Check kubeadm configs, Corefiles, kubeconfigs and other cluster config
  entry: clustercfg check .
  language: golang
  # A change to one file can break another, so the whole repository is checked.
  pass_filenames: false
  types: [text]
