cloud-provider-config: /etc/cloud.conf # want error k3s/missing-key "cloud-provider-name"
profile: hardened                      # want error k3s/bad-value
