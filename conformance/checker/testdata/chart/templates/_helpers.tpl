{{/* The fault: this ends in a line break, which puts what follows on the next line. */}}
{{- define "clusterDNS" }}
{{- .Values.clusterDNS }}
    {{ end }}
