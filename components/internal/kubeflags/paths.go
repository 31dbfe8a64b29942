package kubeflags

import (
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// A Path is a file or folder that an argument names.
type Path struct {
	Arg  int // the index of the argument
	Path string
	// Dir is true for a folder.
	Dir bool
	// Written is true if the program creates it, and false if it reads it.
	Written bool
	// Fatal is true if the program is certain to exit when it is missing, or to lose data that it needs.
	Fatal bool
}

type pathRow struct {
	flags string
	Path
}

var etcdPathFlags = []pathRow{
	{"cert-file key-file trusted-ca-file peer-cert-file peer-key-file peer-trusted-ca-file", Path{Fatal: true}},
	{"data-dir wal-dir", Path{Dir: true, Written: true, Fatal: true}},
}

// pathFlags lists the flags that name paths. A flag means the same in every program
// that has it.
var pathFlags = []pathRow{
	{
		"admission-control-config-file audit-policy-file authentication-config authentication-token-webhook-config-file " +
			"authorization-config authorization-policy-file authorization-webhook-config-file egress-selector-config-file " +
			"encryption-provider-config token-auth-file tracing-config-file client-ca-file requestheader-client-ca-file " +
			"etcd-cafile etcd-certfile etcd-keyfile kubelet-certificate-authority kubelet-client-certificate kubelet-client-key " +
			"proxy-client-cert-file proxy-client-key-file service-account-key-file service-account-signing-key-file " +
			"tls-cert-file tls-private-key-file tls-sni-cert-key config kubeconfig authentication-kubeconfig authorization-kubeconfig " +
			"root-ca-file service-account-private-key-file cluster-signing-cert-file cluster-signing-key-file " +
			"cluster-signing-kube-apiserver-client-cert-file cluster-signing-kube-apiserver-client-key-file " +
			"cluster-signing-kubelet-client-cert-file cluster-signing-kubelet-client-key-file " +
			"cluster-signing-kubelet-serving-cert-file cluster-signing-kubelet-serving-key-file " +
			"cluster-signing-legacy-unknown-cert-file cluster-signing-legacy-unknown-key-file",
		Path{Fatal: true},
	},
	{ // These are read only together with another flag or a gate.
		"audit-webhook-config-file oidc-ca-file peer-ca-file cloud-config leader-migration-config allow-metric-labels-manifest " +
			"pv-recycler-pod-template-filepath-hostpath pv-recycler-pod-template-filepath-nfs bootstrap-kubeconfig " +
			"image-credential-provider-config",
		Path{},
	},
	{"config-dir image-credential-provider-bin-dir", Path{Dir: true}},
	{"audit-log-path", Path{Written: true}},
	{"cert-dir flex-volume-plugin-dir root-dir volume-plugin-dir", Path{Dir: true, Written: true}},
}

// Paths returns the files and folders that the arguments name. It leaves out a flag
// that the release lacks, a value that a later one overrides, and a placeholder.
func (p Program) Paths(args []Arg) []Path {
	last, rows := lastUses(args), pathFlags
	if p.Component == cluster.Etcd {
		rows = etcdPathFlags
	}
	var paths []Path
	for i, a := range args {
		for _, row := range rows {
			if !slices.Contains(strings.Fields(row.flags), a.Flag()) || a.Value == "" || a.Value == "-" || !a.Final() {
				continue
			}
			h, names := p.history(factfile.Flag, a.Flag()), []string{a.Value}
			switch {
			case h.status != present:
				continue
			case h.fact.Class == "namedCertKey":
				files, _, _ := strings.Cut(a.Value, ":")
				names = strings.Split(files, ",")
			case h.fact.Class != "stringArray" && last[a.Flag()] != i:
				continue
			}
			for _, name := range names {
				path := row.Path
				path.Arg, path.Path = i, strings.TrimSpace(name)
				// The kubelet writes its kubeconfig when it bootstraps. For the others, a config file may replace the flag.
				_, configured := last["config"]
				path.Fatal = path.Fatal && (a.Flag() != "kubeconfig" || p.Component != cluster.Kubelet && !configured)
				paths = append(paths, path)
			}
		}
	}
	return paths
}
