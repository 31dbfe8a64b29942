package schemaedit_test

import (
	"fmt"
	"log"
	"time"

	"github.com/clustercfg/clustercfg/duration"
	"github.com/clustercfg/clustercfg/schemaedit"
	"github.com/clustercfg/clustercfg/yamledit"
)

func ExampleSetDuration() {
	f, err := yamledit.Parse([]byte(`kind: CustomResourceDefinition
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          timeout: {description: How long to wait., format: duration}
`))
	if err != nil {
		log.Fatal(err)
	}
	if err := schemaedit.SetDuration(f, schemaedit.Field{Path: "timeout"}, duration.Rule{Max: time.Hour}); err != nil {
		log.Fatal(err)
	}
	for _, key := range []string{"description", "x-kubernetes-validations[0].rule"} {
		value, _ := f.Documents()[0].Get("spec.versions[0].schema.openAPIV3Schema.properties.timeout." + key)
		fmt.Println(value.String())
	}
	// Output:
	// How long to wait.
	// duration(self) >= duration('0s') && duration(self) <= duration('1h')
}
