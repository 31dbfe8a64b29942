package kubeadm_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/clustercfg/clustercfg/kubeadmcfg"
)

// The two ways to add a SAN to a file of four documents, from bytes to bytes.
var addSAN = []struct {
	name string
	run  func(data []byte, san string) ([]byte, error)
}{
	{"kubeadmcfg", func(data []byte, san string) ([]byte, error) {
		k, err := kubeadmcfg.Parse(data)
		if err != nil {
			return nil, err
		}
		err = k.AddCertSANs(san)
		return k.Bytes(), err
	}},
	{"sigs-yaml", func(data []byte, san string) ([]byte, error) {
		docs := bytes.Split(data, []byte("---\n"))
		for i := range docs {
			var doc map[string]any
			err := yaml.Unmarshal(docs[i], &doc)
			if err != nil {
				return nil, err
			}
			if server, ok := doc["apiServer"].(map[string]any); ok {
				server["certSANs"] = append(server["certSANs"].([]any), san)
			}
			if docs[i], err = yaml.Marshal(doc); err != nil {
				return nil, err
			}
		}
		return bytes.Join(docs, []byte("---\n")), nil
	}},
}

func BenchmarkAddCertSAN(b *testing.B) {
	data := []byte(testdata(b, "cluster.yaml"))
	for _, way := range addSAN {
		b.Run(way.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := way.run(data, "api.example.com"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestBenchmarksDoTheSameJob(t *testing.T) {
	var results []map[string]any
	for _, way := range addSAN {
		out, err := way.run([]byte(testdata(t, "cluster.yaml")), "api.example.com")
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(out), "api.example.com"))
		results = append(results, middle(t, string(out)))
	}
	require.Equal(t, results[0], results[1])
}
