package kubeadmcfg

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamledit"
)

// A Component is a program that kubeadm configures.
type Component string

// The components. KubeProxy has feature gates but no extra arguments, and Etcd
// has extra arguments but none of Kubernetes' feature gates.
const (
	APIServer         Component = "kube-apiserver"
	ControllerManager Component = "kube-controller-manager"
	Scheduler         Component = "kube-scheduler"
	Etcd              Component = "etcd"
	Kubelet           Component = "kubelet"
	KubeProxy         Component = "kube-proxy"
)

// argsHome returns the documents and the field that hold the component's extra
// arguments.
func (c Component) argsHome() (kinds []Kind, keys []string, err error) {
	cluster := []Kind{ClusterConfiguration}
	switch c {
	case APIServer:
		return cluster, []string{"apiServer", "extraArgs"}, nil
	case ControllerManager:
		return cluster, []string{"controllerManager", "extraArgs"}, nil
	case Scheduler:
		return cluster, []string{"scheduler", "extraArgs"}, nil
	case Etcd:
		return cluster, []string{"etcd", "local", "extraArgs"}, nil
	case Kubelet:
		return []Kind{InitConfiguration, JoinConfiguration}, []string{"nodeRegistration", "kubeletExtraArgs"}, nil
	case KubeProxy:
		return nil, nil, fault(errtypes.Unsupported, "kubeadm passes no extra arguments to kube-proxy", "patch the KubeProxyConfiguration")
	}
	return nil, nil, fault(errtypes.NotFound, fmt.Sprintf("there is no component %.40q", string(c)),
		"the components are kube-apiserver, kube-controller-manager, kube-scheduler, etcd, kubelet and kube-proxy")
}

// SetArg makes value the only value of the component's flag. name has no
// dashes before it. Each document gets the form of its API version: a mapping in
// v1beta3, and a list from v1beta4. The kubelet's arguments are set in both the
// InitConfiguration and the JoinConfiguration, if the file has both.
//
// An extra argument replaces kubeadm's own flag of that name. To add a feature
// gate to those that are set, use [File.SetFeatureGates].
func (f *File) SetArg(c Component, name, value string) error {
	return f.writeArg(c, name, value, func(args argList) error { return args.set(name, value) })
}

// AppendArg is like [File.SetArg], but keeps the flag's other values, for a flag
// that can be repeated. v1beta3 cannot repeat one, so there a second value fails
// with [errtypes.Unsupported].
func (f *File) AppendArg(c Component, name, value string) error {
	return f.writeArg(c, name, value, func(args argList) error { return args.add(name, value) })
}

// RemoveArg removes every value of the component's flag.
func (f *File) RemoveArg(c Component, name string) error {
	return f.edit(func() error {
		return f.eachArgList(c, func(_ document, args argList) error {
			// Asking for "--v" or "v=2" must not pass for the removal of v.
			meant, _, _ := strings.Cut(strings.TrimLeft(name, "-"), "=")
			if len(args.values(name)) == 0 && len(args.values(meant)) > 0 {
				return refusal(argNameRule(name), args.Place)
			}
			return args.remove(name)
		})
	})
}

func (f *File) writeArg(c Component, name, value string, write func(argList) error) error {
	return f.edit(func() error {
		return f.eachArgList(c, func(d document, args argList) error {
			if fault := gravest(argNameRule(name), argValueFault(name, value)); fault != nil {
				return refusal(fault, args.Place)
			}
			if c == Etcd {
				if err := d.needLocalEtcd(); err != nil {
					return err
				}
			}
			return write(args)
		})
	})
}

// eachArgList edits the component's arguments in each document that can have them.
func (f *File) eachArgList(c Component, edit func(document, argList) error) error {
	kinds, keys, err := c.argsHome()
	if err != nil {
		return err
	}
	docs, err := f.editableAmong(kinds...)
	if err != nil {
		return err
	}
	for _, d := range docs {
		at, err := d.field(keys...)
		if err != nil {
			return err
		}
		args := d.args(at)
		if err := args.editable(); err != nil {
			return err
		}
		if err := edit(d, args); err != nil {
			return err
		}
	}
	return nil
}

// An argList is the extra arguments of one component, in either form.
type argList struct {
	yamledit.Place
	mapping bool // the document's API version wants a mapping, not a list
}

func (d document) args(at yamledit.Place) argList { return argList{at, d.apiVersion == v1beta3} }

// An arg is one extra argument.
type arg struct {
	name         string
	whole, value yamledit.Place // the same in a mapping
}

// all returns the arguments in order, whichever form they have.
func (l argList) all() []arg {
	var all []arg
	for name := range l.Node().Fields() {
		all = append(all, arg{name, l.Key(name), l.Key(name)})
	}
	for i, item := range l.Node().Items() {
		all = append(all, arg{item.Get("name").Text(), l.Index(i), l.Index(i).Key("value")})
	}
	return all
}

// values returns the places of a flag's values.
func (l argList) values(name string) []yamledit.Place {
	var values []yamledit.Place
	if l.Node().Get(name) != nil {
		values = append(values, l.Key(name))
	}
	for i, item := range l.Node().Items() {
		if item.Get("name").Text() == name {
			values = append(values, l.Index(i).Key("value"))
		}
	}
	return values
}

// last returns the last value of a flag, or "".
func (l argList) last(name string) string {
	values := l.values(name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1].Node().Text()
}

// formFault reports arguments that are not in the form of their API version.
func (l argList) formFault() *errtypes.Finding {
	kind, hint := yamledit.KindSequence, `from v1beta4, each argument is an item with "name:" and "value:"`
	if l.mapping {
		kind, hint = yamledit.KindMapping, `in v1beta3, each argument is a "name: value" line`
	}
	f := findingIn(l.Expect(kind))
	if f != nil {
		f.Hint = hint
	}
	return f
}

func (l argList) editable() error {
	if f := l.formFault(); f != nil {
		return f
	}
	for _, item := range l.Items() {
		if err := item.Expect(yamledit.KindMapping); err != nil {
			return err
		}
		for _, key := range []string{"name", "value"} {
			if err := mistyped(item, extraArgs.elem, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l argList) set(name, value string) error {
	if l.mapping {
		return setScalar(l.Key(name), yamledit.String(value))
	}
	first := -1
	err := deleteItems(l.Place, func(i int, item *yamledit.Node) bool {
		named := item.Get("name").Text() == name
		if named && first < 0 {
			first = i
		}
		return named && i != first
	})
	if err != nil {
		return err
	}
	if first < 0 {
		return l.Append(argItem(name, value))
	}
	// With a mergeMethod, the value would be only a part of the flag.
	if err := l.Index(first).Key("mergeMethod").Delete(); err != nil {
		return err
	}
	return setScalar(l.Index(first).Key("value"), yamledit.String(value))
}

func (l argList) add(name, value string) error {
	values := l.values(name)
	if i := slices.IndexFunc(values, func(at yamledit.Place) bool { return at.Node().Text() == value }); i >= 0 {
		return setScalar(values[i], yamledit.String(value)) // It may lack its quotes.
	}
	switch {
	case !l.mapping:
		return l.Append(argItem(name, value))
	case len(values) > 0:
		return values[0].Finding(errtypes.Unsupported, "the flag has a value, and v1beta3 cannot give it a second", migrateHint)
	}
	return l.set(name, value)
}

func (l argList) remove(name string) error {
	if l.mapping {
		return l.Key(name).Delete()
	}
	return deleteItems(l.Place, func(_ int, item *yamledit.Node) bool { return item.Get("name").Text() == name })
}

func argItem(name, value string) *yamledit.Node {
	return yamledit.Mapping(
		yamledit.Field{Key: "name", Value: yamledit.String(name)},
		yamledit.Field{Key: "value", Value: yamledit.String(value)},
	)
}
