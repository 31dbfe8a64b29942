package checker

import (
	"bytes"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/yamltree"
	"github.com/clustercfg/clustercfg/source"
)

var chartMarks = []string{"configBlock", "name: forward", "- zone:", `"zones"`}

// isChartValues recognises the values of the CoreDNS chart, or of RKE2's copy of it.
func isChartValues(n *yamltree.Node) bool {
	return areChartServers(n.Get("servers")) || areChartServers(n)
}

// areChartServers recognises their list of servers, which may have a file or variable of its own.
func areChartServers(list *yamltree.Node) bool {
	for _, server := range list.Items() {
		for _, plugin := range server.Get("plugins").Items() {
			isCommon := slices.Contains([]string{"errors", "forward", "kubernetes", "hosts"}, plugin.Get("name").Text())
			if isCommon && (server.Get("zones") != nil || server.Get("port") != nil) {
				return true
			}
		}
	}
	return false
}

// searchChart returns the Corefile that the chart writes for the values d.
func (r *run) searchChart(d *document) []*document {
	c := &collage{outer: d.object}
	for name := range d.object.Node().Get("extraConfig").Fields() {
		c.begin(d.object.Key("extraConfig", name))
		c.write(name)
		c.paste(" ", d.object.Key("extraConfig", name, "parameters"), "")
		c.write("\n")
	}
	servers := d.object
	if servers.Node().Kind() == yamltree.KindMapping {
		servers = servers.Key("servers")
	}
	for _, server := range servers.Items() {
		if !isPlainServer(server.Node()) {
			return d.notRead(formatNamed(Corefile), "the chart's servers", `some are not written out; check the output of "helm template" instead`)
		}
		c.writeServer(server, isForRKE2(d))
	}
	src, err := c.text()
	if err != nil {
		return d.failed(formatNamed(Corefile), err)
	}
	return r.search(d.holding(src, "Corefile"))
}

// isPlainServer reports whether a server has the chart's shape, with no placeholder in
// the place of a list or mapping.
func isPlainServer(server *yamltree.Node) bool {
	plain := server.Kind() == yamltree.KindMapping
	for _, list := range []*yamltree.Node{server.Get("zones"), server.Get("plugins")} {
		plain = plain && (list.Kind() == yamltree.KindNull || list.Kind() == yamltree.KindSequence)
		for _, item := range list.Items() {
			plain = plain && item.Kind() == yamltree.KindMapping && max(item.Get("parameters").Kind(), item.Get("configBlock").Kind()) <= yamltree.KindString
		}
	}
	return plain
}

func isForRKE2(d *document) bool {
	return bytes.Contains(d.file.src.Content(), []byte("rke2-coredns"))
}

func (c *collage) writeServer(server yamltree.Place, rke2 bool) {
	c.begin(server)
	if server.Node().Get("zones").Len() == 0 {
		c.write(".")
	}
	for i, zone := range server.Key("zones").Items() {
		if i > 0 {
			c.write(" ")
		}
		c.begin(zone)
		c.paste("", zone.Key("scheme"), "")
		if !c.paste("", zone.Key("zone"), "") {
			c.write(".")
		}
	}
	c.paste(":", server.Key("port"), "") // As in the chart, only the last zone gets it.
	c.write(" {\n")
	for _, plugin := range server.Key("plugins").Items() {
		c.paste("", plugin.Key("name"), "")
		if rke2 && plugin.Node().Get("name").Text() == "kubernetes" {
			c.write(" ${clusterDomain}") // RKE2's chart puts it before the other zones.
		}
		c.paste(" ", plugin.Key("parameters"), "")
		c.paste(" {\n", plugin.Key("configBlock"), "\n}")
		c.write("\n")
	}
	c.write("}\n")
}

// chartServer returns the container that the chart starts for its values.
func chartServer(values *yamltree.Node) dnsServer {
	s := dnsServer{corefile: "Corefile"}
	switch repository, tag := values.Get("image", "repository").Text(), values.Get("image", "tag").Text(); {
	case repository != "" && !strings.HasSuffix(repository, "coredns"):
		s.custom = true
	case tag != "":
		s.image = "coredns:" + tag
	default:
		s.stock = true
	}
	if values.Kind() != yamltree.KindMapping { // The other values are elsewhere.
		return dnsServer{corefile: s.corefile}
	}
	if values.Get("livenessProbe", "enabled").Text() != "false" {
		s.probes = append(s.probes, 8080)
	}
	if values.Get("readinessProbe", "enabled").Text() != "false" {
		s.probes = append(s.probes, 8181)
	}
	return s
}

// A collage is a text that is put together from the scalars of a YAML document.
type collage struct {
	outer  yamltree.Place
	data   []byte
	pieces []piece
}

// A piece is the value at a place. The text after it, up to the next, is the collage's own.
type piece struct {
	start, end int
	at         yamltree.Place
	src        *source.Text // nil unless the value is a string
}

func (c *collage) write(text string) { c.data = append(c.data, text...) }

// begin says which place the text that follows stands for.
func (c *collage) begin(at yamltree.Place) {
	c.pieces = append(c.pieces, piece{start: len(c.data), end: len(c.data), at: at})
}

// paste writes the scalar at a place between two texts, and reports whether there is one.
func (c *collage) paste(before string, at yamltree.Place, after string) bool {
	text := at.Node().Text()
	if text == "" || at.Node().Kind() == yamltree.KindNull {
		return false
	}
	c.write(before)
	src, _ := at.Nested() // A number has no text of its own.
	c.pieces = append(c.pieces, piece{len(c.data), len(c.data) + len(text), at, src})
	c.write(text + after)
	return true
}

// pieceAt returns the last piece that starts at or before an offset.
func (c *collage) pieceAt(offset int) piece {
	return c.pieces[max(sort.Search(len(c.pieces), func(i int) bool { return c.pieces[i].start > offset })-1, 0)]
}

// text returns the collage. It takes an edit that stays within one string.
func (c *collage) text() (src *source.Text, err error) {
	src, err = c.outer.Stream().Source().Nest(c.data, source.Holder{
		At: func(line, column int) errtypes.Position {
			if line == 0 || src == nil {
				return c.pieces[0].at.Position()
			}
			offset := src.Offset(line, column)
			p := c.pieceAt(offset)
			if p.src == nil {
				return p.at.Position()
			}
			return p.src.Position(min(offset-p.start, len(p.src.Content())))
		},
		Replace: func(data []byte) ([]byte, error) {
			same := 0
			for same < min(len(data), len(c.data)) && data[same] == c.data[same] {
				same++
			}
			if same == len(data) && same == len(c.data) {
				return c.outer.Stream().Source().Content(), nil
			}
			p := c.pieceAt(same)
			edited, within := bytes.CutSuffix(data[min(p.start, same):], c.data[p.end:])
			if !within || p.src == nil {
				return nil, errors.ErrUnsupported
			}
			return p.src.Wrap(edited)
		},
	})
	return src, err
}
