package kubevalue

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
)

func TestJudges(t *testing.T) {
	for name, c := range map[string]struct {
		judge     func(string) *errtypes.Finding
		good, bad string
	}{
		"Boolean":         {Boolean, "true|0|F", "|yes"},
		"CIDR":            {CIDR, "10.0.0.1/8|010.0.0.0/08|fd00::/128", "|10.0.0.0|10.0.0.0/33|10.0.0.0/+8| fd00::/8"},
		"CPUList":         {CPUList, "0|0-3,8|1-1", "|1-0|0, 1|0-|-1"},
		"DualStack":       {DualStack, "10.0.0.0/8|fd00::/8,10.0.0.0/8", "10.0.0.0/8,11.0.0.0/8|10.0.0.0/8,"},
		"Duration":        {Duration, "0|1h30m|-1s", "|5|1d"},
		"GracePeriod":     {GracePeriod, "0s|90s", "-1s|90"},
		"IP":              {IP, "0.0.0.0|::|010.0.0.001|::ffff:1.2.3.4", "|localhost|1.2.3|256.0.0.1|fe80::1%eth0"},
		"LabelKey":        {LabelKey, "a|example.com/A_b", "|-a|A.com/b|a/b/c|/a|" + strings.Repeat("a", 64)},
		"LabelValue":      {LabelValue, "|a.B", "a b|a-"},
		"ListenAddress":   {ListenAddress, "0.0.0.0|::|[::]:1|1.2.3.4:65535", ":80|[::]|localhost:80|1.2.3.4:0|1.2.3.4:http"},
		"LogSize":         {LogSize, "10Mi|1.5G|1e6|-1|100Gi", "1.5Gi|1.0|500m|10MB|100000Gi"},
		"PortRange":       {PortRange, "|80|1-65535|1000+10", "2-1|1-65536|65535+1|all|1-2-3"},
		"Quantity":        {Quantity, "1|-1.5Gi|250m|1e3|1E|.5|Mi|1e999999999", "|1K|1 Mi|1MB|1mi|1e|1.2.3|5%"},
		"Reclaim":         {Reclaim, "0|500Mi|150%", "0%|-1Mi|x%"},
		"Reservation":     {Reservation, "0|100m", "-1|"},
		"Threshold":       {Threshold, "0%|100%|0.5%|1Ki", "0|0Mi|-1%|101%|<10%|10 %|"},
		"Time":            {Time, "2030-01-02T15:04:05Z", "|2030-01-02"},
		"TracingEndpoint": {TracingEndpoint, "localhost:4317|unix:///run/otel", "http://localhost:4317|a b"},
		"WholePercentage": {WholePercentage, "0%|100%", "50|101%|1.5%"},
	} {
		for _, text := range strings.Split(c.good, "|") {
			assert.Nil(t, c.judge(text), "%s(%q)", name, text)
		}
		for _, text := range strings.Split(c.bad, "|") {
			assert.NotNil(t, c.judge(text), "%s(%q)", name, text)
		}
	}
}

func TestParseQuantity(t *testing.T) {
	for text, want := range map[string]string{
		"1.5Gi": "1610612736", "250m": "1/4", "-2k": "-2000", "1e3": "1000", "1E": "1000000000000000000", "007": "7", "5n": "1/200000000",
	} {
		q, ok := ParseQuantity(text)
		require.True(t, ok, text)
		assert.Equal(t, want, q.RatString(), text)
	}
}
