package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Unmarshal is json.Unmarshal for a type whose MarshalJSON hides its credentials, as it
// must, since slog's JSON handler calls nothing else on a value inside a slice or a
// struct. It refuses data in which one was hidden, so that none is lost unnoticed.
func Unmarshal(data []byte, into any) error {
	for _, mark := range []string{strconv.Quote(Redacted), base64.StdEncoding.EncodeToString([]byte(Redacted)), Hidden, `\u003chidden\u003e`} {
		if bytes.Contains(data, []byte(mark)) {
			return &errtypes.Finding{
				Reason: errtypes.InvalidValue, Message: "a credential was hidden when this JSON was written",
				Hint: "store the bytes of the file, which hide nothing",
			}
		}
	}
	return json.Unmarshal(data, into)
}
