package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/clustercfg/clustercfg/internal/template"
)

// A Command is a program with its arguments.
type Command struct {
	// Words start with the program, after any wrapper such as sudo.
	Words []Word
	// Input holds the words of the command whose output it reads.
	Input []Word

	reader *reader
	env    map[string]Word
}

// Program returns the name of the program without its folder, or "".
func (c Command) Program() string {
	if len(c.Words) == 0 {
		return ""
	}
	return path.Base(c.Words[0].Text())
}

// Env returns a variable that the script passes to the command. It works only while the
// command is being visited.
func (c Command) Env(name string) (Word, bool) {
	if value, ok := c.env[name]; ok || !c.reader.exported[name] {
		return value, ok
	}
	return c.reader.value(name, c.Words[0].start), true
}

// IsShell reports whether the program is a shell.
func (c Command) IsShell() bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "zsh"}, c.Program())
}

// wrappers run the rest of their words. Each has the letters of its options that take a value.
var wrappers = map[string]string{
	"sudo": "ugphCDRT", "${SUDO}": "ug", "${sudo}": "ug", "doas": "u", "env": "uC", "exec": "a", "nohup": "", "setsid": "", "nice": "n", "timeout": "sk",
}

// operands returns the words after the options. Those with one of the letters take a value.
func operands(words []Word, letters string) []Word {
	for len(words) > 0 && strings.HasPrefix(words[0].Text(), "-") {
		option := words[0].Text()
		if words = words[1:]; len(option) == 2 && strings.Contains(letters, option[1:]) && len(words) > 0 {
			words = words[1:]
		}
	}
	return words
}

func (c *Command) unwrap() {
	for {
		wrapper := c.Program()
		letters, wraps := wrappers[wrapper]
		if !wraps {
			return
		}
		rest := operands(c.Words[1:], letters)
		for ; len(rest) > 0; rest = rest[1:] {
			name, value, isAssignment := rest[0].Cut("=")
			if !isAssignment || !syntax.ValidName(name.Text()) {
				break
			}
			c.env[name.Text()] = value
		}
		if wrapper == "timeout" && len(rest) > 0 {
			rest = rest[1:]
		}
		if len(rest) == 0 { // as in "sudo -i", which is a shell
			return
		}
		c.Words = rest
	}
}

// script returns the script that the command's words give to a shell. isShell is true
// for an empty one too, in place of which the shell reads its input.
func (c Command) script() (script Word, isShell bool) {
	switch program := c.Program(); {
	case program == "ssh":
		words := operands(c.Words[1:], "bcDEeFIiJLlmOopQRSWw")
		for _, w := range operands(words[min(1, len(words)):], "io") {
			script.add(w)
			script.invent(" ", w.offset(len(w.data)))
		}
		return script, true
	case c.IsShell(), program == "su", program == "sudo":
		for i, w := range c.Words[:len(c.Words)-1] {
			if option := w.Text(); strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "--") && strings.HasSuffix(option, "c") {
				return c.Words[i+1], true
			}
		}
		return script, program == "su" || len(operands(c.Words[1:], "uo")) == 0 || c.Words[1].Text() == "-s"
	}
	return script, false
}

func (r *reader) run(c Command) {
	if len(c.Words) == 0 || r.functions[c.Words[0].Text()] {
		return
	}
	if script, _ := c.script(); len(script.data) > 0 {
		r.hold(script, Block{Name: ScriptName, Syntax: template.Plain})
	} else {
		r.visit(c)
	}
}
