// Package awsnames validates the names of AWS resources, and makes names that
// are valid, stable and unlikely to collide.
//
// Two names that are simply cut to fit can become equal, and two clusters then
// share a load balancer. [Generate] leaves a valid name alone, and adds a hash
// of the whole input to any name that it has to cut or clean. [GenerateFrom]
// makes one name of several parts. [Validate] checks
// one name against AWS's documented rule, and [Check] finds the collisions in a
// set.
//
// The name that Generate returns for an input never changes between releases,
// because a new name replaces the resource. docs/awsnames.md gives the
// algorithm for other languages.
//
// The rules come from AWS's documentation and the Terraform provider. Nothing
// was run against AWS itself.
package awsnames

import "github.com/clustercfg/clustercfg/errtypes"

// The reasons that only this package reports.
const (
	ReasonReserved    errtypes.Reason = "Reserved"    // AWS keeps the name, its start or its end for itself
	ReasonCollision   errtypes.Reason = "Collision"   // two names are one resource
	ReasonNotPortable errtypes.Reason = "NotPortable" // allowed by the documented rule, but not by the strictest
)
