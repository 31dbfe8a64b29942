apiVersion: kamaji.clastix.io/v1alpha1
kind: TenantControlPlane
spec:
  kubernetes: {version: v1.34.3}
  controlPlane:
    deployment:
      extraArgs:
        apiServer: [--cloud-provider=external] # want components/removed-flag
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KThreesControlPlane
spec:
  version: v1.32.3+k3s1
  kthreesConfigSpec:
    serverConfig:
      kubeAPIServerArg:
      - cloud-provider=external # want components/deprecated-flag
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: RKE2ConfigTemplate
spec:
  template:
    spec:
      agentConfig:
        version: v1.34.3+rke2r1
        kubelet:
          extraArgs:
          - log-file=/var/log/kubelet.log
          - --max-pod=10 # want components/unknown-flag
