package main

import "strings"

// A help is what cobra prints for --help, taken apart.
type help struct {
	name            string
	about, examples string
	usage           []string
	commands, flags []entry
}

// An entry is a line of a list in two columns.
type entry struct{ term, text string }

func parseHelp(text string) (h help) {
	about, rest, _ := strings.Cut(text, "\nUsage:\n")
	h.about = strings.TrimSpace(about)
	section := "Usage:"
	for line := range strings.Lines(rest) {
		line = strings.TrimRight(line, " \n")
		body, indented := strings.CutPrefix(line, "  ")
		switch {
		case !indented && line != "":
			section = line
		case section == "Examples:":
			h.examples += body + "\n"
		case line == "":
		case section == "Usage:":
			h.usage = append(h.usage, body)
		case strings.HasSuffix(section, "Commands:"):
			name, summary, _ := strings.Cut(body, " ")
			h.commands = append(h.commands, entry{name, strings.TrimSpace(summary)})
		case section == "Flags:": // the global ones stand with the command that defines them
			flag, meaning, _ := strings.Cut(strings.TrimSpace(body), "   ")
			if flag != "-h, --help" {
				h.flags = append(h.flags, entry{flag, strings.TrimSpace(meaning)})
			}
		}
	}
	h.examples = strings.TrimRight(h.examples, "\n")
	return h
}
