package cmdkit

import (
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/configmap"
)

// A document is what a command works on: a file, or one entry of the ConfigMap
// in it.
type document struct {
	data []byte
	// replace returns the whole file with a new version of the document in it.
	replace func(data []byte) ([]byte, error)
	// locate moves findings about the document to their places in the file.
	locate func(errtypes.Findings) errtypes.Findings
}

func (in *Input) open(file []byte) (document, error) {
	if in.Key == "" {
		return document{
			data:    file,
			replace: func(data []byte) ([]byte, error) { return data, nil },
			locate:  func(findings errtypes.Findings) errtypes.Findings { return findings },
		}, nil
	}
	entry, err := configmap.Open(file, in.Key)
	if err != nil {
		return document{}, err
	}
	return document{entry.Data(), entry.Replace, entry.Locate}, nil
}
