apiVersion: v1
kind: EncryptionConfig
resources:
- resources:
  - Secrets # want error components/field-value
  - "*.apps"
  providers:
  - aescbc:
      keys:
      - {name: a, secret: MY_AES_KEY} # want error components/field-value "not base64"
      - {name: b, secret: c2hvcnQ=} # want error components/field-value "gives 5"
      - {name: c, secret: "${KEY}"}
      - {name: d, secret: ZXhhbXBsZS1vbmx5LTEyMw==}
    identity: {} # want error components/conflicting-fields
  - identity: # want error components/missing-field "identity: {}"
- resources: [deployments.apps] # want error components/conflicting-fields "wildcard"
  providers:
  - kms:
      apiVersion: v2
      name: vault
      endpoint: /run/kms.sock # want error components/field-value "unix:///"
      cachesize: 10 # want error components/field-value
      cacheSize: 10 # want error components/unknown-field
