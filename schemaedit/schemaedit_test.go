package schemaedit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/objref"
	"github.com/clustercfg/clustercfg/schemaedit"
	"github.com/clustercfg/clustercfg/yamledit"
)

const crd = `kind: CustomResourceDefinition
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          ref:
            x-kubernetes-validations:
            - {rule: self.namespace == oldSelf.namespace, message: the namespace is immutable}
            properties:
`

func TestTheRulesOfOthersStay(t *testing.T) {
	f, err := yamledit.Parse([]byte(crd + "              name: {not: {enum: [root]}}\n"))
	require.NoError(t, err)
	field := schemaedit.Field{Path: "ref"}
	require.NoError(t, schemaedit.SetReference(f, field, objref.Rule{Immutability: objref.Immutable}))
	assert.Contains(t, string(f.Bytes()), "the name is immutable")
	require.NoError(t, schemaedit.SetReference(f, field, objref.Rule{}))
	assert.NotContains(t, string(f.Bytes()), "the name is immutable")
	assert.Contains(t, string(f.Bytes()), "the namespace is immutable")
	assert.Contains(t, string(f.Bytes()), "not: {enum: [root]}")

	f, err = yamledit.Parse([]byte(crd + "              group: {not: {enum: [apps]}}\n"))
	require.NoError(t, err)
	require.ErrorIs(t, schemaedit.SetReference(f, field, objref.Rule{}), errtypes.Conflict)
	assert.False(t, f.Changed())
}
