package kind_test

import (
	"testing"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/kind"
	"github.com/clustercfg/clustercfg/source"
)

func TestCheck(t *testing.T) {
	clustercfgtest.WantFiles(t, "testdata/*.yaml", func(text *source.Text) (errtypes.Report, error) {
		f, err := kind.Load(text)
		if err != nil {
			return errtypes.Report{}, err
		}
		return f.Check(kind.CheckOptions{}), nil
	})
}
