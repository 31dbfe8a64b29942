package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// fromFeatureList returns the gates in a release's versioned_feature_list.yaml,
// with the flags and plugins of the release before it.
func fromFeatureList(path string, minor cluster.Release, before *factfile.Release) (*factfile.Release, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var list []struct {
		Name           string
		VersionedSpecs []struct {
			Default, LockToDefault bool
			PreRelease, Version    string
		}
	}
	if err := yaml.Unmarshal(text, &list); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	facts := &factfile.Release{Minor: minor, Source: factfile.References, Detail: "versioned_feature_list.yaml and the source"}
	applyChanges(facts)
	for _, entry := range list {
		var f factfile.Fact
		for _, spec := range entry.VersionedSpecs {
			if cluster.ReleaseOf(spec.Version) <= minor {
				f = gate(cmp.Or(misnamedGates[entry.Name], entry.Name), strings.ToLower(spec.PreRelease), spec.Default)
				f.Locked = spec.LockToDefault
			}
		}
		if f.Name != "" {
			addGate(facts, before, f)
		}
	}
	for _, name := range unlistedGates {
		if f, ok := before.Lookup(cluster.APIServer, factfile.Gate, name); ok {
			addGate(facts, before, f)
		}
	}
	for _, c := range factfile.Components() {
		inherit(facts, before, c, factfile.Flag)
		inherit(facts, before, c, factfile.Plugin)
	}
	return facts, nil
}
