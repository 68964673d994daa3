package main

import (
	"reflect"
	"strings"
	"testing"
)

const sample = `Does a thing. And more.

  a   table

Usage:
  tool do PATH [flags]

Examples:
  tool do 'a\b'

  .hidden … --x

Available Commands:
  a-long-name Runs
  b           Walks

Flags:
  -h, --help        help for do
      --rev REV     read REV (default "HEAD")

Global Flags:
      --json   print JSON

Use "tool do [command] --help" for more information about a command.
`

func TestHelpIsTakenApart(t *testing.T) {
	want := help{
		about: "Does a thing. And more.\n\n  a   table", examples: "tool do 'a\\b'\n\n.hidden … --x", usage: []string{"tool do PATH [flags]"},
		commands: []entry{{"a-long-name", "Runs"}, {"b", "Walks"}}, flags: []entry{{"--rev REV", `read REV (default "HEAD")`}},
	}
	if got := parseHelp(sample); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestHelpStaysTextInAPage(t *testing.T) {
	got := page("tool", "tool 1.0", []help{parseHelp(sample)}, []string{"tool", "other"})
	for _, want := range []string{
		"\ntool \\- Does a thing\n", ".nf\n\\&  a   table\n.fi\n", `\&tool do \(aqa\eb\(aq`, `\&.hidden \[u2026] \-\-x`, ".BR other (1),",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the page lacks %q:\n%s", want, got)
		}
	}
}
