- id: clustercfg
  name: clustercfg check
  description: Check kubeadm configs, Corefiles, kubeconfigs and other cluster config
  entry: clustercfg check .
  language: golang
  # Changing or deleting one file can break another, so every commit checks the whole repository.
  pass_filenames: false
  always_run: true
