name: clustercfg check
description: Check kubeadm configs, Corefiles, kubeconfigs and other cluster config, and show the findings on their lines.
inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  kubernetes:
    description: The Kubernetes release to check for, in place of the one that the files name.
    default: ""
  strict:
    description: Fail for a warning, and for a config that could not be read, too.
    default: "false"
  sarif:
    description: Write the findings to this file as SARIF, in place of annotations.
    default: ""
runs:
  using: composite
  steps:
    - name: Build clustercfg with the runner's Go
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/clustercfg" ./cmd/clustercfg
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        KUBERNETES: ${{ inputs.kubernetes }}
        STRICT: ${{ inputs.strict }}
        SARIF: ${{ inputs.sarif }}
      run: |
        args=("--strict=$STRICT" "--kubernetes=$KUBERNETES" --)
        while IFS= read -r path; do
          if [ -n "$path" ]; then args+=("$path"); fi
        done <<<"$PATHS"
        if [ -n "$SARIF" ]; then
          "$RUNNER_TEMP/clustercfg" check --format sarif "${args[@]}" >"$SARIF"
        else
          "$RUNNER_TEMP/clustercfg" check --format github "${args[@]}"
        fi
