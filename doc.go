// Package clustercfg is the root of a library of small cluster-config
// primitives. An edit changes only what was asked, and what the real consumer
// would refuse or misread is refused first, by field and line.
//
// It has no API of its own. Import the packages that you need:
//
//   - kubeconfig edits, merges and safely saves kubeconfigs.
//   - kubeadmcfg writes, edits, upgrades and checks kubeadm configs.
//   - k3scfg edits and checks the config.yaml of k3s and RKE2.
//   - components predicts whether a Kubernetes program starts with its flags and config.
//   - yamledit edits any YAML or JSON by path.
//   - corefile renders, edits and checks CoreDNS Corefiles.
//   - awsnames makes valid, stable AWS names that do not collide.
//   - sgrules builds, checks and compares security groups and host firewalls.
//   - duration and objref enforce one rule alike in Go, Helm and the API server.
//   - pathutil expands "~" and checks executables and links.
//   - crosscheck finds the faults that show only between files.
//   - checker runs all checks on a whole repository, chart or node.
//   - errtypes holds the errors that all of them return.
package clustercfg
