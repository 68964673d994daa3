package markdown

import "strings"

const suggestionInfo = "suggestion"

// WithSuggestion returns a body followed by a suggested replacement, if there is one, in a fenced block. That is how
// the two are edited as one text.
func WithSuggestion(body string, suggestion *string) string {
	if suggestion == nil {
		return body
	}
	fence := "```"
	for strings.Contains(*suggestion, fence) {
		fence += "`"
	}
	code := *suggestion
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	return strings.TrimSuffix(body, "\n") + "\n" + fence + suggestionInfo + "\n" + code + fence
}

// CutSuggestion undoes WithSuggestion, for the last such block that is complete.
func CutSuggestion(text string) (body string, suggestion *string) {
	b, _ := lastSuggestion(text)
	if b.end == 0 {
		return tidy(text), nil
	}
	return tidy(text[:b.start] + text[b.end:]), new(trimEnding(text[b.codeStart:b.codeEnd]))
}

// SuggestionUnclosed reports whether text ends inside a suggestion.
func SuggestionUnclosed(text string) bool {
	_, unclosed := lastSuggestion(text)
	return unclosed
}

// A block is where a fenced block and the code in it are.
type block struct{ start, codeStart, codeEnd, end int }

func lastSuggestion(text string) (last block, unclosed bool) {
	open, current, offset := "", block{}, 0
	for line := range strings.Lines(text) {
		switch fence, info := Fence(line); {
		case open == "" && fence != "":
			open, unclosed, current = fence, info == suggestionInfo, block{start: offset, codeStart: offset + len(line)}
		case open != "" && strings.HasPrefix(fence, open) && info == "":
			if unclosed {
				last = block{current.start, current.codeStart, offset, offset + len(line)}
			}
			open, unclosed = "", false
		}
		offset += len(line)
	}
	return last, unclosed
}

// trimEnding drops the last newline, unless an empty line would go with it.
func trimEnding(code string) string {
	if code == "\n" || strings.HasSuffix(code, "\n\n") {
		return code
	}
	return strings.TrimSuffix(code, "\n")
}

func tidy(body string) string { return strings.TrimLeft(strings.TrimRight(body, " \t\n"), "\n") }

// Fence returns the run of backticks or tildes with which a line opens or closes a block of code, and what follows it.
func Fence(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	for _, char := range []string{"`", "~"} {
		if info = strings.TrimLeft(line, char); len(line)-len(info) >= 3 && !strings.Contains(info, "`") {
			return line[:len(line)-len(info)], strings.TrimSpace(info)
		}
	}
	return "", ""
}
