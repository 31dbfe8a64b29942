package podcheck

import (
	"fmt"
	"path"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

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

// withoutVolume reports whether a pod may have a file that is on none of its volumes:
// the image's CA certificates, and the token and CA of its service account.
func withoutVolume(file string) bool {
	return Provided(file) || strings.HasPrefix(file, "/etc/ssl/certs/") || strings.HasPrefix(file, "/run/secrets/")
}

// paths reports the files in flags that the program cannot use.
func (r *run) paths(mounts table[mount]) {
	dir := r.Place.Key("workingDir").Node().Text()
	for _, p := range r.Paths(r.Args) {
		if p.Dir && p.Written { // The program makes such a folder anew at each start.
			continue
		}
		report := func(certain bool, reason errtypes.Reason, message, hint string, related ...errtypes.Position) {
			f := p.Arg.Finding(ruleUnmountedPath, reason, message, hint)
			f.Related = related
			r.add(f, errorIf(certain))
		}
		const addVolume = "add it to the container's volumeMounts and to the pod's volumes"
		file, shown := resolve(dir, p.Path), phrase.Quote(p.Path)
		switch m, held := Holder(mounts.byKey, file); {
		case mounts.open || placeholder.In(dir):
			r.Skipped = append(r.Skipped, errtypes.Skip{
				Position: r.Place.Key("volumeMounts").Position(), What: "whether the flags' paths are mounted", Why: "a mount is malformed, or holds a placeholder",
			})
			return
		case held && p.Written && m.Key("readOnly").Node().Text() == "true":
			report(true, errtypes.Conflict, fmt.Sprintf("%s cannot write %s, which is on a read-only mount", r.Component, shown),
				"remove readOnly from that mount, or put the file on another volume", m.Key("readOnly").Position())
		case held && !p.Written && m.empty && r.alone:
			report(p.Fatal, errtypes.NotFound, fmt.Sprintf("%s cannot read %s, which is on a volume that starts empty", r.Component, shown),
				"give that volume a hostPath, with its path indented under it", m.volume.Position())
		case held, withoutVolume(file):
		case p.Written:
			report(false, errtypes.NotFound, fmt.Sprintf("no volume holds %s, so what %s writes there is lost at each restart", shown, r.Component), addVolume)
		default:
			report(p.Fatal && r.OwnImage, errtypes.NotFound, fmt.Sprintf("no volume holds %s, so %s cannot read it", shown, r.Component), addVolume)
		}
	}
}
