package main

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// An Agent shows which timeouts are in effect. It has the name and namespace of
// the ConfigMap. chart/crds/agent.yaml defines it.
type Agent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   AgentSpec   `json:"spec,omitzero"`
	Status AgentStatus `json:"status,omitzero"`
}

// AgentSpec lists the zones that the cluster's DNS is to forward.
type AgentSpec struct {
	Zones []Zone `json:"zones,omitempty"`
}

// A Zone is a DNS zone with the addresses of its servers.
type Zone struct {
	Name    string   `json:"name"`
	Servers []string `json:"servers"`
}

// AgentStatus is written only after a valid config was applied.
type AgentStatus struct {
	Timeouts   map[string]string  `json:"timeouts,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// AgentList is a list of agents.
type AgentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Agent `json:"items"`
}

func (a *Agent) clone() *Agent {
	var spec AgentSpec
	for _, zone := range a.Spec.Zones {
		spec.Zones = append(spec.Zones, Zone{zone.Name, slices.Clone(zone.Servers)})
	}
	return &Agent{a.TypeMeta, *a.DeepCopy(), spec, AgentStatus{maps.Clone(a.Status.Timeouts), slices.Clone(a.Status.Conditions)}}
}

// DeepCopyObject implements runtime.Object.
func (a *Agent) DeepCopyObject() runtime.Object { return a.clone() }

// DeepCopyObject implements runtime.Object.
func (l *AgentList) DeepCopyObject() runtime.Object {
	out := &AgentList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].clone())
	}
	return out
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	version := schema.GroupVersion{Group: "operator.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Agent{}, &AgentList{})
	metav1.AddToGroupVersion(scheme, version)
	return scheme, clientgoscheme.AddToScheme(scheme)
}
