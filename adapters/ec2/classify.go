package ec2

import (
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"

	"github.com/clustercfg/clustercfg/errtypes"
)

// Classify marks the error of one EC2 call with an [errtypes.Class], by its
// code and never by its message. errors.As still reaches the SDK's error.
//
// Throttling, server and connection faults are Transient. So are a duplicate or
// missing rule and a missing group, which a race or EC2's eventual consistency
// can cause. An invalid request and a group over its rule quota are Rejected.
// Any other error is returned unchanged. That includes missing permissions,
// which can be fixed without changing the input.
func Classify(err error) error {
	if err == nil {
		return nil
	}
	var api smithy.APIError
	if errors.As(err, &api) {
		switch api.ErrorCode() {
		case "InvalidPermission.Duplicate", "InvalidPermission.NotFound", "InvalidSecurityGroupRuleId.NotFound", "InvalidGroup.NotFound",
			"InternalError", "InternalFailure", "ServiceUnavailable", "Unavailable", "ConcurrentTagAccess":
			return errtypes.Mark(err, errtypes.Transient)
		case "InvalidParameter", "InvalidParameterValue", "InvalidParameterCombination", "MissingParameter", "ValidationError",
			"InvalidPermission.Malformed", "InvalidGroupId.Malformed", "InvalidPrefixListId.Malformed",
			"InvalidSecurityGroupRuleId.Malformed", "RulesPerSecurityGroupLimitExceeded":
			return errtypes.Mark(err, errtypes.Rejected)
		}
	}
	if retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool() {
		return errtypes.Mark(err, errtypes.Transient)
	}
	return err
}
