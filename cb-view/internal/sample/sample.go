// Package sample makes documents for tests: from a script of lines, or at random with a fixed seed.
package sample

import (
	"flag"
	"strings"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/doc"
	"code-browser/lib/api"
)

func init() {
	// The command line is parsed later, and overrides these.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

// Doc returns the document of a whole-file patch, whose lines each start with a space, a minus or a plus.
func Doc(patch ...string) *doc.Doc {
	var sides [2]strings.Builder
	var hunks []api.Hunk
	oldLine, newLine, inHunk := 0, 0, false
	for _, line := range patch {
		sign := line[0]
		if sign != ' ' && !inHunk {
			hunks = append(hunks, api.Hunk{OldStart: oldLine, NewStart: newLine})
		}
		if sign != '+' {
			sides[doc.Base].WriteString(line[1:] + "\n")
			oldLine++
		}
		if sign != '-' {
			sides[doc.Head].WriteString(line[1:] + "\n")
			newLine++
		}
		if inHunk = sign != ' '; inHunk {
			h := &hunks[len(hunks)-1]
			start, lines := &h.NewStart, &h.NewLines
			if sign == '-' {
				start, lines = &h.OldStart, &h.OldLines
			}
			if *lines++; *lines == 1 {
				*start++
			}
		}
	}
	file := api.File{Change: api.Change{Status: api.Modified, Path: "f.txt", OldMode: api.ModeFile, NewMode: api.ModeFile}}
	d, err := doc.New(file, [2]doc.Content{doc.Decode([]byte(sides[0].String())), doc.Decode([]byte(sides[1].String()))}, hunks)
	if err != nil {
		panic(err)
	}
	return d
}

// Line draws a line from pieces that are hard to measure.
func Line() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		"a", "word", "Word", " ", "  ", "\t", ", ", "(", "漢字", "e\u0301", "\u0301", "🦀", "\x1b[2J", "\u202e", "é\xff",
		strings.Repeat("long ", 40), strings.Repeat("x", 600),
	})
	return rapid.Map(rapid.SliceOfN(piece, 0, 8), func(pieces []string) string { return strings.Join(pieces, "") })
}

// Patch draws the argument of Doc, in runs so that there are stretches worth folding.
func Patch() *rapid.Generator[[]string] {
	return rapid.Custom(func(t *rapid.T) (patch []string) {
		for range rapid.IntRange(0, 8).Draw(t, "runs") {
			sign := rapid.SampledFrom([]string{" ", " ", "-", "+"}).Draw(t, "sign")
			for _, line := range rapid.SliceOfN(Line(), 1, 14).Draw(t, "lines") {
				patch = append(patch, sign+line)
			}
		}
		return patch
	})
}
