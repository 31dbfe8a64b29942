// Package components predicts whether a Kubernetes program starts with the arguments,
// feature gates and config file that it is given, and edits its arguments. It knows
// kube-apiserver, kube-controller-manager, kube-scheduler, the kubelet and kube-proxy, in
// each release that [Releases] lists, and needs neither them nor a network.
//
// Start with a [Program]. [Program.CheckCommandLine] and [Program.CheckConfig] return a
// report, and [Program.CommandLine] returns [Args] to read and edit. Package pods gives
// the Args of a container in a manifest.
//
// An error means that the program refuses to start. What is deprecated, or only
// likely to be refused, is a warning. What could not be checked, such as a value
// with a placeholder, is listed in the report as skipped.
//
// The arguments may be only a part of the command line, as kubeadm's extraArgs are.
// So a flag that every installer supplies is not reported as missing. The files
// that flags name are not read.
//
// [Holder], [Place] and [ConfigDocument] are how the other packages of this module hand in the
// arguments and configs that their formats hold.
package components
