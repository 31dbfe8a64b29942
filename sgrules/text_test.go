package sgrules_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/sgrules"
)

func TestRuleIsReadableAsJSON(t *testing.T) {
	got, err := json.Marshal(sgrules.Rule{Traffic: sgrules.MustParseTraffic("443/tcp"), Peer: sgrules.SelfPeer()})
	require.NoError(t, err)
	assert.JSONEq(t, `{"Direction": 0, "Traffic": "tcp 443", "Peer": "self"}`, string(got))
}
