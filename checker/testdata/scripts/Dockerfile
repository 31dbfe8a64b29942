FROM debian
LABEL note="don't kubelet --none-such"
COPY --chmod=644 <<EOF /etc/rancher/k3s/config.yaml
cluster-cidr: none # want k3s/bad-value
EOF
RUN <<EOF
kubelet --none-such # want components/unknown-flag
EOF
RUN cat <<EOF >/etc/rancher/rke2/config.yaml
cni: none-such # want k3s/bad-value
EOF
RUN if true; then \
  # a comment
  kubelet --v=x; fi # want components/flag-value
