package k3scfg

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// A Component is a program that takes arguments from a key, such as kubelet-arg.
type Component = components.Component

// The components.
const (
	APIServer              = components.APIServer
	ControllerManager      = components.ControllerManager
	CloudControllerManager = components.CloudControllerManager
	Scheduler              = components.Scheduler
	Etcd                   = components.Etcd
	Kubelet                = components.Kubelet
	KubeProxy              = components.KubeProxy
)

func allComponents() []Component {
	return []Component{APIServer, ControllerManager, CloudControllerManager, Scheduler, Etcd, Kubelet, KubeProxy}
}

func argsKey(c Component) string { return string(c) + "-arg" }

// args returns a component's arguments in all of the node's files.
func (f *File) args(c Component) *components.Args {
	var places []components.Place
	for _, e := range f.inEffect(argsKey(c)) {
		if !e.value.hidden {
			places = append(places, components.Place(e.value.at))
		}
	}
	return f.argsAt(c, places)
}

// ownArgs returns the arguments that an edit can change.
func (f *File) ownArgs(c Component) *components.Args {
	var places []components.Place
	for _, e := range f.inEffect(argsKey(c)) {
		if e.value.file == f.own {
			places = append(places, components.Place(e.value.at))
		}
	}
	if places == nil {
		places = append(places, components.Place(f.home(argsKey(c))))
	}
	return f.argsAt(c, places)
}

// HeldArgs returns the arguments that another document, such as an object of Cluster API,
// adds to a node's config. Like [components.Program.Args], it is for the packages of this module.
func HeldArgs(distro Distro, program components.Program, places ...components.Place) *components.Args {
	return checking(CheckOptions{Open: true}).programArgs(distro, program, places)
}

func (f *File) argsAt(c Component, places []components.Place) *components.Args {
	distro, _ := f.distro()
	return f.programArgs(distro, components.Program{Component: c, Release: f.release()}, places)
}

func (f *File) programArgs(distro Distro, program components.Program, places []components.Place) *components.Args {
	c := program.Component
	holder := components.Holder{Form: components.Pairs, Distro: cmp.Or(distro, K3s), Open: f.opts.Check.Open, FlagsAreUsual: true}
	holder.Defaults = f.ownFlags(c, distro, program.Args(holder, places...))
	if c == Kubelet && distro != K3s { // pkg/logging/logging.go of RKE2
		holder.Consumed = strings.Fields(`add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr
			one-output skip-headers skip-log-headers stderrthreshold`)
	}
	args := program.Args(holder, places...)
	args.Force, args.CheckedLater = f.opts.Force, f.gated
	return args
}

// ownFlags returns those flags of pkg/daemons/control/server.go of k3s that a cluster
// relies on, and that an argument of the same name replaces.
func (f *File) ownFlags(c Component, distro Distro, written *components.Args) []components.Arg {
	if c == ControllerManager {
		return []components.Arg{{Name: "controllers", Value: "*,tokencleaner"}}
	}
	if c != APIServer {
		return nil
	}
	program := string(cmp.Or(distro, K3s))
	keys := path.Join(cmp.Or(f.last("data-dir").text, "/var/lib/rancher/"+program), "server", "tls")
	issuer := "https://kubernetes.default.svc." + cmp.Or(f.last(keyDomain).text, "cluster.local")
	own := []components.Arg{
		{Name: "allow-privileged", Value: "true"},
		{Name: "enable-bootstrap-token-auth", Value: "true"},
		{Name: "service-account-issuer", Value: issuer},
		{Name: "api-audiences", Value: issuer + "," + program},
	}
	if !written.Lookup("authorization-config").Set {
		own = append(own, components.Arg{Name: "authorization-mode", Value: "Node,RBAC"})
	}
	if !written.Lookup("service-account-signing-endpoint").Set {
		own = append(own, components.Arg{Name: "service-account-key-file", Value: keys + "/service.key"},
			components.Arg{Name: "service-account-signing-key-file", Value: keys + "/service.current.key"})
	}
	if distro != RKE2 { // RKE2 passes it as one more argument, which nothing replaces.
		own = append(own, components.Arg{Name: "enable-admission-plugins", Value: "NodeRestriction"})
	}
	return own
}

// Arg returns each value of a component's flag, in order. The name has no
// dashes before it. A flag without a value is "true".
func (f *File) Arg(c Component, name string) []cluster.Setting[string] {
	program := components.Program{Component: c}
	var values []cluster.Setting[string]
	for _, item := range f.items(argsKey(c)) {
		args := program.Args(components.Holder{Form: components.Pairs}, components.Place(item.at))
		if item.hidden { // No place leads to it.
			args = program.CommandLine([]string{"--" + strings.TrimPrefix(item.text, "--")})
		}
		for _, s := range args.Get(name) {
			values = append(values, settingAt(item, s.Value))
		}
	}
	return values
}

func (f *File) flagsOf(c Component) cluster.Flags {
	return func(name string) []cluster.Setting[string] { return f.Arg(c, name) }
}

// SetArg gives a component's flag one value, in place of any that the file has. One
// that is written with "+=" keeps that, and so the program's own value. SetArg refuses
// a flag or a value that the component would, and a value that
// drops one which the program passes itself, such as the plugin NodeRestriction.
func (f *File) SetArg(c Component, name, value string) error {
	return f.editArg(c, name, func(have []cluster.Setting[string]) bool { return len(have) == 1 && have[0].Value == value },
		func(args *components.Args) error { return args.Set(name, value) })
}

// AppendArg adds a value to a flag that takes several. It keeps the others, and the
// program's own.
func (f *File) AppendArg(c Component, name, value string) error {
	return f.editArg(c, name, func([]cluster.Setting[string]) bool {
		have := strings.Split(f.args(c).Lookup(name).Value, ",")
		return !slices.ContainsFunc(strings.Split(value, ","), func(item string) bool { return !slices.Contains(have, item) })
	}, func(args *components.Args) error { return args.Append(name, value) })
}

// RemoveArg removes every value of a component's flag, also where its name has
// underscores, or it stands under a former key such as kube-controller-arg. A flag
// that is not there is no error.
func (f *File) RemoveArg(c Component, name string) error {
	// A slip in the name, such as a dash before it, must not pass for a flag that is gone.
	bare := func(name string) string {
		name, _, _ = strings.Cut(name, "=")
		return strings.ReplaceAll(strings.Trim(name, "-+"), "_", "-")
	}
	return f.editArg(c, name, func(have []cluster.Setting[string]) bool {
		return len(have) == 0 && !slices.ContainsFunc(f.args(c).All(), func(a components.Arg) bool { return bare(a.Name) == bare(name) })
	}, func(args *components.Args) error { return args.Remove(name) })
}

func (f *File) editArg(c Component, name string, done func(have []cluster.Setting[string]) bool, change func(*components.Args) error) error {
	if all := allComponents(); !slices.Contains(all, c) {
		return &errtypes.Finding{Reason: errtypes.NotFound, Message: "there is no component " + phrase.Quote(string(c)), Hint: "use one of " + phrase.List(all, len(all))}
	}
	have := func() []cluster.Setting[string] { return f.Arg(c, name) }
	return f.edit(argsKey(c), func() bool { return done(have()) }, func() error { return change(f.ownArgs(c)) }, have)
}

func (c *checker) arguments() {
	for _, component := range allComponents() {
		items := c.given(argsKey(component))
		if slices.ContainsFunc(items, func(v value) bool { return v.hidden }) {
			c.Skip(items[0].position(), string(component)+"'s flags", "one file has their key twice; join the two lists")
		} else if len(items) > 0 {
			c.Merge(c.args(component).Check())
		}
	}
	if items := c.given("helm-controller-arg"); len(items) > 0 {
		c.Skip(items[0].position(), "the Helm controller's flags", "clustercfg has no list of them")
	}
}

// labelsAndTaints judges the keys that become flags of the kubelet.
func (c *checker) labelsAndTaints() {
	kubelet := components.Program{Component: Kubelet, Release: c.release()}
	for key, flag := range map[string]string{"node-label": "node-labels", "node-taint": "register-with-taints"} {
		for _, v := range slices.DeleteFunc(c.given(key), value.isTemplate) {
			for _, f := range errtypes.FindingsOf(kubelet.Validate(components.Arg{Name: flag, Value: v.text})) {
				c.Add(*v.place(&f))
			}
		}
	}
}
