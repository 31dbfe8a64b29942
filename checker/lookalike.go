package checker

import (
	"regexp"
	"slices"
	"sync"
)

// A lookalike is a file that holds cluster config in a form that no reader takes.
type lookalike struct {
	// names are patterns for the file's name, and line matches where the config starts.
	names []string
	line  *regexp.Regexp
	// format is the one that it stands for, if any.
	format    Format
	what, why string
}

var lookalikeMarks = []string{"kops.k8s.io/", "kube-api:", "kube_kubeadm_", "AWS::EC2::SecurityGroup"}

var lookalikes = sync.OnceValue(func() []lookalike {
	yaml := []string{"*.yaml", "*.yml"}
	return []lookalike{
		{
			[]string{"*.tf", "*.tofu"}, regexp.MustCompile(`(?m)^[ \t]*resource +"aws_(default_|vpc_)?security_group\w*"`), SecurityGroups,
			"security groups in HCL", `HCL is not evaluated; check the output of "terraform plan -out=plan && terraform show -json plan"`,
		},
		{
			yaml, regexp.MustCompile(`(?m)^ +Type: *["']?AWS::EC2::SecurityGroup`), SecurityGroups,
			"security groups in CloudFormation", `its templates are not evaluated; check the output of "aws ec2 describe-security-groups"`,
		},
		{
			yaml, regexp.MustCompile(`(?m)^apiVersion: *["']?kops\.k8s\.io/.*\s+kind: *["']?Cluster\b`), "",
			"a cluster of kOps", "its format is not known; check /etc/kubernetes/manifests of a control-plane node",
		},
		{
			yaml, regexp.MustCompile(`(?m)^services:\s*\n(?:[ #].*\n|\s*\n)*? {1,4}kube-api:`), "",
			"a cluster of RKE1", "its format is not known; check the kubeconfig that rke writes",
		},
		{
			yaml, regexp.MustCompile(`(?m)^kube_kubeadm_\w+_extra_args:\s*\n +\w`), Kubeadm,
			"arguments for Kubespray", "its roles turn them into a config; check /etc/kubernetes/kubeadm-config.yaml of a node",
		},
	}
})

// findLookalike returns the file d as not read, if it is a lookalike. One that stands for a
// format draws nothing if the run also has that format's file, such as Terraform's plan.
func (r *run) findLookalike(d *document) []*document {
	for _, l := range lookalikes() {
		if !baseMatches(l.names...)(d.name) || !containsAny(d.src.Content(), lookalikeMarks...) && !containsAny(d.src.Content(), "security_group") {
			continue
		}
		if at := l.line.FindIndex(d.src.Content()); at != nil {
			return d.part(d.src.Slice(at[0], at[1])).notRead(formatNamed(l.format), l.what, l.why)
		}
	}
	return nil
}

// addLookalikes lists the lookalikes among the run's files.
func (r *run) addLookalikes() {
	read := map[*format]bool{}
	for _, d := range r.documents {
		read[d.format] = read[d.format] || d.isRead() && d.template == nil
	}
	for _, f := range r.files {
		if f.err == nil && f.format == nil {
			r.documents = append(r.documents, slices.DeleteFunc(r.findLookalike(wholeFile(f)), func(d *document) bool { return read[d.format] })...)
		}
	}
}
