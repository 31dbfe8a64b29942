package containerdcfg

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

// The cgroup drivers, as the kubelet's cgroupDriver names them.
const (
	Systemd  = "systemd"
	Cgroupfs = "cgroupfs"
)

const cgroupKey = "SystemdCgroup"

// isRunc reports whether a runtime has the options of runc.
func (r reading) isRunc(runtime *node) bool {
	kind := runtime.get("runtime_type").value()
	return kind == runcType || kind == "" && (runtime == nil || runtime.key == "runc")
}

// CgroupDriver returns the driver of the default runtime: [Systemd] or [Cgroupfs]. The
// Setting is zero if that cannot be told: the runtime is not runc, the releases of
// containerd disagree, or the file is open and does not set it.
func (f *File) CgroupDriver(opts CheckOptions) cluster.Setting[string] {
	doc := f.document()
	readings, err := doc.readings(opts)
	if err != nil {
		return cluster.Setting[string]{}
	}
	driver := readings[0].driver()
	differs := func(r reading) bool { return r.driver().Value != driver.Value }
	if slices.ContainsFunc(readings, differs) || driver.Default && doc.isOpen(opts) {
		return cluster.Setting[string]{}
	}
	return driver
}

func (r reading) driver() cluster.Setting[string] {
	runtime := r.defaultRuntime()
	at := runtime.get("options", cgroupKey)
	if !r.isRunc(runtime) || at != nil && at.kind != unstable.Bool {
		return cluster.Setting[string]{}
	}
	s := cluster.Setting[string]{Value: Cgroupfs, Default: at == nil, Field: cgroupKey, Position: r.text.Position(cmp.Or(at, runtime, r.root).keyAt.start)}
	if at.value() == "true" {
		s.Value = Systemd
	}
	return s
}

// SetCgroupDriver sets the driver, [Systemd] or [Cgroupfs], of each runtime that is
// runc or takes its options. It must be the kubelet's. The key goes where the file's
// version of config has it, with the sections that it needs.
func (f *File) SetCgroupDriver(driver string) error {
	if driver != Systemd && driver != Cgroupfs || f == nil {
		return &errtypes.Finding{Reason: errtypes.InvalidValue, Message: phrase.Quote(driver) + " is not a cgroup driver", Hint: "give systemd or cgroupfs"}
	}
	doc, value := f.document(), strconv.FormatBool(driver == Systemd)
	var splices []errtypes.Splice
	if doc.text.Blank() != nil {
		splices = append(splices, errtypes.Splice{Text: "version = 2\n"})
	}
	r := doc.newest()
	if splices != nil {
		r.version = 2
	}
	if r.defaultRuntime() == nil && r.defaultRuntimeName() == "runc" {
		splices = append(splices, r.addRunc(value))
	}
	for _, runtime := range r.containerd("runtimes").all() {
		if r.isRunc(runtime) {
			splices = append(splices, r.setOption(runtime, value))
		}
	}
	edited, err := doc.spliced(splices)
	if err != nil || (&File{doc: edited}).CgroupDriver(CheckOptions{}).Value != driver {
		return r.refusal(err)
	}
	if !bytes.Equal(edited.text.Content(), doc.text.Content()) {
		f.doc = edited
	}
	return nil
}

func (d *document) newest() reading {
	readings, _ := d.readings(CheckOptions{}) // Only an option can be wrong.
	return readings[len(readings)-1]
}

func (r reading) refusal(cause error) error {
	at := cmp.Or(r.defaultRuntime(), r.containerd("default_runtime_name"), r.root)
	f := r.finding(at, "the cgroup driver cannot be set so that every release of containerd reads it", "give the file a version, and its sections the names of that version")
	if f.Reason, f.Cause = errtypes.Unsupported, cause; cause != nil {
		f.Message, f.Hint = "the runtime's options cannot be added to", "write them as a section, with a [header] of their own"
	} else if runtime := r.defaultRuntime(); !r.isRunc(runtime) || runtime == nil && at != r.root {
		f.Message, f.Hint = "the default runtime is not of the type "+runcType+", so it has no "+cgroupKey, ""
	}
	return f
}

// addRunc appends the runtime runc. containerd 1.x would leave it no type by default.
func (r reading) addRunc(value string) errtypes.Splice {
	runtime := dotted("plugins", r.sectionName(), "containerd", "runtimes", "runc")
	if runtimes := r.containerd("runtimes"); runtimes != nil {
		runtime = runtimes.path() + ".runc"
	}
	return r.appended(fmt.Sprintf("[%[1]s]\n  runtime_type = %[2]q\n\n[%[1]s.options]\n  %[3]s = %[4]s\n", runtime, runcType, cgroupKey, value))
}

func (r reading) setOption(runtime *node, value string) errtypes.Splice {
	options, text := runtime.get("options"), r.text.Content()
	if at := options.get(cgroupKey); at != nil {
		return errtypes.Splice{Start: at.valueAt.start, End: at.valueAt.end, Text: value}
	}
	if options == nil || options.kind != unstable.Table {
		return r.appended(fmt.Sprintf("[%s.options]\n  %s = %s\n", runtime.path(), cgroupKey, value))
	}
	indent := r.indentAt(options.keyAt.start) + "  "
	if len(options.children) > 0 {
		indent = r.indentAt(options.children[0].keyAt.start)
	}
	end := len(text)
	if i := bytes.IndexAny(text[options.keyAt.end:], "\r\n"); i >= 0 {
		end = options.keyAt.end + i
	}
	return errtypes.Splice{Start: end, End: end, Text: "\n" + indent + cgroupKey + " = " + value}
}

func (d *document) indentAt(offset int) string {
	line := d.text.Content()[bytes.LastIndexByte(d.text.Content()[:offset], '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *document) appended(section string) errtypes.Splice {
	text := d.text.Content()
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		section = "\n" + section
	}
	return errtypes.Splice{Start: len(text), End: len(text), Text: "\n" + section}
}

// spliced returns the document with the splices made, in its own line ends.
func (d *document) spliced(splices []errtypes.Splice) (*document, error) {
	slices.SortStableFunc(splices, func(a, b errtypes.Splice) int { return cmp.Compare(a.Start, b.Start) })
	if bytes.Contains(d.text.Content(), []byte("\r\n")) {
		for i := range splices {
			splices[i].Text = strings.ReplaceAll(splices[i].Text, "\n", "\r\n")
		}
	}
	text, err := errtypes.Fix{Splices: splices}.Apply(d.text.Content())
	if err != nil {
		return nil, err
	}
	return parse(d.text.With(text))
}
