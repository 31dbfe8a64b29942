// Package ec2 joins sgrules to the AWS SDK for Go v2. It converts between their
// types, brings a security group into line with [Sync], and classifies AWS's
// errors with [Classify].
//
// It was tested against moto and a fake client, never against real AWS.
package ec2
