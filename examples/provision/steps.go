package main

import "fmt"

// steps lists what to run on the nodes, in order. Only constants and endpoints
// that PlanEndpoints has validated go into the commands.
func (j *job) steps() error {
	var text []byte
	n := 0
	step := func(title string, commands ...string) {
		n++
		text = fmt.Appendf(text, "%d. %s\n", n, title)
		for _, command := range commands {
			text = fmt.Appendf(text, "     %s\n", command)
		}
	}

	if j.runtime == "docker" {
		step("On every node, restart cri-dockerd, so that it is connected to the Docker that runs now.",
			"systemctl restart cri-docker.service")
	}
	step("On every node, load the host firewall.", "nft -f firewall.nft")
	step("On the first node, create the cluster at its private address.",
		"kubeadm init --config kubeadm.yaml --upload-certs",
		"export KUBECONFIG=/etc/kubernetes/admin.conf")

	var repoint []string
	for _, r := range j.plan.Repoint {
		if r.ConfigMap == "" {
			continue // the outside kubeconfig, which is written already
		}
		edit := "kubeconfig set-server"
		if r.Key == "ClusterConfiguration" {
			edit = "kubeadm set-endpoint"
		}
		repoint = append(repoint, fmt.Sprintf("kubectl -n %s get configmap %s -o yaml | clustercfg %s '%s' -f - --key %s | kubectl replace -f -",
			r.Namespace, r.ConfigMap, edit, r.To, r.Key))
	}
	if repoint != nil {
		step("Once the load balancer finds the node healthy, repoint the cluster to it.",
			append(repoint, "kubectl -n kube-system rollout restart daemonset kube-proxy")...)
	}

	step("Download admin.conf, and run this program again with -admin-conf admin.conf -kubeadm kubeadm.yaml, so that the join files trust the new CA.")
	step("Within two hours of init, join the other control-plane nodes.", "kubeadm join --config join-control-plane.yaml")
	step("Within a day, join the workers.", "kubeadm join --config join-worker.yaml")
	step("Install Calico, and NodeLocal DNSCache with the Corefile.")
	j.files["steps.txt"] = text
	return nil
}
