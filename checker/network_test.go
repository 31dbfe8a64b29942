package checker_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clustercfg/clustercfg/checker"
)

func TestFirewallScriptsStartInManyWays(t *testing.T) {
	const chain = "table inet t {\n chain c {\n  type filter hook input priority 0\n }\n}\n"
	for _, start := range []string{"flush table inet t", "create table inet u", `include "/etc/nftables/vars.nft"`, "define lan-if\t= eth0"} {
		assert.Equal(t, "f:1 firewall", documents(check(t, files{"f": start + "\n" + chain}, checker.Options{})), start)
	}
}

func TestAScriptMayJumpToAChainOfAnotherFile(t *testing.T) {
	const script = "table inet t {\n chain c {\n  type filter hook input priority 0\n  jump elsewhere\n }\n}\n"
	part := check(t, files{"f": script}, checker.Options{})
	assert.Len(t, part.Findings, 1)
	assert.False(t, part.Failed())
	assert.True(t, check(t, files{"f": "flush ruleset\n" + script}, checker.Options{}).Failed())
}

func TestJSONThatIsNoFaultOfItsAuthor(t *testing.T) {
	const groups = `"SecurityGroups": [{"GroupId": "sg-1", "IpPermissions": []}]`
	run(t, map[string]scenario{
		"a recorded answer": {files: files{"f.json": `{"status": 200, "data": {` + groups + `}}`}},
		"a quoted plan":     {files: files{"f.json": `{"input": {"terraform_version": "1.9.0", "type": "aws_security_group"}}`}},
		"an old state": {
			files:   files{"f.json": `{"version": 3, "terraform_version": "0.11.14", "modules": [{"type": "aws_security_group"}]}`},
			skipped: "only version 4",
		},
		"a cut answer": {files: files{"f.json": `{` + groups}, want: "f.json:1 input/truncated"},
	})
}
