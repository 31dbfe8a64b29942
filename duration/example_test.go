package duration_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/clustercfg/clustercfg/duration"
)

func ExampleRule_Parse() {
	rule := duration.Rule{Positive: true, Max: 72 * time.Hour}

	for _, value := range []string{"90s", "-1s", "2d", "30", "100h"} {
		d, err := rule.Parse("spec.ttl", value)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(d)
	}
	// Output:
	// 1m30s
	// spec.ttl: "-1s" is negative (give a duration above 0s and up to 72h)
	// spec.ttl: "2d" is not a duration (write 48h)
	// spec.ttl: "30" is not a duration (add a unit, as in 30s)
	// spec.ttl: "100h" is too long (give a duration above 0s and up to 72h)
}

func ExampleRules_Parse() {
	rules := duration.Rules{
		"heartbeatInterval": {Positive: true},
		"drainTimeout":      {Max: time.Hour, Optional: true, Default: 5 * time.Minute},
	}

	_, err := rules.Parse("data", map[string]string{"heartbeatInterval": "-1s", "drainTimeout": "10 min"})
	fmt.Println(err)
	fmt.Println(errors.Is(err, duration.ReasonNegative))

	timeouts, _ := rules.Parse("data", map[string]string{"heartbeatInterval": "10s"})
	fmt.Println(timeouts)
	// Output:
	// data.drainTimeout: "10 min" is not a duration (write 10m)
	// data.heartbeatInterval: "-1s" is negative (give a duration above 0s)
	// true
	// map[drainTimeout:5m0s heartbeatInterval:10s]
}

func ExampleRule_Markers() {
	for _, marker := range (duration.Rule{Max: time.Hour}).Markers() {
		fmt.Println(marker)
	}
	// Output:
	// +required
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s') && duration(self) <= duration('1h')",message="must be a duration from 0s to 1h"
}
