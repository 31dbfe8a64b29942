// Package objref states once what a reference to a Kubernetes object may be, and
// enforces it in Go, in a CustomResourceDefinition and in a
// ValidatingAdmissionPolicy.
//
// A [Rule] judges a [Ref] written as group, kind and name, or as apiVersion,
// kind and name. It follows the API server's rules for each part, and is
// stricter only where a legal spelling is almost surely a mistake:
//
//   - a group may not look like a version, such as "v1";
//   - an apiVersion without a group must be "v1", the core group's only version;
//   - a kind is ASCII and, unless [Rule.Kinds] lists it, starts with a capital.
//
// No syntax tells "Ec2NodeClass" from "EC2NodeClass"; that takes a list of
// kinds. If one party knows them all, it sets Rule.Kinds and puts
// [Rule.CRDSchema] in the CRD. If several providers share the CRD, each adds its
// own kinds to a [Registry], which [Rule.Policy] consults.
//
// Nothing here contacts a cluster, so nothing says whether the object exists.
package objref
