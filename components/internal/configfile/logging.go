package configfile

import (
	"math"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// logsAndMetrics holds the rules that both programs share.
func (r *run) logsAndMetrics() {
	format, modules := r.field("logging.format"), r.field("logging.vmodule")
	format.oneOf("text", "json")
	format.needsGate(format.text() == "json", "LoggingBetaOptions")
	r.field("logging.flushFrequency").notNegative()
	r.field("logging.verbosity").between(0, math.MaxInt32)
	if modules.length() > 0 && format.text() == "json" {
		modules.conflicts(format, "logging.vmodule does not work with the json format", "remove it, or use the text format")
	}
	for module := range modules.items() {
		module.key("verbosity").between(0, math.MaxInt32)
		switch pattern := module.key("filePattern"); {
		case pattern.state != plain:
		case pattern.text() == "":
			module.needs("the item has no filePattern", "")
		case strings.ContainsAny(pattern.text(), "=,"):
			pattern.invalid(`a file pattern may not contain "=" or ","`, "give each pattern an item of its own")
		}
	}
	for _, options := range []string{"logging.options.text", "logging.options.json"} {
		split, buffer := r.field(options+".splitStream"), r.field(options+".infoBufferSize")
		if split.boolean(false) {
			split.report(ruleSuspiciousField, errtypes.InvalidValue, r.program+" resets this field to false when it reads its flags", "give it as a flag").warn()
		}
		size, ok := buffer.quantity()
		buffer.needsGate(ok && size.Sign() != 0, "LoggingAlphaOptions")
	}

	hidden := r.field("showHiddenMetricsForVersion")
	if previous := (r.release - 1).String(); hidden.text() != "" && hidden.text() != previous {
		hint := `write "` + previous + `", or remove the field`
		if r.Release == 0 {
			hint = `for Kubernetes 1.34, write "1.33"`
		}
		hidden.invalid(phrase.Quote(hidden.text())+" is not the minor release before the one that runs", hint)
	}
}
