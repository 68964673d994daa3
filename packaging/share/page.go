package main

import (
	"fmt"
	"strings"
)

// page sets a program's commands in roff. The first is the program itself.
func page(name, release string, commands []help, programs []string) string {
	var r roff
	top := commands[0]
	fmt.Fprintf(&r, ".TH %s 1 \"\" %q \"cb manual\"\n.nh\n.ad l\n", escape(strings.ToUpper(name)), release)
	r.request(".SH NAME")
	fmt.Fprintf(&r, "%s \\- %s\n", escape(name), escape(strings.TrimPrefix(strings.TrimPrefix(summary(top.about), name+" "), "is ")))
	r.request(".SH SYNOPSIS")
	r.verbatim(strings.Join(top.usage, "\n"))
	r.request(".SH DESCRIPTION")
	r.command(top)
	if len(commands) > 1 {
		r.request(".SH COMMANDS")
	}
	for _, sub := range commands[1:] {
		r.request(".SS " + escape(sub.name))
		r.verbatim(strings.Join(sub.usage, "\n"))
		r.command(sub)
	}

	r.request(".SH SEE ALSO")
	for _, other := range programs {
		if other != name {
			r.request(".BR " + escape(other) + " (1),")
		}
	}
	r.text("and the manual in share/doc/code-browser, beside these pages.")
	return r.String()
}

// summary returns the first sentence, on one line.
func summary(about string) string {
	first, _, _ := strings.Cut(about, "\n\n")
	first, _, _ = strings.Cut(strings.Join(strings.Fields(first), " "), ". ")
	return strings.TrimSuffix(first, ".")
}

type roff struct{ strings.Builder }

func (r *roff) request(line string) { r.WriteString(line + "\n") }

// text starts each line with a character of no width, so that none is taken for a request.
func (r *roff) text(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		r.WriteString(`\&` + escape(line) + "\n")
	}
}

func (r *roff) verbatim(text string) {
	r.request(".nf")
	r.text(text)
	r.request(".fi")
}

func (r *roff) command(h help) {
	for i, paragraph := range strings.Split(h.about, "\n\n") {
		if i > 0 || strings.Contains(h.name, " ") {
			r.request(".PP")
		}
		if strings.Contains("\n"+paragraph, "\n  ") {
			r.verbatim(paragraph)
		} else {
			r.text(paragraph)
		}
	}
	for _, flag := range h.flags {
		r.request(".TP")
		r.request(`\fB` + escape(flag.term) + `\fR`)
		r.text(flag.text)
	}
	if h.examples != "" {
		r.request(".PP")
		r.text("Examples:")
		r.request(".RS 2")
		r.verbatim(h.examples)
		r.request(".RE")
	}
}

// escape keeps what a reader may copy into a shell from being set as typographers' dashes and quotes.
func escape(text string) string {
	var out strings.Builder
	for _, c := range text {
		if name, special := specials[c]; special {
			out.WriteString(name)
		} else if c > '~' {
			fmt.Fprintf(&out, `\[u%04X]`, c)
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

var specials = map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '`': `\(ga`, '"': `\(dq`, '~': `\(ti`, '^': `\(ha`}
