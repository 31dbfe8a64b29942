package main

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/internal/factfile"
)

// changeFiles hold what the references of a release do not show, read from its
// changelog and source. They are in the form of a release's file. A name with
// "until" was removed by that release; the others are added or corrected.
//
//go:embed changes/*.txt
var changeFiles embed.FS

var changes = sync.OnceValue(func() map[cluster.Release]*factfile.Release {
	all := map[cluster.Release]*factfile.Release{}
	entries, _ := changeFiles.ReadDir("changes") // It is embedded.
	for _, entry := range entries {
		text, _ := changeFiles.ReadFile("changes/" + entry.Name())
		r, err := factfile.Parse(string(text))
		if err != nil {
			panic(err)
		}
		all[cluster.ReleaseOf(strings.TrimSuffix(entry.Name(), ".txt"))] = r
	}
	return all
})

// unlistedGates are the gates that versioned_feature_list.yaml leaves out:
// those of client-go, and the two that stand for many.
var unlistedGates = strings.Fields(`AllAlpha AllBeta AtomicFIFO ClientsAllowCARotation ClientsAllowCBOR ClientsAllowTLSCacheGC
	ClientsPreferCBOR InOrderInformers InOrderInformersBatchProcess InformerResourceVersion UnlockWhileProcessingFIFO WatchListClient`)

// misnamedGates are those that the list calls by the name of their Go constant.
var misnamedGates = map[string]string{
	"CPUCFSQuotaPeriod":         "CustomCPUCFSQuotaPeriod",
	"RuntimeClassInImageCriAPI": "RuntimeClassInImageCriApi",
}

// fromChanges returns the facts of the release before, with the release's changes.
func fromChanges(minor cluster.Release, before *factfile.Release) (*factfile.Release, error) {
	if changes()[minor] == nil {
		return nil, fmt.Errorf("there is no file changes/%s.txt", minor)
	}
	facts := &factfile.Release{Minor: minor, Source: factfile.References, Detail: "the changelog, modules and references"}
	applyChanges(facts)
	for _, c := range factfile.Components() {
		for _, kind := range []factfile.Kind{factfile.Flag, factfile.Gate, factfile.Plugin} {
			inherit(facts, before, c, kind)
		}
	}
	return facts, nil
}

// applyChanges is called first, because the first fact about a name stays.
func applyChanges(facts *factfile.Release) {
	changed := cmp.Or(changes()[facts.Minor], &factfile.Release{})
	for _, c := range factfile.Components() {
		for _, kind := range []factfile.Kind{factfile.Flag, factfile.Gate, factfile.Plugin} {
			for _, name := range changed.Names(c, kind) {
				f, _ := changed.Lookup(c, kind, name)
				add(facts, c, f)
			}
		}
	}
}

// add records a fact, unless this or an earlier release is known to have removed
// the name. A page that is kept by hand may go on listing it.
func add(facts *factfile.Release, c cluster.Component, f factfile.Fact) {
	for minor, changed := range changes() {
		if change, _ := changed.Lookup(c, f.Kind, f.Name); change.Until != 0 && minor <= facts.Minor {
			return
		}
	}
	facts.Add(c, f)
}

// addGate gives a gate to the programs that had it before, and a new one to all.
func addGate(facts, before *factfile.Release, f factfile.Fact) {
	had := func(c cluster.Component) bool { _, ok := before.Lookup(c, factfile.Gate, f.Name); return ok }
	isNew := !slices.ContainsFunc(factfile.Components(), had)
	for _, c := range factfile.Components() {
		if isNew || had(c) {
			add(facts, c, f)
		}
	}
}

// inherit carries names over from the release before. A reference leaves out the
// flags that are deprecated, so a name that it lacks may well still work.
func inherit(facts, before *factfile.Release, c cluster.Component, kind factfile.Kind) {
	for _, name := range before.Names(c, kind) {
		f, _ := before.Lookup(c, kind, name)
		add(facts, c, f)
	}
}
