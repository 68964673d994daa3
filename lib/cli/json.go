package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"

	"code-browser/lib/safetext"
)

// WriteJSON writes record as one line. Whatever safetext would not put on a terminal is written as a \u escape, which
// leaves the value the same and the line safe to look at.
func WriteJSON[T any](w io.Writer, record T) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}
	_, err := w.Write(escapeHidden(line.Bytes()))
	return err
}

func escapeHidden(line []byte) []byte {
	if !bytes.ContainsFunc(line, func(r rune) bool { return r > '~' }) {
		return line
	}
	var safe []byte
	for rest := string(line); rest != ""; {
		glyph := safetext.Next(rest)
		if source := rest[:glyph.Size]; glyph.StandIn && source != "\n" {
			for _, unit := range utf16.Encode([]rune(source)) {
				safe = fmt.Appendf(safe, `\u%04x`, unit)
			}
		} else {
			safe = append(safe, source...)
		}
		rest = rest[glyph.Size:]
	}
	return safe
}
