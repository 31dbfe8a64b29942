// Package sgjson reads security groups from any JSON that the packages awsjson
// and terraform read.
package sgjson

import (
	"bytes"
	"errors"
	"io"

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
func Parse(data []byte) (sgrules.Groups, error) { return Read(bytes.NewReader(data)) }

// Read is like [Parse], for the content of r. If r is an open file, positions
// name it.
func Read(r io.Reader) (sgrules.Groups, error) {
	src, err := source.Read(r)
	if err != nil {
		return nil, err
	}
	groups, err := awsjson.Read(src.Reader())
	if errors.Is(err, errtypes.WrongKind) {
		groups, err = terraform.Read(src.Reader())
	}
	if errors.Is(err, errtypes.WrongKind) {
		return nil, &errtypes.Finding{
			Reason:   errtypes.WrongKind,
			Rule:     input.WrongKind.Rule,
			Position: errtypes.FindingsOf(err)[0].Position,
			Message:  "this JSON holds no security groups in a known shape",
			Hint:     "give the output of aws ec2 describe-security-groups or describe-security-group-rules, of terraform show -json, or a state file",
		}
	}
	return groups, err
}
