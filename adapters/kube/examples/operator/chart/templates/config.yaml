apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
data:
  {{- range $key, $value := .Values.timeouts }}
  {{ $key }}: {{ $value | default "" | quote }}
  {{- end }}
---
apiVersion: operator.example.com/v1
kind: Agent
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
{{- if .Values.coreDNS.enabled }}
spec:
  zones: {{ toJson .Values.coreDNS.zones }}
{{- end }}
