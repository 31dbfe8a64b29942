apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
healthzBindAddress: "" # want error components/unknown-field
leaderElection: {leaseDuration: 5s} # want error components/conflicting-fields "10s by default"
profiles:
- schedulerName: packing
  plugins:
    score:
      enabled:
      - name: NodeResourcesMostAllocated # want error components/field-value "removed"
      - name: ImageLocalty # want warning components/field-value "ImageLocality"
      - name: Coscheduling
  pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy: {type: BinPacking} # want error components/field-value
      resources: [] # want error components/unknown-field "scoringStrategy"
  - name: Coscheduling
    args: {anything: 1}
- schedulerName: packing # want error components/conflicting-fields
