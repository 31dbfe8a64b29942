package main

import (
	"encoding/json"
	"io"
	"time"

	"github.com/clustercfg/clustercfg/duration"
)

//go:generate sh -c "go run . --print-values-schema > chart/values.schema.json"

// The timeouts that the operator itself runs on. It only publishes the others.
const (
	heartbeatInterval = "heartbeatInterval"
	requestTimeout    = "requestTimeout"
)

// rules is the one statement of what the ConfigMap may hold. The chart's schema
// is generated from it.
var rules = duration.Rules{
	heartbeatInterval: {Min: 100 * time.Millisecond, Max: 10 * time.Minute},
	requestTimeout:    {Min: time.Second, Max: 5 * time.Minute, Optional: true, Default: 30 * time.Second},
	"connectTimeout":  {Positive: true, Optional: true, Default: 10 * time.Second},
	"startupTimeout":  {Positive: true, Optional: true, Default: 5 * time.Minute},
	"syncInterval":    {Min: time.Second, Optional: true, Default: time.Minute},
	"credentialTTL":   {Min: time.Minute, Max: 24 * time.Hour, Optional: true, Default: time.Hour},
	"drainTimeout":    {Max: time.Hour, Optional: true, Default: 2 * time.Minute},
	"idleTimeout":     {Optional: true},
}

// timeouts has a valid duration for every key of rules. It is replaced whole,
// never changed.
type timeouts map[string]time.Duration

func (t timeouts) strings() map[string]string {
	text := make(map[string]string, len(t))
	for key, d := range t {
		text[key] = d.String()
	}
	return text
}

// writeValuesSchema writes the chart's values.schema.json.
func writeValuesSchema(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Dialect    string                     `json:"$schema"`
		Type       string                     `json:"type"`
		Required   []string                   `json:"required"`
		Properties map[string]json.RawMessage `json:"properties"`
	}{
		Dialect:  "http://json-schema.org/draft-07/schema#",
		Type:     "object",
		Required: []string{"image", "timeouts"},
		Properties: map[string]json.RawMessage{
			"image":    json.RawMessage(`{"type": "string", "minLength": 1}`),
			"timeouts": rules.JSONSchema(),
		},
	})
}
