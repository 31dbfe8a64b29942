package checker

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/jsonlist"
	"github.com/clustercfg/clustercfg/internal/printable"
	"github.com/clustercfg/clustercfg/source"
)

// These are the parts of SARIF 2.1.0 that a result needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind  string            `json:"columnKind"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"` // must be last, for jsonlist
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifInvocation struct {
		Successful    bool        `json:"executionSuccessful"`
		Notifications []sarifNote `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNote struct {
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifResult struct {
		RuleID errtypes.Rule `json:"ruleId"`
		sarifNote
		Fingerprints map[string]string `json:"partialFingerprints"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   *sarifRegion  `json:"region,omitempty"`
		} `json:"physicalLocation"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// WriteSARIF writes the result as a SARIF 2.1.0 log, for code scanning. What was
// not checked is in the log's notifications.
func (r *Result) WriteSARIF(w io.Writer) error {
	if w == nil {
		return errNoWriter()
	}
	run := sarifRun{ColumnKind: "unicodeCodePoints", Invocations: []sarifInvocation{{Successful: true}}, Results: []sarifResult{}}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "clustercfg", []sarifRule{}
	broken := map[errtypes.Rule]bool{}
	for _, f := range r.Findings {
		broken[f.Rule] = true
	}
	for _, info := range allRules(r.rules) {
		if broken[info.Rule] {
			full := sarifMessage(strings.TrimSpace(info.Summary + " " + info.Detail))
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{string(info.Rule), sarifMessage(info.Summary), full, full})
		}
	}
	for _, s := range r.Skipped {
		note := sarifNote{"note", sarifMessage("not checked: " + s.What + ": " + s.Why), sarifLocations(s.Position, errtypes.Position{})}
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, note)
	}
	seen := map[string]int{}
	return jsonlist.Write(w, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}}, len(r.Findings), func(i int) sarifResult {
		f := r.Findings[i]
		f.File = cmp.Or(f.File, ".") // GitHub refuses a whole log in which one result has no location.
		result := sarifResult{RuleID: ruleOf(f), sarifNote: sarifNote{f.Severity.String(), sarifMessage(describe(f)), sarifLocations(f.Position, f.End)}}
		result.Fingerprints = map[string]string{"primaryLocationLineHash": fingerprint(f, seen)}
		for _, other := range f.Related {
			for _, location := range sarifLocations(other, errtypes.Position{}) {
				location.ID = len(result.Related) + 1
				result.Related = append(result.Related, location)
			}
		}
		for _, fix := range f.Fixes {
			if src := r.texts[f.File]; src != nil && !fix.Private {
				result.Fixes = append(result.Fixes, sarifFixOf(src, fix))
			}
		}
		return result
	})
}

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// fingerprint names a finding in a way that survives the moving of lines, and the rewording
// of messages. It takes nothing from a value, which might be guessed from its hash.
func fingerprint(f errtypes.Finding, seen map[string]int) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{f.File, string(ruleOf(f)), f.Field}, "\x00")))
	hash := hex.EncodeToString(sum[:8])
	seen[hash]++
	return hash + ":" + strconv.Itoa(seen[hash])
}

// ruleOf gives a finding that has no rule the name of its reason.
func ruleOf(f errtypes.Finding) errtypes.Rule { return cmp.Or(f.Rule, errtypes.Rule(f.Reason)) }

// sarifMessage escapes what SARIF would read as a placeholder or a link.
func sarifMessage(text string) sarifText {
	text = strings.ReplaceAll(strings.ReplaceAll(printable.Text(text), "{", "{{"), "}", "}}")
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{text}
}

func sarifURI(name string) sarifArtifact {
	u := url.URL{Path: path.Clean(name)}
	if path.IsAbs(name) {
		u.Scheme = "file"
	}
	return sarifArtifact{u.String()}
}

func sarifLocations(start, end errtypes.Position) []sarifLocation {
	if start.File == "" {
		return nil
	}
	var l sarifLocation
	l.Physical.Artifact = sarifURI(start.File)
	l.Physical.Region = &sarifRegion{max(start.Line, 1), start.Column, end.Line, end.Column}
	return []sarifLocation{l}
}

func sarifFixOf(src *source.Text, fix errtypes.Fix) sarifFix {
	change := sarifChange{Artifact: sarifURI(src.Name())}
	bom := src.Size() - len(src.Content())
	for _, s := range fix.Splices {
		start, end := src.Position(s.Start-bom), src.Position(s.End-bom)
		change.Replacements = append(change.Replacements, sarifReplacement{sarifRegion{start.Line, start.Column, end.Line, end.Column}, sarifText{s.Text}})
	}
	return sarifFix{sarifMessage(fix.Message), []sarifChange{change}}
}
