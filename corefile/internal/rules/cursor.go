package rules

import "github.com/clustercfg/clustercfg/corefile/internal/syntax"

// A cursor walks over tokens as a plugin's setup function does. CoreDNS hands a
// plugin the tokens of all its uses in one flat list, so a misplaced brace goes
// wrong in ways that a tree cannot show.
type cursor struct {
	tokens []syntax.Token
	at     int
	depth  int
}

func (c *cursor) token() *syntax.Token { return &c.tokens[c.at] }

// next moves to the next token, on whatever line.
func (c *cursor) next() bool {
	if c.at+1 == len(c.tokens) {
		return false
	}
	c.at++
	return true
}

// peekArg returns the next token if it is on the same line.
func (c *cursor) peekArg() *syntax.Token {
	if c.at+1 == len(c.tokens) || !syntax.SameLine(c.token(), &c.tokens[c.at+1]) {
		return nil
	}
	return &c.tokens[c.at+1]
}

// args takes up to limit tokens from the line. It stops before an opening brace,
// but takes a closing one for an argument.
func (c *cursor) args(limit int) []syntax.Token {
	start := c.at + 1
	for next := c.peekArg(); next != nil && next.Text != "{" && c.at+1-start < limit; next = c.peekArg() {
		c.at++
	}
	return c.tokens[start : c.at+1]
}

func (c *cursor) restOfLine() []syntax.Token { return c.args(len(c.tokens)) }

// nextOption moves to the next token of a block, which must open on this line.
func (c *cursor) nextOption() bool {
	if c.depth > 0 {
		if !c.next() {
			return false
		}
		switch c.token().Text {
		case "}":
			c.depth--
			return false
		case "{":
			c.at--
		default:
			return true
		}
	}
	if open := c.peekArg(); open == nil || open.Text != "{" {
		return false
	}
	c.at++
	if !c.next() || c.token().Text == "}" {
		return false
	}
	c.depth++
	return true
}
