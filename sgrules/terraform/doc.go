// Package terraform reads security groups from the JSON of Terraform and
// OpenTofu, and writes them as configuration for the AWS provider.
//
// The reader joins aws_security_group and aws_default_security_group with
// aws_security_group_rule, aws_vpc_security_group_ingress_rule and
// aws_vpc_security_group_egress_rule, in the root module and all its children.
//
// An aws_vpc_security_group_rules_exclusive removes the rules that it does not
// list. A rule that a plan forgets (drops from the state without destroying it)
// is kept. Any other resource or action that could change a group's rules makes
// them unknown.
//
// In a plan, a group that has no ID yet is identified by its address.
// References to it are followed through variables and outputs. A rule becomes
// an [sgrules.UnknownRule] if it has a value known only after apply, an ID that
// passes through a local value, or an ID that could be that of several groups.
package terraform
