package checker

import (
	"bytes"
	"encoding/json"
	"strings"
)

// jsonItems returns the objects of a text that is one or more Lists or objects in JSON, or nil.
// If a List is malformed from some item on, all the rest counts as that item.
func jsonItems(text []byte) (items []span) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) || !containsAny(text, `"apiVersion"`) {
		return nil
	}
	c := jsonCutter{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text}
	for c.next('{') {
		found := c.object()
		if found == nil {
			return nil
		}
		if items = append(items, found...); c.malformed || len(bytes.TrimSpace(text[c.offset():])) == 0 {
			return items
		}
	}
	return nil
}

// A jsonCutter finds where objects start and end, and keeps none of their values.
type jsonCutter struct {
	*json.Decoder
	text      []byte
	value     json.RawMessage // the last that was passed over
	malformed bool            // an item is
}

func (c *jsonCutter) offset() int { return int(c.InputOffset()) }

func (c *jsonCutter) next(want json.Delim) bool {
	token, err := c.Token()
	return err == nil && token == want
}

// object reads the rest of an object, and returns its items if it is a List, or else itself.
// It returns nil for what is no manifest.
func (c *jsonCutter) object() (items []span) {
	start, kind := c.offset()-1, ""
	for c.More() {
		switch key, err := c.Token(); {
		case err != nil, key == "sops":
			return nil
		case key == "kind":
			if c.Decode(&kind) != nil {
				return nil
			}
		case key == "items" && items == nil && c.next('['):
			if items = c.items(); c.malformed {
				return items
			} else if !c.next(']') {
				return nil
			}
		case key == "items", c.Decode(&c.value) != nil:
			return nil
		}
	}
	switch {
	case !c.next('}') || kind == "":
		return nil
	case strings.HasSuffix(kind, "List"):
		return items
	}
	return []span{{start, c.offset()}}
}

// items reads those of an array. The result is not nil.
func (c *jsonCutter) items() []span {
	items := []span{}
	for c.More() {
		rest := bytes.TrimLeft(c.text[c.offset():], ", \t\r\n")
		if c.malformed = c.Decode(&c.value) != nil; c.malformed {
			return append(items, span{len(c.text) - len(rest), len(c.text)})
		}
		items = append(items, span{c.offset() - len(c.value), c.offset()})
	}
	return items
}
