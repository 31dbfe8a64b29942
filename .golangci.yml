version: "2"

run:
  timeout: 30m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/clustercfg/clustercfg]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - nilerr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G304 # Opening the file that the user names is the job.
        - G703 # The same, found by taint analysis.
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error] # A table test should go on to its next row.

    # Imports point one way:
    # errtypes <- internal <- yamledit, components, pathutil <- concern packages <- crosscheck <- checker <- CLI, examples, adapters.
    depguard:
      rules:
        root:
          files: ["$all", "!**/adapters/**", "!**/conformance/**"]
          deny:
            - {pkg: k8s.io/, desc: Kubernetes belongs in adapters/kube or conformance}
            - {pkg: sigs.k8s.io/controller-runtime, desc: Kubernetes belongs in adapters/kube or conformance}
            - {pkg: github.com/aws/, desc: the AWS SDK belongs in adapters/ec2 or conformance}
            - {pkg: github.com/clustercfg/clustercfg/adapters, desc: adapters import the root and not the reverse}
        library:
          files:
            - $all
            - "!$test"
            - "!**/cmd/clustercfg/**"
            - "!**/internal/textdiff/*.go"
            - "!**/examples/**"
            - "!**/hack/**"
            - "!**/conformance/**"
          deny:
            - {pkg: github.com/spf13/, desc: only the CLI parses flags}
            - {pkg: github.com/aymanbagabas/go-udiff, desc: use source.Change.Diff}
            - {pkg: log$, desc: the library does not log}
        errtypes:
          files: ["**/errtypes/*.go", "!$test"]
          allow: [$gostd, github.com/clustercfg/clustercfg/internal/printable]
        foundation:
          files: ["**/internal/**", "**/{cluster,components,pathutil,pki,source,yamledit}/**", "!$test", "!**/cmd/**", "!**/{checker,corefile,kubeadmcfg,sgrules}/**", "!**/adapters/**", "!**/conformance/**"]
          list-mode: lax
          allow: &foundation
            - github.com/clustercfg/clustercfg/errtypes
            - github.com/clustercfg/clustercfg/internal/
            - github.com/clustercfg/clustercfg/components
            - github.com/clustercfg/clustercfg/pathutil
            - github.com/clustercfg/clustercfg/source
            - github.com/clustercfg/clustercfg/cluster
            - github.com/clustercfg/clustercfg/yamledit
            - github.com/clustercfg/clustercfg/pki
          deny: &upward
            - {pkg: github.com/clustercfg/clustercfg/, desc: "this layer may import only errtypes, internal, source, cluster, pki, yamledit, components and pathutil"}
        concerns:
          files:
            - "**/{awsnames,containerdcfg,duration,k3scfg,kubeconfig,objref}/*.go"
            - "!$test"
            - "!**/examples/**"
            - "!**/adapters/**"
            - "!**/conformance/**"
          list-mode: lax
          allow: *foundation
          deny: *upward
        schemaedit:
          files: ["**/schemaedit/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/clustercfg/clustercfg/errtypes
            - github.com/clustercfg/clustercfg/internal/
            - github.com/clustercfg/clustercfg/source
            - github.com/clustercfg/clustercfg/yamledit
            - github.com/clustercfg/clustercfg/duration
            - github.com/clustercfg/clustercfg/objref
          deny: *upward
        # These have packages of their own below them.
        kubeadmcfg:
          files: ["**/kubeadmcfg/**", "!$test", "!**/conformance/**"]
          list-mode: lax
          allow:
            - github.com/clustercfg/clustercfg/errtypes
            - github.com/clustercfg/clustercfg/internal/
            - github.com/clustercfg/clustercfg/pathutil
            - github.com/clustercfg/clustercfg/source
            - github.com/clustercfg/clustercfg/cluster
            - github.com/clustercfg/clustercfg/components
            - github.com/clustercfg/clustercfg/pki
            - github.com/clustercfg/clustercfg/yamledit
            - github.com/clustercfg/clustercfg/kubeadmcfg
            - github.com/clustercfg/clustercfg/containerdcfg # kind's config holds patches of that one.
          deny: *upward
        corefile:
          files: ["**/corefile/**", "!$test", "!**/conformance/**"]
          list-mode: lax
          allow:
            - github.com/clustercfg/clustercfg/errtypes
            - github.com/clustercfg/clustercfg/internal/
            - github.com/clustercfg/clustercfg/pathutil
            - github.com/clustercfg/clustercfg/source
            - github.com/clustercfg/clustercfg/cluster
            - github.com/clustercfg/clustercfg/yamledit
            - github.com/clustercfg/clustercfg/corefile
          deny: *upward
        sgrules:
          files: ["**/sgrules/**", "!$test", "!**/conformance/**"]
          list-mode: lax
          allow:
            - github.com/clustercfg/clustercfg/errtypes
            - github.com/clustercfg/clustercfg/internal/
            - github.com/clustercfg/clustercfg/pathutil
            - github.com/clustercfg/clustercfg/source
            - github.com/clustercfg/clustercfg/cluster
            - github.com/clustercfg/clustercfg/sgrules
          deny: *upward

  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests hold made-up credentials, run tools and seed their random numbers.
      - path: (_test\.go|conformance/.*)$
        linters: [gosec]
