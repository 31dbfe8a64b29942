apiVersion: kubescheduler.config.k8s.io/v1beta3 # want error components/api-version "removed in 1.29"
kind: KubeSchedulerConfiguration
