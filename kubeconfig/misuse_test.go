package kubeconfig_test

import (
	"context"
	"encoding/base64"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeconfig"
)

func TestZeroValuesDoNotPanic(t *testing.T) {
	for _, receiver := range []func() any{
		func() any { return new(kubeconfig.Config) },
		func() any { return new(kubeconfig.File) },
		func() any { return new(kubeconfig.List) },
		func() any { return parse(t, twoClusters) },
	} {
		for i := range reflect.TypeOf(receiver()).NumMethod() {
			method := reflect.ValueOf(receiver()).Method(i)
			args := make([]reflect.Value, method.Type().NumIn())
			for j := range args {
				args[j] = reflect.Zero(method.Type().In(j))
			}
			assert.NotPanics(t, func() { method.Call(args) }, reflect.TypeOf(receiver()).Method(i).Name)
		}
	}

	var f kubeconfig.File
	assert.ErrorIs(t, f.Merge(nil, kubeconfig.MergeOptions{}), errtypes.Required)
	assert.ErrorIs(t, f.Merge(new(kubeconfig.File), kubeconfig.MergeOptions{}), errtypes.Empty)
	require.NoError(t, f.Merge(parse(t, twoClusters), kubeconfig.MergeOptions{}))
	assert.Len(t, parse(t, string(f.Bytes())).Clusters(), 2)

	path := filepath.Join(t.TempDir(), "config")
	_, readErr := kubeconfig.Read(nil)
	_, listErr := kubeconfig.ReadList(nil)
	var noContext context.Context
	for _, err := range []error{
		readErr, listErr, kubeconfig.EditFile(context.Background(), path, nil), kubeconfig.EditList(context.Background(), []string{path}, nil),
		kubeconfig.EditFile(noContext, path, prune),
	} {
		assert.ErrorIs(t, err, errtypes.Required)
	}
}

func TestContentIsNotAPath(t *testing.T) {
	dir, err := os.Getwd()
	require.NoError(t, err)
	require.NoError(t, os.Chdir(t.TempDir()))
	defer func() { assert.NoError(t, os.Chdir(dir)) }()

	encoded := base64.StdEncoding.EncodeToString([]byte(twoClusters + "# ???????\n"))
	for _, content := range []string{
		twoClusters, strings.Join(strings.Fields(twoClusters), " "), `{"kind":"Config","users":[{"user":{"token":"s3cret"}}]}`, encoded,
	} {
		ignore := func(_ any, err error) error { return err }
		for _, err := range []error{
			ignore(kubeconfig.ReadFile(content)),
			ignore(kubeconfig.ReadList(kubeconfig.Paths(content))),
			ignore(kubeconfig.ReadList(filepath.SplitList(content))),
			kubeconfig.EditFile(context.Background(), content, prune),
			kubeconfig.EditList(context.Background(), kubeconfig.Paths(content), func(*kubeconfig.List) error { return nil }),
		} {
			require.ErrorContains(t, err, "the content of a file, not a path")
			assert.NotContains(t, err.Error(), secret)
			assert.NotContains(t, err.Error(), encoded[:20])
		}
	}
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Empty(t, left)
}
