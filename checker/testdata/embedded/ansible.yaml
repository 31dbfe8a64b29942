- hosts: all
  vars:
    k3s_server:
      tls-san: ["{{ api }}"]
      cluster-init: "{{ first }}"
      kubelet-arg: [max-pod=10] # want components/unknown-flag
    server_config_yaml: |
      write-kubeconfig-mode: "0644"
      node-name: a
      disabel: [traefik] # want k3s/unknown-key
  tasks:
  - copy:
      dest: /etc/rancher/rke2/config.yaml
      content: |
        token: {{ token }}
        {% if debug %}
        debgu: true # want k3s/unknown-key
        {% endif %}
  - blockinfile:
      path: /etc/rancher/k3s/config.yaml
      block: |
        - a.test
        node-name: a
  - kubernetes.core.k8s:
      definition:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: coredns}
        data:
          Corefile: |
            .:53 {
                forwrd . 10.0.0.2 # want corefile/unknown-plugin
            }
  - ansible.builtin.shell: kubeadm init --pod-network-cdr 10.244.0.0/16 # want kubeadm/unknown-flag
  - command: /tmp/install.sh
    environment:
      INSTALL_K3S_EXEC: server --kubelet-arg max-pod=10 # want components/unknown-flag
