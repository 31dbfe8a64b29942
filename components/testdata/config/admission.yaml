apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- name: podSecurity # want warning components/suspicious-field-value "PodSecurity"
- name: PodSecurity
  configuration:
    apiVersion: pod-security.admission.config.k8s.io/v1
    kind: PodSecurityConfiguration
    defaults:
      enforce: strict # want error components/field-value
      enforce-version: "1.30" # want error components/field-value "v1.34"
      warnVersion: latest # want error components/unknown-field "warn-version"
    exemptions:
      namespaces:
      - kube-system
      - kube-system # want error components/conflicting-fields
      - kube-* # want error components/field-value
- name: PodSecurity # want warning components/suspicious-field-value "ignored"
  configuration: {kind: Unread}
