{{- if .Values.coreDNS.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ printf "operator.example.com:%s:%s" .Release.Namespace .Release.Name | quote }}
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [coredns]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: &name {{ printf "operator.example.com:%s:%s" .Release.Namespace .Release.Name | quote }}
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: *name
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name | quote }}
    namespace: {{ .Release.Namespace | quote }}
---
# The operator must still be running when its Agent is deleted, to take the zones out.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ printf "%s-uninstall" .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      restartPolicy: Never
      containers:
        - name: uninstall
          image: {{ .Values.image | quote }}
          args:
            - --in-cluster
            - --namespace={{ .Release.Namespace }}
            - --name={{ .Release.Name }}
            - --uninstall
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
{{- end }}
