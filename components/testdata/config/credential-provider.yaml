apiVersion: kubelet.config.k8s.io/v1
kind: CredentialProviderConfig
providers:
- name: /usr/bin/ecr # want error components/field-value
  apiVersion: kubelet.config.k8s.io/v1 # want error components/field-value
  matchImages: ["*.example.com", "example.com:*"] # want error components/field-value
  defaultCacheDuration: 1d # want error components/field-value
- name: other # want error components/missing-field "defaultCacheDuration"
  apiVersion: credentialprovider.kubelet.k8s.io/v1
  matchImages: [example.org]
