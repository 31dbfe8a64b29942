apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-main
data:
  Corefile: |
    .:5353 {
        forward . 127.0.0.53
    }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-cache
data:
  Corefile: |
    {{ .Values.domain }}:5354 {
        cache 30
        forward . {{ include "clusterDNS" . }} {
            force_tcp
        }
    }
