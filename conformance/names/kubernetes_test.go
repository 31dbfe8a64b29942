package names_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/clustercfg/clustercfg/awsnames"
)

func TestKubernetesKindsAgreeWithAPIMachinery(t *testing.T) {
	names := []string{""}
	for i := 0; len(names[i]) < 4; i++ {
		for _, c := range "aZ0-_./" {
			names = append(names, names[i]+string(c))
		}
	}
	names = append(names, strings.Repeat("a", 63), strings.Repeat("a", 64))

	for kind, judge := range map[awsnames.Kind]func(string) []string{
		awsnames.DNSLabel:     validation.IsDNS1123Label,
		awsnames.DNS1035Label: validation.IsDNS1035Label,
		awsnames.LabelValue:   validation.IsValidLabelValue,
	} {
		for _, name := range slices.Concat(names, bases) {
			assert.Equal(t, len(judge(name)) == 0, awsnames.Validate(kind, name) == nil, "%s %q", kind, name)
		}
		for _, name := range generated(t, kind) {
			assert.Empty(t, judge(name), "%s %q", kind, name)
		}
	}
}
