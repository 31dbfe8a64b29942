// Package sgjson reads security groups from any JSON that the packages awsjson
// and terraform read.
package sgjson

import (
	"errors"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
)

// Parse reads either describe output of the AWS CLI, or a Terraform plan or
// state. Any other JSON fails with WrongKind.
func Parse(data []byte) (sgrules.Groups, error) {
	groups, err := awsjson.Parse(data)
	if errors.Is(err, errtypes.WrongKind) {
		groups, err = terraform.Parse(data)
	}
	if errors.Is(err, errtypes.WrongKind) {
		return nil, &errtypes.Finding{
			Reason:   errtypes.WrongKind,
			Position: errtypes.FindingsOf(err)[0].Position,
			Message:  "this JSON holds no security groups in a known shape",
			Hint:     "give the output of aws ec2 describe-security-groups or describe-security-group-rules, of terraform show -json, or a state file",
		}
	}
	return groups, err
}
