package yamltree

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// readsAsString reports whether Kubernetes takes the unquoted scalar s for a string.
func readsAsString(s string) bool {
	if len(s) > len("false") && isLetter(s[0]) {
		return true
	}
	var n Node
	return n.resolvePlain(s) && n.kind == KindString
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// resolvePlain gives n the meaning that Kubernetes gives the unquoted scalar s.
// It returns false for infinity and NaN, which JSON cannot hold.
func (n *Node) resolvePlain(s string) bool {
	n.kind, n.text = KindString, s
	switch s {
	case "", "~", "null", "Null", "NULL":
		n.kind, n.text = KindNull, ""
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		n.kind, n.text = KindBool, "true"
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		n.kind, n.text = KindBool, "false"
	default:
		if strings.IndexByte("+-.0123456789", s[0]) >= 0 {
			n.resolveNumber(s)
			return !isInfinityOrNaN(s)
		}
	}
	return true
}

func isInfinityOrNaN(s string) bool {
	switch s {
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return true
	}
	return false
}

// resolveNumber makes n a number if s is one.
func (n *Node) resolveNumber(s string) {
	// The errors below are costly, so spare them to the likes of 500m and 10.0.0.1.
	if strings.Trim(s, "0123456789abcdefABCDEFoOxX_+-.") != "" || strings.Count(s, ".") > 1 {
		return
	}
	if s[0] != '.' {
		s = strings.ReplaceAll(s, "_", "")
		if text, ok := parseInteger(s); ok {
			n.kind, n.text = KindNumber, text
			return
		}
	}
	f, err := strconv.ParseFloat(s, 64) // Without a "p", "n" or "i", it takes only what YAML does.
	if err != nil {
		return
	}
	if n.minusZero = f == 0 && math.Signbit(f); n.minusZero {
		f = 0 // "-0" would read back as the integer 0
	}
	if text, err := json.Marshal(f); err == nil {
		n.kind, n.text, n.float = KindNumber, string(text), true
	}
}

func parseInteger(s string) (string, bool) {
	base := 0
	if digits, ok := strings.CutPrefix(s, "0b"); ok {
		s, base = digits, 2 // which lets a sign follow the prefix, as in Kubernetes
	}
	if i, err := strconv.ParseInt(s, base, 64); err == nil {
		return strconv.FormatInt(i, 10), true
	}
	u, err := strconv.ParseUint(s, base, 64)
	return strconv.FormatUint(u, 10), err == nil
}

// resolveTagged gives n the meaning that Kubernetes gives the scalar s under an explicit
// tag. It returns false if s is not of that type.
func (n *Node) resolveTagged(tag, s string) bool {
	n.kind, n.text = KindString, s
	switch tag {
	case "!!null":
		return n.resolvePlain(s) && n.kind == KindNull
	case "!!bool":
		return n.resolvePlain(s) && n.kind == KindBool
	case "!!int":
		return n.resolvePlain(s) && n.kind == KindNumber && !n.float
	case "!!float":
		if !n.resolvePlain(s) || n.kind != KindNumber {
			return false
		}
		if !n.float {
			_, err := strconv.ParseInt(n.text, 10, 64)
			n.resolveNumber(n.text + ".0")
			return err == nil
		}
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(s)
		n.text = string([]rune(string(data))) // In JSON, each byte that is not UTF-8 becomes U+FFFD.
		return err == nil
	case "!!timestamp":
		return s != "" && (&yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: s}).Decode(new(time.Time)) == nil
	}
	return true
}

// asKey returns the string that Kubernetes makes of the scalar n as a key.
func (n *Node) asKey() string {
	if n.minusZero {
		return "-0"
	}
	if n.float {
		if f, err := strconv.ParseFloat(n.text, 64); err == nil {
			return strconv.FormatFloat(f, 'g', -1, 32)
		}
	}
	return n.text
}
