package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSchemaIsCurrent(t *testing.T) {
	want, err := generate()
	require.NoError(t, err)
	got, err := os.ReadFile("../../../kubeadmcfg/clusterapi/schema_gen.go")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "run genschema")
}
