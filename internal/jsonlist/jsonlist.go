// Package jsonlist writes a long JSON array without holding all of it in memory.
package jsonlist

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// Write writes frame as JSON, indented by two spaces. The last value of frame
// must be an empty array: Write fills it with item(0) to item(n-1), one at a time.
func Write[T any](w io.Writer, frame any, n int, item func(int) T) error {
	text, err := json.MarshalIndent(frame, "", "  ")
	if err != nil {
		return err
	}
	end := bytes.LastIndex(text, []byte("[]")) + len("[")
	line := text[bytes.LastIndexByte(text[:end], '\n')+1:]
	indent := string(line[:len(line)-len(bytes.TrimLeft(line, " "))])

	out := bufio.NewWriter(w) // It keeps the first error for Flush.
	_, _ = out.Write(text[:end])
	for i := range n {
		one, err := json.MarshalIndent(item(i), indent+"  ", "  ")
		if err != nil {
			return err
		}
		after := ","
		if i == n-1 {
			after = "\n" + indent
		}
		_, _ = out.WriteString("\n  " + indent + string(one) + after)
	}
	_, _ = out.WriteString(string(text[end:]) + "\n")
	return out.Flush()
}
