// Package ec2 connects sgrules to the AWS SDK for Go v2. It converts between
// their types, applies rules to a security group with [Sync], and classifies
// AWS's errors with [Classify].
//
// It was tested against moto and a fake client, never against real AWS.
package ec2
