package kubeadmcfg

import (
	"fmt"

	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/spec"
)

// New returns the smallest configuration for "kubeadm init": an
// InitConfiguration, and a ClusterConfiguration with kubernetesVersion. Fill it
// in with the setters of [File].
//
// version is one such as "v1.34.3". A release alone, such as "1.34", stands for
// its first version, v1.34.0. The file is in v1beta4 from Kubernetes 1.31, and in
// v1beta3 from 1.22 to 1.30. An older release is refused.
func New(version string) (*File, error) {
	version, apiVersion, err := spec.ReadVersion(version)
	if err != nil {
		return nil, err
	}
	f, err := Parse([]byte(header(apiVersion, InitConfiguration) + "---\n" + header(apiVersion, ClusterConfiguration)))
	if err != nil {
		return nil, err
	}
	return built(f, f.SetKubernetesVersion(version))
}

func header(apiVersion string, kind Kind) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\n", apiVersion, kind)
}

// built returns a file that the package has put together, as if just parsed.
func built(f *File, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	return Parse(f.Bytes())
}
