package containerdcfg

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/internal/placeholder"
)

// The names of the CRI plugin, which containerd 2.0 split in three.
const (
	shortName   = "cri"
	longName    = "io.containerd.grpc.v1.cri"
	runtimeName = "io.containerd.cri.v1.runtime"
	imagesName  = "io.containerd.cri.v1.images"

	runcType = "io.containerd.runc.v2"
)

// A series is the releases of containerd that read a config in one way. Its value is the
// newest version of config that they read.
type series int

const (
	series1  series = 2
	series20 series = 3
	series23 series = 4
)

// describe names a run of series.
func describe(run []series) string {
	first := map[series]string{series1: "1.6", series20: "2.0", series23: "2.3"}[run[0]]
	last := map[series]string{series1: " to 1.7", series20: " to 2.2", series23: " and later"}[run[len(run)-1]]
	return "containerd " + first + last
}

func parseSeries(release string) (series, error) {
	parts := strings.SplitN(strings.TrimPrefix(release, "v")+".", ".", 3)
	minor, err := strconv.Atoi(parts[1])
	switch {
	case err == nil && parts[0] == "1":
		return series1, nil
	case err == nil && parts[0] == "2" && minor < 3:
		return series20, nil
	case err == nil && parts[0] == "2":
		return series23, nil
	}
	return 0, &errtypes.Finding{
		Reason: errtypes.InvalidValue, Field: "Containerd",
		Message: phrase.Quote(release) + " is not a version of containerd", Hint: "give one such as 1.7 or v2.1.5",
	}
}

// A reading is a config as one series understands it.
type reading struct {
	*document
	series  series
	version int
}

// readings returns how each series that may be given the config reads it.
func (d *document) readings(opts CheckOptions) ([]reading, error) {
	version := 1
	if written, err := strconv.Atoi(d.root.get("version").value()); err == nil {
		version = max(written, 1)
	} else if opts.KindPatch {
		version = 2
	} else if opts.Open || placeholder.In(d.root.get("version").value()) {
		version = d.impliedVersion()
	}
	if opts.Containerd != "" {
		s, err := parseSeries(opts.Containerd)
		return []reading{{d, s, version}}, err
	}
	var readings []reading
	for s := min(max(series(version), series1), series23); s <= series23; s++ {
		readings = append(readings, reading{d, s, version})
	}
	return readings, nil
}

// impliedVersion goes by the names of the plugins, where a template gives the version.
func (d *document) impliedVersion() int {
	switch plugins := d.root.get("plugins"); {
	case plugins.get(runtimeName) != nil, plugins.get(imagesName) != nil:
		return 3
	case plugins.get(longName) != nil:
		return 2
	}
	return 1
}

// oldNames returns the names under which the undivided CRI plugin's settings count.
func (r reading) oldNames() []string {
	switch {
	case r.series == series1 && r.version == 1:
		return []string{shortName}
	case r.series != series1 && r.version >= int(r.series): // Only an older config is converted.
		return nil
	case r.version == 1:
		return []string{shortName, longName}
	}
	return []string{longName}
}

// newNames returns the given part of the CRI plugin, if the series has it.
func (r reading) newNames(part string) []string {
	if r.series == series1 {
		return nil
	}
	return []string{part}
}

func (r reading) first(sections []string, keys ...string) *node {
	for _, section := range sections {
		if n := r.root.get("plugins", section).get(keys...); n != nil {
			return n
		}
	}
	return nil
}

// containerd returns a key of the CRI plugin's table "containerd".
func (r reading) containerd(key string) *node {
	return r.first(slices.Concat(r.newNames(runtimeName), r.oldNames()), "containerd", key)
}

func (r reading) registry() *node {
	return r.first(slices.Concat(r.oldNames(), r.newNames(imagesName)), "registry")
}

func (r reading) defaultRuntimeName() string {
	return cmp.Or(r.containerd("default_runtime_name").value(), "runc")
}

func (r reading) defaultRuntime() *node { return r.containerd("runtimes").get(r.defaultRuntimeName()) }

// isOpen reports whether something else adds to the config.
func (d *document) isOpen(opts CheckOptions) bool {
	return opts.Open || opts.KindPatch || len(d.root.get("imports").all()) > 0
}
