package checker

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/manifest"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

// encodedMarks returns what some words of our documents look like in base64. That
// depends on where a word starts, so each has three forms. Most Secrets have none of
// them, and are never parsed.
func encodedMarks() []string {
	marks := []string{"gzip+base64"}
	for _, word := range []string{
		"kubeadm.k8s.io", "config.k8s.io", "audit.k8s.io", "clusters:", `"clusters"`, "forward . ", "in-addr.arpa", "io.containerd.",
		"tls-san:", "kubelet-arg", "apiserver-arg", "write-kubeconfig", "cluster-init", "#cloud-config", "extraArgs:",
	} {
		for before := range 3 {
			encoded := base64.RawStdEncoding.EncodeToString([]byte(strings.Repeat(" ", before) + word))
			// A character has 6 bits. Those at the ends also depend on the bytes around the word.
			marks = append(marks, encoded[(8*before+5)/6:8*(before+len(word))/6])
		}
	}
	return marks
}

// maxUnpacked is far more than any cloud takes as user data.
const maxUnpacked = 1 << 20

// decodedDocument returns what a string stands for in base64, with or without gzip. It
// returns nil if the string is not base64, or is neither a file nor has a mark.
func decodedDocument(at yamltree.Place, text string, isFile bool) *source.Text {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil
	}
	packed, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		if data, err = io.ReadAll(io.LimitReader(packed, maxUnpacked)); err != nil || len(data) == maxUnpacked {
			return nil
		}
	}
	// A lone certificate, such as a webhook's caBundle, is not the cluster's config.
	if !isFile && (!allMarks().in(data) || bytes.HasPrefix(data, []byte("-----BEGIN "))) {
		return nil
	}
	if packed == nil {
		src, _ := manifest.Decoded(at) // What is not text holds no document.
		return src
	}
	src, _ := at.Stream().Source().Nest(data, source.Holder{At: func(int, int) errtypes.Position { return at.Position() }})
	return src
}
