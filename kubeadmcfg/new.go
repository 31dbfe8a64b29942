package kubeadmcfg

import (
	"fmt"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
)

// New returns the smallest configuration for "kubeadm init": an
// InitConfiguration, and a ClusterConfiguration with kubernetesVersion. Fill it
// in with the setters of [File].
//
// version is one such as "v1.34.3". A release alone, such as "1.34", stands for
// its first version, v1.34.0. The file is in v1beta4 from Kubernetes 1.31, and in
// v1beta3 from 1.22 to 1.30. An older release is refused.
func New(version string) (*File, error) {
	version, apiVersion, err := readVersion(version)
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

// isFullVersion reports whether a version has its patch number.
func isFullVersion(version string) bool {
	m := versionPattern.FindStringSubmatch(version)
	return m != nil && m[2] != ""
}

// readVersion returns a caller's Kubernetes version as kubeadm wants it, with the
// API version to write for it.
func readVersion(version string) (full, apiVersion string, err error) {
	refuse := func(f *errtypes.Finding) (string, string, error) {
		f.Field = "kubernetesVersion"
		return "", "", f
	}
	if !versionPattern.MatchString(version) {
		return refuse(invalid("the value is not a Kubernetes version", pinHint))
	}
	if full = "v" + strings.TrimPrefix(version, "v"); !isFullVersion(version) {
		full += ".0"
	}
	for _, apiVersion := range []string{v1beta4, v1beta3} {
		if apiVersionIn(apiVersion, cluster.ReleaseOf(full)) == nil {
			return full, apiVersion, nil
		}
	}
	return refuse(fault(errtypes.UnsupportedVersion,
		fmt.Sprintf("Kubernetes %s is too old: its kubeadm does not read v1beta3 or later", cluster.ReleaseOf(full)),
		"use 1.22 or later"))
}
