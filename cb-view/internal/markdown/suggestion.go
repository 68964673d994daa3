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

// CutSuggestion undoes WithSuggestion, for the first such block that is complete.
func CutSuggestion(text string) (body string, suggestion *string) {
	open, isSuggestion, blockStart, codeStart, offset := "", false, 0, 0, 0
	for line := range strings.Lines(text) {
		switch fence, info := Fence(line); {
		case open == "" && fence != "":
			open, isSuggestion, blockStart, codeStart = fence, info == suggestionInfo, offset, offset+len(line)
		case open != "" && strings.HasPrefix(fence, open) && info == "":
			if open = ""; isSuggestion {
				return tidy(text[:blockStart] + text[offset+len(line):]), new(trimEnding(text[codeStart:offset]))
			}
		}
		offset += len(line)
	}
	return tidy(text), nil
}

// trimEnding drops the last newline, unless an empty line would go with it.
func trimEnding(code string) string {
	if code == "\n" || strings.HasSuffix(code, "\n\n") {
		return code
	}
	return strings.TrimSuffix(code, "\n")
}

func tidy(body string) string { return strings.TrimLeft(strings.TrimRight(body, " \t\n"), "\n") }
