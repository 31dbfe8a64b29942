apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lab}
spec:
  version: v1.34.3
  replicas: "3" # want error yaml/wrong-type
  machineTemplate:
    spec:
      infrastructureRef: {kind: DockerMachineTemplate, name: lab} # want error clusterapi/missing-field "apiGroup"
  rollout: {after: tomorrow} # want error clusterapi/invalid-value
  kubeadmConfigSpec:
    format: cloud-init # want error clusterapi/invalid-value "cloud-config, ignition"
    preKubeadmCommands: [] # want error clusterapi/empty-value
    ntp: {servers: null} # want error clusterapi/empty-value
    clusterConfiguration:
      networking: {podSubnet: 10.0.0.0/16} # want error clusterapi/unknown-field "clusterNetwork"
      certificateValidityPeriodDays: 2000 # want error clusterapi/invalid-value "at most 1095"
      apiServer:
        certSans: [a.example] # want error clusterapi/unknown-field "did you mean certSANs"
        extraArgs:
        - name: cors-allowed-origins # want error clusterapi/missing-field "value"
        - {name: v, value: "2"}
        - {name: v, value: "4"} # want error clusterapi/repeated-item
      scheduler:
        extraArgs: {v: "2"} # want error yaml/wrong-type
    initConfiguration:
      timeouts:
        discovery: 8m # want error clusterapi/unknown-field "discoverySeconds"
      nodeRegistration:
        imagePullPolicy: Sometimes # want error clusterapi/invalid-value
