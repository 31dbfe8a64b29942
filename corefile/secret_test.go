package corefile_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/corefile"
)

func TestAWordAfterACredentialIsNotQuoted(t *testing.T) {
	for _, plugin := range []string{
		"etcd { ; credentials root ; hunter2 ; }",
		"etcd { ; credentials ; root ; hunter2 ; }",
		"etcd { ; credentails root ; hunter2 ; }",
		"route53 a.test:Z1 { ; aws_access_key AKIA ; hunter2 ; }",
		"route53 a.test:Z1 { ; aws_access_key ; hunter2 more ; }",
		"route53 a.test:Z1 { ; credentials ; hunter2 ; }",
		"azure g:a.test { ; secret ; hunter2 ; }",
		"tsig { ; secret key. ; hunter2 ; }",
		"nomad { ; token ; hunter2 ; }",
	} {
		said := fmt.Sprint(parse(t, lines(". { ; "+plugin+" ; }")).Check(corefile.CheckOptions{}).Findings)
		require.Contains(t, said, "this word is not an option", plugin)
		assert.NotContains(t, said, "hunter2", plugin)
	}
	for _, rest := range []string{"endpont http://a.test", "path /a ; endpont"} {
		said := fmt.Sprint(parse(t, lines(". { ; etcd { ; credentials a b ; "+rest+" ; } ; }")).Check(corefile.CheckOptions{}).Findings)
		assert.Contains(t, said, `"endpont" is not an option`)
	}
}
