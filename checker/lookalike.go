package checker

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A lookalike is cluster config in a form that no reader takes.
type lookalike struct {
	// endings are those of the file's name, and start matches where the config starts.
	endings []string
	start   string
	// format is the one that it stands for, if any.
	format    Format
	what, why string
}

var (
	lookalikeMarks = []string{"kops.k8s.io/", "kube-api:", "kube_kubeadm_", "AWS::EC2::SecurityGroup", "extraArgs ", "podSubnets", "get.k3s.io", "get.rke2.io"}
	// codeEndings are those of the languages in which people generate config.
	codeEndings = []string{".py", ".ts", ".nix", ".cue", ".jsonnet", ".libsonnet"}
)

const checkItsOutput = "code is not run; check the files that it writes"

var lookalikes = func() []lookalike {
	hcl, yaml := []string{".tf", ".tofu"}, []string{".yaml", ".yml"}
	return []lookalike{
		{
			hcl, `resource +"aws_(default_|vpc_)?security_group\w*"( +"[\w-]+")?`, SecurityGroups,
			"security groups in HCL", `HCL is not evaluated; check the output of "terraform plan -out=plan && terraform show -json plan"`,
		},
		{
			yaml, `Type: *["']?AWS::EC2::SecurityGroup`, SecurityGroups,
			"security groups in CloudFormation", `its templates are not evaluated; check the output of "aws ec2 describe-security-groups"`,
		},
		{hcl, `"?(tls-san|cluster-init|flannel-backend|write-kubeconfig-mode|cluster-cidr|kube[a-z-]*-arg)"? *=`, K3s, "an object in HCL", checkItsOutput},
		{hcl, `"?apiVersion"? *= *"(kubeadm|kubelet\.config)\.k8s\.io/`, "", "an object in HCL", checkItsOutput},
		{hcl, `"?current-context"? *=`, Kubeconfig, "an object in HCL", checkItsOutput},
		{hcl, `(apiServer|controllerManager|kubelet) *= *\{[^{}]*extra(Args|Config) *=|podSubnets *=`, Talos, "an object in HCL", checkItsOutput},
		{codeEndings, `[^#/\s].*((kubeadm|kubelet\.config)\.k8s\.io/v1|https://get\.(k3s|rke2)\.io)`, "", "config in code", checkItsOutput},
		{
			yaml, `apiVersion: *["']?kops\.k8s\.io/.*\s+kind: *["']?Cluster\b`, "",
			"a cluster of kOps", "its format is not known; check /etc/kubernetes/manifests of a control-plane node",
		},
		{yaml, `services:\s*\n(?:[ #].*\n|\s*\n)*? {1,4}kube-api:`, "", "a cluster of RKE1", "its format is not known; check the kubeconfig that rke writes"},
		{
			yaml, `kube_kubeadm_\w+_extra_args:\s*\n +\w`, "",
			"arguments for Kubespray", "its roles turn them into a config; check /etc/kubernetes/kubeadm-config.yaml of a node",
		},
	}
}()

var lookalikePatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, l := range lookalikes {
		patterns = append(patterns, regexp.MustCompile(`(?m)^[ \t]*(`+l.start+`)`))
	}
	return patterns
})

// addLookalikes lists the lookalikes in the run's files as not read. Security groups draw
// nothing if the run also has them in a form that can be read, such as Terraform's plan.
func (r *run) addLookalikes() {
	groups := where(r.documents, func(d *document) bool { return d.isRead() && d.format.name == SecurityGroups })
	for _, f := range r.files {
		text := f.src.Content()
		if f.err != nil || f.format != nil || hasYAMLName(f.name) && !containsAny(text, lookalikeMarks...) {
			continue
		}
		for i, l := range lookalikes {
			if !slices.Contains(l.endings, path.Ext(f.name)) {
				continue
			}
			for _, at := range lookalikePatterns()[i].FindAllSubmatchIndex(text, -1) {
				if l.format != SecurityGroups || !slices.ContainsFunc(groups, func(d *document) bool { return d.showsGroup(text[at[2]:at[3]]) }) {
					r.documents = append(r.documents, wholeFile(f).part(f.src.Slice(at[2], at[3])).notRead(formatNamed(l.format), l.what, l.why)...)
					break
				}
			}
		}
	}
}

// showsGroup reports whether the security groups d have the one whose declaration starts so.
func (d *document) showsGroup(declaration []byte) bool {
	words := strings.Fields(string(declaration))
	if words[0] != "resource" {
		return containsAny(d.src.Content(), "aws:cloudformation:") // the tags of a stack's resources
	}
	return !slices.ContainsFunc(words[1:], func(quoted string) bool { return !containsAny(d.src.Content(), quoted) })
}
