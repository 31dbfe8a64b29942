package lab

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Full reports whether this is "make conformance-full", which runs every case
// of the sweeps that "make conformance" only samples.
func Full() bool { return os.Getenv("CLUSTERCFG_FULL") != "" }

// Sample returns n of the cases, the same ones in every run and in their order,
// or all of them if the run is [Full].
func Sample[T any](cases []T, n int) []T {
	if Full() || len(cases) <= n {
		return cases
	}
	chosen := rand.New(rand.NewPCG(1, 1)).Perm(len(cases))[:n]
	slices.Sort(chosen)
	sample := make([]T, n)
	for i, at := range chosen {
		sample[i] = cases[at]
	}
	return sample
}

// Public returns the folder of a corpus that other people wrote, such as
// "kubeadm-real". These are kept outside the repository, in $CLUSTERCFG_PUBLIC.
// Without that, the test is skipped.
func Public(tb testing.TB, corpus string) string {
	tb.Helper()
	root := os.Getenv("CLUSTERCFG_PUBLIC")
	if root == "" {
		tb.Skipf("set CLUSTERCFG_PUBLIC to the folder that holds %s", corpus)
	}
	return filepath.Join(root, corpus)
}
