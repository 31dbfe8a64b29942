apiVersion: apiserver.config.k8s.io/v1
kind: AuthorizationConfiguration
authorizers:
- {type: Node, name: Node} # want error components/field-value
- {type: Rbac, name: rbac} # want error components/field-value "RBAC"
- {type: Webhook, name: bare} # want error components/missing-field
- type: Webhook
  name: policy
  webhook:
    timeout: 1m # want error components/field-value "30s"
    subjectAccessReviewVersion: v1
    failurePolicy: Fail # want error components/field-value
    connectionInfo: {type: KubeConfigFile, kubeConfigFile: webhook.yaml} # want error components/field-value "absolute"
