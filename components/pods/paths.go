package pods

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/clustercfg/clustercfg/components"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/collect"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

var ruleUnmountedPath = rules.Add(errtypes.RuleInfo{
	Rule: "pod/unmounted-path", Reason: errtypes.NotFound, Whole: true, Former: []errtypes.Rule{"kubeadm/unmounted-path"},
	Summary: "A flag names a file that is on none of the container's volumes, or a log on a read-only one.",
	Detail: "A container sees only what is mounted. In a kubeadm config, add the path to the component's extraVolumes. " +
		"It is only a warning if the image is not the program's own, and so may hold the file.",
	Bad:  scheduler(", --config=/etc/scheduler/config.yaml", ""),
	Good: scheduler(", --config=/etc/scheduler/config.yaml", mounted("config", "readOnly")),
})

// A Mount is a file or folder that a container can see.
type Mount struct {
	Path     string
	ReadOnly bool
	// Position is where the mount is written, if it is.
	Position errtypes.Position
}

// Holds reports whether a file is, or may be, on one of the mounts.
func Holds(mounts []Mount, file string) bool {
	fs := filesystemOf(mounts)
	_, held := fs.holder(resolve("/", file))
	return held || fs.unknown || placeholder.In(file)
}

// A filesystem is what a container can see.
type filesystem struct {
	mounts map[string]mount // by full path
	// unknown is true if a malformed mount or a placeholder may stand for more.
	unknown    bool
	workingDir string
	// provided holds the folders that are there without a mount.
	provided []string
	// anyImage is true if the image is not the program's own, and so may hold any file.
	anyImage bool
	// hint says how to add a mount.
	hint string
}

type mount struct {
	Mount
	// emptyVolume is where the volume is written, if it is certain to start empty.
	emptyVolume errtypes.Position
}

func filesystemOf(mounts []Mount) *filesystem {
	fs := &filesystem{
		mounts:   map[string]mount{},
		provided: []string{"/dev", "/proc", "/sys", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/etc/ssl/certs"},
	}
	for _, m := range mounts {
		fs.add(mount{Mount: m})
	}
	return fs
}

func (fs *filesystem) add(m mount) {
	if fs.unknown = fs.unknown || placeholder.In(m.Path); m.Path != "" {
		fs.mounts[resolve("/", m.Path)] = m
	}
}

// holder returns the innermost mount that holds a file, whose path is full and clean.
func (fs *filesystem) holder(file string) (mount, bool) {
	for dir := file; ; dir = path.Dir(dir) {
		if m, ok := fs.mounts[dir]; ok || dir == "/" {
			return m, ok
		}
	}
}

// resolve returns the full path of a file. /var/run is a link to /run in many images.
func resolve(dir, file string) string {
	if !path.IsAbs(file) {
		file = path.Join(dir, file)
	}
	file = path.Join("/", file)
	if strings.HasPrefix(file+"/", "/var/run/") {
		return strings.TrimPrefix(file, "/var")
	}
	return file
}

// checkPaths reports the files in flags that the program cannot use. Unless the pod is
// certain to run as it is described, it only warns.
func (fs *filesystem) checkPaths(found *collect.Collector, args *components.Args, certain bool) {
	program := args.Program().Component
	for _, p := range args.Paths() {
		file, shown := resolve(fs.workingDir, p.Path), phrase.Quote(p.Path)
		report := func(fatal bool, reason errtypes.Reason, format, hint string, related errtypes.Position) {
			f := relate(p.Flag.Breaks(ruleUnmountedPath, fmt.Sprintf(format, shown, program, p.Flag.Name), hint), related)
			f.Reason = reason
			found.Record(ruleUnmountedPath, collect.ErrorIf(fatal && certain), f)
		}
		switch m, held := fs.holder(file); {
		case p.Dir && p.Written && !p.Fatal: // The program makes such a folder anew at each start.
		case !held && slices.ContainsFunc(fs.provided, func(dir string) bool { return strings.HasPrefix(file+"/", dir+"/") }):
		case fs.unknown && (!held || p.Written && m.ReadOnly), placeholder.In(fs.workingDir):
			found.Skip(p.Flag.Position, "whether a flag's path is mounted", "a volume is malformed, or holds a placeholder")
		case held && p.Written && m.ReadOnly:
			report(true, errtypes.Conflict, "%s is on a read-only mount, so %s cannot write it for --%s", "put it on a volume that is not readOnly", m.Position)
		case held && !p.Written && m.emptyVolume.Line > 0:
			report(p.Fatal, errtypes.NotFound, "%s is on a volume that starts empty, so %s cannot read it for --%s",
				"give that volume a hostPath, with its path indented under it", m.emptyVolume)
		case held:
		case p.Written:
			report(false, errtypes.NotFound, "no volume holds %s, so what %s writes for --%s is lost at each restart", fs.hint, errtypes.Position{})
		default:
			report(p.Fatal && !fs.anyImage, errtypes.NotFound, "no volume holds %s, so %s cannot read it for --%s", fs.hint, errtypes.Position{})
		}
	}
}
