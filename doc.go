// Package clustercfg is the root of a library of small cluster-config
// primitives. An edit changes only what was asked, and what the real consumer
// would refuse or misread is refused first, by field and line.
//
// It has no API of its own. Import the packages that you need:
//
//   - kubeconfig edits, merges and safely saves kubeconfigs.
//   - pki makes CAs and certificates as kubeadm does.
//   - kubeadmcfg writes, edits, upgrades and checks kubeadm configs, and its
//     subpackages Cluster API's objects and kind's config.
//   - k3scfg edits and checks the config.yaml of k3s and RKE2.
//   - containerdcfg checks containerd's config.toml, and sets its cgroup driver.
//   - components predicts whether a Kubernetes program starts with its flags and config.
//   - yamledit edits any YAML or JSON by path.
//   - corefile renders, edits and checks CoreDNS Corefiles.
//   - awsnames makes valid, stable AWS names that do not collide.
//   - sgrules builds, checks and compares security groups and host firewalls.
//   - duration and objref enforce one rule alike in Go, Helm and the API server.
//   - pathutil expands "~" and checks executables and links.
//   - crosscheck finds the faults that show only between files.
//   - checker runs all checks on a whole repository, chart or node.
//   - source holds the text that they read, and the stores that it is edited in.
//   - cluster holds the values that pass between them.
//   - clustercfgtest helps to test a program that uses them.
//   - errtypes holds the errors that all of them return.
package clustercfg
