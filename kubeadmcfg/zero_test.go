package kubeadmcfg_test

import (
	"context"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// Every method is called with zero arguments, so that a new one cannot be forgotten.
func TestZeroValuesDoNotPanic(t *testing.T) {
	for name, file := range map[string]func() *kubeadmcfg.File{
		"nil":    func() *kubeadmcfg.File { return nil },
		"zero":   func() *kubeadmcfg.File { return new(kubeadmcfg.File) },
		"parsed": func() *kubeadmcfg.File { return parse(t, first) },
	} {
		for i := range reflect.TypeOf(file()).NumMethod() {
			method, described := reflect.ValueOf(file()).Method(i), reflect.TypeOf(file()).Method(i)
			if described.Name == "Format" {
				continue // Package fmt gives it a state, and handles a nil File.
			}
			t.Run(name+"/"+described.Name, func(t *testing.T) {
				var args []reflect.Value
				for j := range method.Type().NumIn() {
					if !method.Type().IsVariadic() || j < method.Type().NumIn()-1 {
						args = append(args, reflect.Zero(method.Type().In(j)))
					}
				}
				var results []reflect.Value
				require.NotPanics(t, func() { results = method.Call(args) })
				if last := results[len(results)-1]; name != "parsed" && last.Type() == reflect.TypeFor[error]() {
					assert.False(t, last.IsNil(), "there is no file to work on")
				}
			})
		}
	}
	assert.ErrorIs(t, new(kubeadmcfg.File).Check(kubeadmcfg.CheckOptions{}).Findings.Err(), errtypes.Empty)
	_, err := kubeadmcfg.Read(nil)
	require.Error(t, err)
	require.Error(t, kubeadmcfg.EditFile(context.Background(), filepath.Join(t.TempDir(), "kubeadm.yaml"), nil))
}
