package checker_test

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
)

const mistypedTTL = kubelet + "authentication:\n  webhook: {cacheTtl: 1@s}\n"

// crowded are files that have a fault with a fix in each of their items. An @
// stands for the number of the item.
var crowded = []struct {
	name, around, item string
}{
	{"documents", "%s", "---\n" + mistypedTTL},
	{"List", "kind: List\nitems:\n%s", "- kind: ConfigMap\n  data:\n    x: " + strconv.Quote(mistypedTTL) + "\n"},
	{"List on one line", `{"kind":"List","items":[%s{}]}`, `{"kind":"ConfigMap","data":{"x":` + strconv.Quote(mistypedTTL) + "}},"},
	{"kubeconfig", "apiVersion: v1\nkind: Config\nclusters:\n%s", "- name: c@\n  cluster:\n    sever: https://a.test\n"},
	{"kubeconfig on one line", `{"apiVersion":"v1","kind":"Config","clusters":[%s{"name":"z"}]}`, `{"name":"c@","cluster":{"sever":"https://a.test"}},`},
	{"kubeadm", cluster + "apiServer:\n  extraArgs:\n%s", "  - name: insecure-port # é\n    value: '0'\n"},
	{"Corefile", "%s", "z@.test:53 {\n    cache 30s\n    forward . 10.0.0.2\n}\n"},
}

func crowd(around, item string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(item, "@", strconv.Itoa(i)))
	}
	return fmt.Sprintf(around, b.String())
}

func BenchmarkManyFaults(b *testing.B) {
	for _, bc := range crowded {
		for _, n := range []int{400, 4000} {
			tree := fsOf(files{"f": crowd(bc.around, bc.item, n)})
			b.Run(fmt.Sprintf("check/%s/%d", bc.name, n), func(b *testing.B) {
				for range b.N {
					result, err := checker.Check(context.Background(), tree, checker.Options{})
					require.NoError(b, err)
					require.GreaterOrEqual(b, len(result.Findings), n)
					require.NoError(b, result.WriteText(io.Discard, checker.TextOptions{Excerpts: true}))
				}
			})
			b.Run(fmt.Sprintf("fix/%s/%d", bc.name, n), func(b *testing.B) {
				for range b.N {
					_, changes, err := checker.Fix(context.Background(), tree, checker.Options{})
					require.NoError(b, err)
					require.Len(b, changes[0].Fixed, n)
				}
			})
		}
	}
}
