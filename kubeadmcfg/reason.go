package kubeadmcfg

import (
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg/internal/finding"
)

// The reasons that only this package reports.
const (
	// ReasonUnpinnedVersion means that kubeadm asks the internet which Kubernetes version to install.
	ReasonUnpinnedVersion errtypes.Reason = finding.ReasonUnpinnedVersion
	// ReasonDeprecated means that a later kubeadm will refuse a setting, or already does.
	ReasonDeprecated errtypes.Reason = finding.ReasonDeprecated
	// ReasonReplacesDefault means that an extra argument removes a default that clusters rely on.
	ReasonReplacesDefault errtypes.Reason = components.ReasonReplacesDefault
	// ReasonReordered means that some kubeadm releases write a repeated argument in another order.
	ReasonReordered errtypes.Reason = finding.ReasonReordered
	// ReasonIgnoredDocument means that kubeadm does not use a document, because the
	// file is for "kubeadm join" or turns kube-proxy off.
	ReasonIgnoredDocument errtypes.Reason = finding.ReasonIgnoredDocument
	// ReasonDropped means that a patch takes away items that it does not name.
	ReasonDropped errtypes.Reason = finding.ReasonDropped
	// ReasonSkippedRelease means that an upgrade spans more than one minor release,
	// which a cluster cannot do in one step.
	ReasonSkippedRelease errtypes.Reason = finding.ReasonSkippedRelease
)
