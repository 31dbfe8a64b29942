define CONFIG
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDomain: $(DOMAIN)
maxPods: many # want yaml/wrong-type
endef

help:
	@echo kubelet --none-such

up:
	@-kubelet --max-pods=$(call count,a) --node-ip=$$IP \
	  --v=x # want components/flag-value

.ONESHELL:
config:
	cat >$(ROOT)/etc/rancher/k3s/config.yaml <<EOF
	tls-san:
	- $(NAME)
	cluster-cidr: none # want k3s/bad-value
	EOF
