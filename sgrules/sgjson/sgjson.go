// Package sgjson reads security groups from any JSON that the packages awsjson
// and terraform read.
package sgjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/gate"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/input"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
	"github.com/clustercfg/clustercfg/source"
)

// Parse reads the output of "aws ec2 describe-security-groups" or "aws ec2
// describe-security-group-rules", or a Terraform plan or state. Any other JSON
// fails with WrongKind.
func Parse(data []byte) (sgrules.Groups, error) { return gate.Parse(data, Load) }

// Read is like [Parse], for the content of r. If r is an open file, positions
// name it.
func Read(r io.Reader) (sgrules.Groups, error) { return gate.Read(r, Load) }

// Load is like [Parse], for text that has a name or lies inside other text.
func Load(text *source.Text) (sgrules.Groups, error) {
	groups, err := awsjson.Load(text)
	if errors.Is(err, errtypes.WrongKind) {
		groups, err = terraform.Load(text)
	}
	if errors.Is(err, errtypes.WrongKind) {
		return nil, collect.Fault(input.WrongKind, errtypes.FindingsOf(err)[0].Position, "this JSON holds no security groups in a known shape", "give the output of aws ec2 describe-security-groups or terraform show -json")
	}
	return groups, err
}

// Recognize reports whether a file of unknown kind plainly holds security groups, and so
// is meant for [Load]. It need not be well formed.
func Recognize(text *source.Text) bool {
	if text == nil {
		return false
	}
	has := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(text.Content(), []byte(mark)) })
	}
	// Terraform's own JSON syntax, and descriptions of AWS's API, have these words too.
	return bytes.HasPrefix(bytes.TrimSpace(text.Content()), []byte("{")) &&
		has(`"IpPermissions"`, `"IsEgress"`, `"aws_security_group`, `"aws_vpc_security_group`, `"aws_default_security_group`) &&
		has(`"SecurityGroups":`, `"SecurityGroupRules":`, `"terraform_version"`) && !has(`"shapes":`) && !onlyQuotesGroups(text.Content())
}

// onlyQuotesGroups reports whether well-formed JSON is some other program's, with
// a plan or the AWS CLI's output somewhere inside it.
func onlyQuotesGroups(text []byte) bool {
	var top struct {
		SecurityGroups, SecurityGroupRules, Version json.RawMessage
		FormatVersion                               json.RawMessage `json:"format_version"`
		TerraformVersion                            json.RawMessage `json:"terraform_version"`
	}
	if json.Unmarshal(text, &top) != nil {
		return false
	}
	isTerraform := top.TerraformVersion != nil && (top.Version != nil || top.FormatVersion != nil)
	return top.SecurityGroups == nil && top.SecurityGroupRules == nil && !isTerraform
}
