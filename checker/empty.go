package checker

import (
	"bytes"
	"cmp"
	"path"

	"github.com/clustercfg/clustercfg/internal/gate"
	"github.com/clustercfg/clustercfg/source"
)

// isFailedOutput reports whether text is what a command leaves when it fails: nothing, or
// the null of jq and yq.
func isFailedOutput(text *source.Text) bool {
	return text.Blank() != nil || string(bytes.TrimSpace(text.Content())) == "null"
}

// needingContent returns the format of an empty file, if its reader needs content. It
// returns nil where the file may be empty, or may be another program's.
func (r *run) needingContent(d *document) *format {
	f := cmp.Or(d.file.format, formatOwning(d.name))
	if f == nil && d.file.named {
		f = formatSuggestedBy(d.name)
	}
	// A file that somebody has left with only comments may be a playbook of the same name.
	if f == nil || d.open || d.file.key != "" || !d.file.named && !isFailedOutput(d.src) {
		return nil
	}
	switch f.name { //nolint:exhaustive // The others may be empty, or their readers say that they are.
	case Kubeconfig:
		if r.opts.Kubeconfigs.List && len(r.files) > 1 { // kubectl passes over an empty file of its list.
			return nil
		}
	case Corefile:
		if path.Base(d.name) != "Corefile" { // It may be for an import.
			return nil
		}
	case Kubeadm, ComponentConfig, ComponentPod, Certificate:
	default:
		return nil
	}
	return f
}

// empty returns d as a document of the format f that lacks its content.
func (d *document) empty(f *format) []*document {
	if f.name == Kubeadm { // Its reader says so, and how to start one.
		return []*document{d.as(f)}
	}
	return d.failed(f, gate.NoContent(d.src, "check that the command that wrote it succeeded"))
}

// formatSuggestedBy is looser than [formatOwning], and so is only for a file that was named.
func formatSuggestedBy(name string) *format {
	switch {
	case baseMatches("*kubeconfig*.y*ml", "*[-_]kubeconfig", "*admin.conf", "*kubelet.conf", "controller-manager.conf", "scheduler.conf", "k3s.yaml", "rke2.yaml")(name):
		return formatNamed(Kubeconfig)
	case baseMatches("*kubeadm*.y*ml", "kubeadm*.conf")(name):
		return formatNamed(Kubeadm)
	case baseMatches("kubelet*.y*ml", "kube-proxy*.y*ml")(name):
		return formatNamed(ComponentConfig)
	}
	return nil
}
