package impact

import (
	"strings"
	"testing"
	"unicode/utf8"

	"code-browser/cb-intel/internal/survey"
	"code-browser/lib/api"
)

func TestUseAt(t *testing.T) {
	for source, want := range map[string]use{
		"é = F(a,\n  \")\", // )\n  g(b))\nmore()":    {end: 3},
		"x := F{\n  A: 1,\n}":                         {end: 3},
		"F::<u8>(\n1)":                                {end: 2},
		"g(F,\n  a)":                                  {end: 1},
		"F(never closed\n":                            {end: 1},
		"from a import (\n    b,\n    F,\n)":          {end: 3, imports: true},
		"import {\n  b as c,\n  F } from 'a';":        {end: 3, imports: true},
		"pub(crate) use a::{b, F};":                   {end: 1, imports: true},
		"export { F };":                               {end: 1, imports: true},
		"import a\nF":                                 {end: 2},
		"import a from 'a';\nconst all = [\n  F,\n];": {end: 3},
		"use a::b;\nstruct S {\n    x: F,\n}":         {end: 3},
		"import(F)":                                   {end: 1},
	} {
		before, _, _ := strings.Cut(source, "F")
		column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		if got := useAt(survey.NewText([]byte(source)), 1+strings.Count(before, "\n"), column); got != want {
			t.Errorf("%q: got %+v, want %+v", source, got, want)
		}
	}
}

func TestHunks(t *testing.T) {
	hunks := []api.Hunk{{OldStart: 2, NewStart: 3, NewLines: 2}, {OldStart: 6, OldLines: 1, NewStart: 7}}
	for lines, want := range map[[2]int]bool{{1, 2}: false, {2, 3}: true, {4, 4}: true, {5, 7}: false, {7, 8}: true, {8, 9}: false} {
		if touches(hunks, newSide, lines[0], lines[1]) != want {
			t.Errorf("lines %v: want %v", lines, want)
		}
	}
	for line, want := range map[int]int{2: 2, 3: 5, 7: 8} {
		if got := forward(hunks, line); got != want {
			t.Errorf("line %d goes to %d, want %d", line, got, want)
		}
	}
}
