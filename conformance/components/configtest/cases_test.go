package configtest

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
)

// A config is a file for one program of one release.
type config struct {
	component components.Component
	release   string
	text      string
	flags     []string
}

var headers = map[components.Component]string{
	components.Kubelet:   "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n",
	components.KubeProxy: "apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n",
}

// A piece is a line of testdata: a few fields, with choices in them.
type piece struct {
	text      string
	choices   [][]string
	byRelease bool
}

var (
	choicePattern = regexp.MustCompile(`<[^<>]*>`)
	topKeyPattern = regexp.MustCompile(`(?m)^\w+`)
)

func readPieces(t *testing.T, component components.Component) []piece {
	t.Helper()
	data, err := os.ReadFile("testdata/" + string(component) + ".txt")
	require.NoError(t, err)
	var pieces []piece
	for line := range strings.Lines(string(data)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p piece
		p.text, p.byRelease = strings.CutPrefix(strings.ReplaceAll(line, " ; ", "\n"), "@")
		for _, choice := range choicePattern.FindAllString(p.text, -1) {
			p.choices = append(p.choices, strings.Split(choice[1:len(choice)-1], "|"))
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// with returns the piece with option pick(i) of each choice i.
func (p piece) with(pick func(i int) int) string {
	i := -1
	return choicePattern.ReplaceAllStringFunc(p.text, func(string) string {
		i++
		return p.choices[i][pick(i)]
	})
}

// singles returns each option of each piece alone. A piece that differs between
// releases is given to all of them, and the others take turns, from the newest down.
func singles(t *testing.T, component components.Component) []config {
	t.Helper()
	var configs []config
	releases := lab.Releases()
	for _, p := range readPieces(t, component) {
		texts := []string{p.with(func(int) int { return 0 })}
		for varied, options := range p.choices {
			for option := 1; option < len(options); option++ {
				texts = append(texts, p.with(func(i int) int { return map[int]int{varied: option}[i] }))
			}
		}
		for _, text := range texts {
			chosen := []string{releases[len(releases)-1-len(configs)%len(releases)]}
			if p.byRelease {
				chosen = releases
			}
			for _, release := range chosen {
				configs = append(configs, config{component: component, release: release, text: headers[component] + text})
			}
		}
	}
	return configs
}

// mixtures returns n configs of up to five pieces each, for random releases.
func mixtures(t *testing.T, component components.Component, n int, seed uint64) []config {
	t.Helper()
	random, pieces := rand.New(rand.NewPCG(seed, 0)), readPieces(t, component)
	configs := make([]config, n)
	for i := range configs {
		text := headers[component]
		for range 1 + random.IntN(5) {
			p := pieces[random.IntN(len(pieces))]
			more := p.with(func(i int) int { return random.IntN(len(p.choices[i])) * random.IntN(2) })
			used := topKeyPattern.FindAllString(text, -1)
			if !slices.ContainsFunc(topKeyPattern.FindAllString(more, -1), func(key string) bool { return slices.Contains(used, key) }) {
				text += more
			}
		}
		configs[i] = config{component: component, release: lab.Releases()[random.IntN(len(lab.Releases()))], text: text}
	}
	return configs
}
