package embedded_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"text/template"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/checker"
	"github.com/clustercfg/clustercfg/conformance/internal/lab"
	"github.com/clustercfg/clustercfg/errtypes"
)

// An outline is a config from which templates are made. In a line, "A ¦ B" is a choice of
// which the first is sound, and «X» is a value that an expression may write. A line that
// starts with "!" is always there, and one with "?" seldom is, since it brings a fault.
type outline struct{ file, text string }

var outlines = []outline{
	{"kubeadm.yaml", `!apiVersion: kubeadm.k8s.io/v1beta4
!kind: ClusterConfiguration
!kubernetesVersion: «v1.34.3» ¦ kubernetesVersion: v1.31.4
controlPlaneEndpoint: «api.test»:«6443» ¦ controlPlaneEndpoint: api.test:70000
apiServer:
  certSANs: [«a.test», «10.0.0.9»] ¦ certSans: [«a.test»] ¦ certSANs: ["a b"]
  extraArgs:
    - {name: audit-log-maxage, value: "«30»"} ¦ - {name: audit-log-maxage, value: soon}
    - name: «profiling» ¦ - name: cloud-provider ¦ - name: anonymus-auth
      !value: "«false»"
?apiServer:
  !certSANs: [b.test]
networking:
  podSubnet: «10.244.0.0»/«16» ¦ podSubnet: 10.244.0.0/33 ¦ podSubnet: 10.96.0.0/16
  serviceSubnet: «10.96.0.0/12» ¦ serviceSubnet: 10.244.0.0/20
  dnsDomain: «cluster.local» ¦ dnsDomain: a..b
etcd:
  local:
    dataDir: «/var/lib/etcd» ¦ datadir: /x
  ?external:
    !endpoints: [«https://10.0.0.1:2379»]`},
	{"kubelet.yaml", `!apiVersion: kubelet.config.k8s.io/v1beta1
!kind: KubeletConfiguration
maxPods: «110» ¦ maxPods: many
cgroupDriver: «systemd» ¦ cgroupDriver: system
imageGCHighThresholdPercent: «95» ¦ imageGCHighThresholdPercent: 50
imageGCLowThresholdPercent: «70» ¦ imageGCLowThresholdPercent: 90
clusterDNS:
  - «10.96.0.10»
?maxPods: 30
featureGates:
  «RotateKubeletServerCertificate»: «true» ¦ NoSuchGate: true
authentication:
  anonymous:
    enabled: «false» ¦ enabled: "no"`},
	{"etc/rancher/k3s/config.yaml", `!write-kubeconfig-mode: "«0644»"
cluster-cidr: «10.42.0.0/16» ¦ cluster-cidr: 10.43.0.0/16 ¦ cluster-cidr: 10.42.0.0
service-cidr: «10.43.0.0/16» ¦ service-cidr: 10.50.0.0/16
cluster-dns: «10.43.0.10» ¦ cluster-dns: 10.50.0.10
flannel-backend: «vxlan» ¦ flannel-backend: vxlam
tls-san:
  - «api.test»
kube-apiserver-arg:
  - audit-log-maxage=«30» ¦ - anonymus-auth=«false» ¦ - audit-log-maxage=soon`},
	{"admin.kubeconfig", `!apiVersion: v1
!kind: Config
current-context: «one» ¦ current-context: two
!clusters:
  !- cluster:
      !server: https://«api.test»:«6443» ¦ server: https://api.test:70000
      insecure-skip-tls-verify: «false» ¦ insecure-skip-tls-verify: maybe
    !name: «one»
contexts:
  - context: {cluster: «one», user: «me»} ¦ - context: {cluster: two, user: me}
    !name: «one»
users:
  - name: «me»
    !user: {token: «abc»}
  ?- name: me
    !user: {}`},
	{"Corefile", `!«.»:53 {
  errors ¦ errors a b c
  kubernetes «cluster.local» {
    pods «insecure» ¦ pods sometimes
    ttl «30» ¦ ttl soon
  hosts {
    «10.0.0.1» «a.test»
    fallthrough
    ?10.0.0.2 b.test
  forward . «10.0.0.2» ¦ forward . ¦ forwrd . «10.0.0.2»
  cache «30» ¦ cache -1
  reload
  ?kubernetes other.local
?.:53 {
  !whoami`},
	{"etc/containerd/config.toml", `!version = «2» ¦ version = 9
![plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "«registry.test/pause:3.10»" ¦ sandbox_image = 3
?sandbox_image = "other"
![plugins."io.containerd.grpc.v1.cri".containerd]
default_runtime_name = "«runc»" ¦ default_runtime_name = "crun"
![plugins."io.containerd.grpc.v1.cri".containerd.runtimes.«runc»]
runtime_type = "«io.containerd.runc.v2»"
![plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
SystemdCgroup = «true» ¦ SystemdCgroup = "true" ¦ systemdCgroup = «true»`},
}

// A language is how one tool writes each construct, and how it is run.
type language struct {
	name, ext, value       string
	ifThen, otherwise, end string
	loop, endLoop          string
	conditions             [][2]string // each with one that excludes it
	render                 func(*testing.T, []job) [][]string
}

// A job is a template, and the inputs with which to render it.
type job struct {
	Text   string
	Inputs []map[string]any
}

var jinjaConditions = [][2]string{{"a", "not a"}, {"b", "not b"}, {"a or b", "not a and not b"}, {"n > 1", "n <= 1"}, {"m == 'x'", "m == 'y'"}}

var languages = []language{
	{"Jinja2", ".j2", "{{ %s }}", "{%% if %s %%}", "{% else %}", "{% endif %}", "{% for i in range(n - 1) %}", "{% endfor %}", jinjaConditions, withJinja(false)},
	{"Jinja2 as in Ansible", ".j2", "{{ %s }}", "{%% if %s %%}", "{% else %}", "{% endif %}", "{% for i in range(n - 1) %}", "{% endfor %}", jinjaConditions, withJinja(true)},
	{
		"Go", ".gotmpl", "{{ $.%s }}", "{{- if %s }}", "{{- else }}", "{{- end }}", "{{- range $.list }}", "{{- end }}",
		[][2]string{{"$.a", "not $.a"}, {"$.b", "not $.b"}, {"or $.a $.b", "not (or $.a $.b)"}, {"gt $.n 1", "le $.n 1"}, {`eq $.m "x"`, `eq $.m "y"`}}, withGo,
	},
	{
		"OpenTofu", ".tftpl", "${%s}", "%%{ if %s ~}", "%{ else ~}", "%{ endif ~}", "%{ for i in list ~}", "%{ endfor ~}",
		[][2]string{{"a", "!a"}, {"b", "!b"}, {"a || b", "!a && !b"}, {"n > 1", "n <= 1"}, {`m == "x"`, `m == "y"`}}, withTofu,
	},
	{name: "envsubst", ext: ".template", value: "${%s}", render: withEnvsubst},
}

func withJinja(trimBlocks bool) func(*testing.T, []job) [][]string {
	const program = `import json, sys, jinja2
trim, jobs = json.load(sys.stdin)
env = jinja2.Environment(trim_blocks=trim, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
json.dump([list(map(env.from_string(j["Text"]).render, j["Inputs"])) for j in jobs], sys.stdout)`
	return func(t *testing.T, jobs []job) (outputs [][]string) {
		request, err := json.Marshal([]any{trimBlocks, jobs})
		require.NoError(t, err)
		cmd := lab.Command(t, "jinja-python", "-c", program)
		cmd.Stdin = strings.NewReader(string(request))
		require.NoError(t, json.Unmarshal([]byte(lab.Run(t, cmd)), &outputs))
		return outputs
	}
}

func withGo(t *testing.T, jobs []job) [][]string {
	outputs := make([][]string, len(jobs))
	for i, j := range jobs {
		parsed := template.Must(template.New("").Option("missingkey=error").Parse(j.Text))
		for _, input := range j.Inputs {
			var out strings.Builder
			require.NoError(t, parsed.Execute(&out, input))
			outputs[i] = append(outputs[i], out.String())
		}
	}
	return outputs
}

func withTofu(t *testing.T, jobs []job) (outputs [][]string) {
	request, err := json.Marshal(jobs)
	require.NoError(t, err)
	cmd := lab.Command(t, "tofu", "console")
	cmd.Dir = t.TempDir()
	lab.WriteFile(t, cmd.Dir, "jobs", string(request))
	for i, j := range jobs {
		lab.WriteFile(t, cmd.Dir, strconv.Itoa(i), j.Text)
	}
	cmd.Stdin = strings.NewReader(`base64encode(jsonencode([for n, j in jsondecode(file("jobs")) : [for i in j.Inputs : templatefile(tostring(n), i)]]))`)
	var answer []byte // JSON holds bytes as base64.
	require.NoError(t, json.Unmarshal([]byte(lab.Run(t, cmd)), &answer))
	require.NoError(t, json.Unmarshal(answer, &outputs))
	return outputs
}

func withEnvsubst(t *testing.T, jobs []job) (outputs [][]string) {
	for _, j := range jobs {
		cmd := lab.Command(t, "envsubst")
		for name, value := range j.Inputs[0] {
			cmd.Env = append(cmd.Env, fmt.Sprint(name, "=", value))
		}
		cmd.Stdin = strings.NewReader(j.Text)
		outputs = append(outputs, []string{lab.Run(t, cmd)})
	}
	return outputs
}

// A templateWriter makes one template of an outline. Each literal line ends in a comment
// with its number, by which it is found in a rendering.
type templateWriter struct {
	language
	*rand.Rand
	lines  []string
	values map[string]any
}

func (w *templateWriter) expression(value string) string {
	name := "V" + strconv.Itoa(len(w.values))
	w.values[name] = value
	return fmt.Sprintf(w.value, name)
}

func (w *templateWriter) line(text string) {
	w.lines = append(w.lines, text+lineMark(len(w.lines)+1))
}

func lineMark(n int) string { return " # line " + strconv.Itoa(n) + "." }

func (w *templateWriter) statement(margin, text string) {
	if w.IntN(30) > 0 {
		margin = ""
	}
	w.lines = append(w.lines, margin+text)
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

// entries writes each line of the least margin, with the lines below it.
func (w *templateWriter) entries(lines []string) {
	for len(lines) > 0 {
		margin, n := marginOf(lines[0]), 1
		for n < len(lines) && len(marginOf(lines[n])) > len(margin) {
			n++
		}
		w.entry(margin, strings.TrimSpace(lines[0]), lines[1:n])
		lines = lines[n:]
	}
}

func (w *templateWriter) entry(margin, text string, below []string) {
	text, always := strings.CutPrefix(text, "!")
	text, seldom := strings.CutPrefix(text, "?")
	write := func() { w.plainEntry(margin, text, below) }
	switch shape := w.IntN(14); {
	case always:
		write()
	case seldom && w.IntN(3) > 0:
	case shape == 0 && below == nil: // An expression writes the line.
		sound, _, _ := strings.Cut(text, " ¦ ")
		w.lines = append(w.lines, margin+w.expression(strings.NewReplacer("«", "", "»", "").Replace(sound)))
	case shape > 5 || w.conditions == nil:
		write()
	case shape == 1:
		w.statement(margin, w.loop)
		write()
		w.statement(margin, w.endLoop)
	default:
		pair := w.conditions[w.IntN(len(w.conditions))]
		w.statement(margin, fmt.Sprintf(w.ifThen, pair[0]))
		write()
		switch shape {
		case 2:
			w.statement(margin, w.otherwise)
			write()
		case 3:
			w.statement(margin, w.end)
			w.statement(margin, fmt.Sprintf(w.ifThen, pair[1]))
			write()
		}
		w.statement(margin, w.end)
	}
}

func (w *templateWriter) plainEntry(margin, text string, below []string) {
	choices := strings.Split(text, " ¦ ")
	if text = choices[0]; w.IntN(5) == 0 {
		text = choices[w.IntN(len(choices))]
	}
	parts := strings.Split(text, "«")
	for i, part := range parts[1:] {
		value, rest, _ := strings.Cut(part, "»")
		if w.IntN(2) == 0 {
			value = w.expression(value)
		}
		parts[i+1] = value + rest
	}
	w.line(margin + strings.Join(parts, ""))
	if len(below) > 0 {
		w.entries(below)
	}
	if strings.HasSuffix(text, "{") {
		w.line(margin + "}")
	}
}

// inputs returns one for each way in which the conditions can turn out.
func (w *templateWriter) inputs() (inputs []map[string]any) {
	for i := range 24 {
		input := map[string]any{"a": i&1 > 0, "b": i&2 > 0, "n": 1 + i>>2&1, "list": make([]int, i>>2&1), "m": "xyz"[i>>3:][:1]}
		for name, value := range w.values {
			input[name] = value
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// A lineFault is an error of a rule in a line of the template.
type lineFault struct {
	line int
	rule errtypes.Rule
}

// A rendering is a text with its errors, by the template's lines.
type rendering struct {
	text      string
	faults    map[lineFault]bool
	malformed bool
}

func checkRendering(t *testing.T, name, text string) rendering {
	result, err := checker.Check(context.Background(), fstest.MapFS{name: {Data: []byte(text)}}, checker.Options{})
	require.NoError(t, err)
	r, lines := rendering{text: text, faults: map[lineFault]bool{}}, strings.Split(text, "\n")
	r.malformed = slices.ContainsFunc(result.Documents, func(d checker.Document) bool { return d.Status == checker.Unread })
	for _, f := range result.Findings {
		if f.Severity == errtypes.Error {
			_, mark, _ := strings.Cut(lines[max(f.Line, 1)-1], " # line ")
			line, _ := strconv.Atoi(strings.TrimRight(mark, ". ")) // It is 0 in a line that an expression wrote.
			r.faults[lineFault{line, f.Rule}] = true
		}
	}
	return r
}

// without returns the index of a rendering that has the fault's line and not the fault, or -1.
// One that cannot be read at all is refused too, but has no other errors.
func without(all []rendering, f lineFault) int {
	return slices.IndexFunc(all, func(r rendering) bool {
		return !r.malformed && !r.faults[f] && (f.line == 0 || strings.Contains(r.text, lineMark(f.line)))
	})
}

// faultsOfAll returns the faults that every rendering of their line has.
func faultsOfAll(all []rendering) map[lineFault]bool {
	inAll := map[lineFault]bool{}
	for _, r := range all {
		for f := range r.faults {
			if f.line > 0 && !r.malformed && without(all, f) < 0 {
				inAll[f] = true
			}
		}
	}
	return inAll
}

func TestAnErrorInATemplateIsOneInEveryRenderingOfItsLine(t *testing.T) {
	seeds := make([]uint64, 900)
	for i := range seeds {
		seeds[i] = uint64(i)
	}
	seeds = lab.Sample(seeds, 120)
	outlineOf := func(seed uint64) outline { return outlines[seed%uint64(len(outlines))] }
	for _, lang := range languages {
		t.Run(lang.name, func(t *testing.T) {
			var jobs []job
			for _, seed := range seeds {
				w := &templateWriter{language: lang, Rand: rand.New(rand.NewPCG(seed, 0)), values: map[string]any{}}
				w.entries(strings.Split(outlineOf(seed).text, "\n"))
				jobs = append(jobs, job{strings.Join(w.lines, "\n") + "\n", w.inputs()})
			}
			var renderings, reported, refuted, certain, found int
			for i, outputs := range lang.render(t, jobs) {
				seed, o, text := seeds[i], outlineOf(seeds[i]), jobs[i].Text
				var all []rendering
				for _, output := range slices.Compact(slices.Sorted(slices.Values(outputs))) {
					all = append(all, checkRendering(t, o.file, output))
				}
				renderings += len(all)
				inTemplate := checkRendering(t, o.file+lang.ext, text).faults
				for f := range inTemplate {
					if reported++; without(all, f) >= 0 {
						refuted++
						t.Errorf("seed %d: %v in\n%s\nis not in\n%s", seed, f, text, all[without(all, f)].text)
					}
				}
				for f := range faultsOfAll(all) {
					if certain++; inTemplate[f] {
						found++
					}
				}
			}
			t.Logf("%d renderings; %d errors, of which %d are refuted; %d found of the %d that every rendering of their line has", renderings, reported, refuted, found, certain)
			assert.Greater(t, 2*found, certain, "to report nothing is no way to pass")
		})
	}
}
