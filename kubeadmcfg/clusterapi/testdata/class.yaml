apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: lab}
spec:
  topology: {version: v1.34.3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: lab}
spec:
  patches:
  - name: always
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/files, value: []}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-
        value: {name: oidc-client-id, value: lab}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-
        value: {name: cloud-provider, value: external} # want error components/removed-flag
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/v # want error clusterapi/patch-path "is a list"
        value: "2"
      - op: remove
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiserver # want error clusterapi/patch-path "did you mean apiServer"
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler
        valueFrom:
          template: |
            extraArgs:
            - name: v
              value: {{ .verbosity }}
            - name: verbosity # want error components/unknown-flag
              value: "{{ .verbosity }}"
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/scheduler
        valueFrom:
          template: |
            {{- if .old }}
            anything: goes
            {{- end }}
    - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate}
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/max-pod
        value: "150" # want error components/unknown-flag
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DockerMachineTemplate}
      jsonPatches:
      - {op: add, path: /spec/anything, value: goes}
  - name: old releases
    enabledIf: '{{ semverCompare "<1.33" .builtin.controlPlane.version }}'
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate}
      jsonPatches:
      - {op: add, path: "${PATH}", value: anything}
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-
        value: {name: cloud-provider, value: external} # want warning components/removed-flag
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: lab}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs:
            - {name: oidc-issuer-url, value: "https://id.example.com"}
