apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestRecieved] # want error components/field-value "RequestReceived"
rules:
- level: metadata # want error components/field-value "Metadata"
  resource: [] # want warning components/unknown-field
- level: None
  namespaces: [default]
  nonResourceURLs: [/healthz] # want error components/conflicting-fields "namespaces"
- level: None
  nonResourceURLs:
  - healthz # want error components/field-value
  - /api/*/pods # want error components/field-value
  - /version*
- level: ${LEVEL}
  resources:
  - group: apps/v1 # want error components/field-value "without its version"
  - group: "*" # want error components/field-value "1.36"
  - resourceNames: [leader] # want error components/missing-field
- verbs: [get] # want error components/missing-field "level"
