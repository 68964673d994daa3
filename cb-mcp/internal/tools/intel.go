package tools

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"code-browser/cb-mcp/internal/clip"
	"code-browser/cb-mcp/internal/page"
	"code-browser/lib/api"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

const (
	// maxUsers is how many references are listed with each symbol of an impact.
	maxUsers = 20
	// maxGlimpse bounds a name, or a line that only says what a location is, in characters.
	maxGlimpse = 300
)

func glimpse(s string) string { return clip.Start(safetext.Block(strings.TrimSpace(s)), maxGlimpse) }

type symbolsIn struct {
	Path  api.Path `json:"path,omitempty" jsonschema:"Outline this file"`
	Query string   `json:"query,omitempty" jsonschema:"Find definitions whose names hold these characters in order, best first"`
	Side  api.Side `json:"side,omitempty" jsonschema:"For path or query. Default: head"`
	page.Request
}

type symbol struct {
	Path      api.Path       `json:"path"`
	Kind      api.SymbolKind `json:"kind"`
	Name      string         `json:"name" jsonschema:"Qualified, as in Store.get"`
	Line      int            `json:"line" jsonschema:"At the base, for one that was removed"`
	EndLine   int            `json:"end_line"`
	Change    api.ChangeKind `json:"change,omitempty" jsonschema:"added, removed, renamed, moved, modified, reformatted or comments"`
	Signature bool           `json:"signature_changed,omitempty"`
	OldName   string         `json:"old_name,omitempty"`
	OldPath   api.Path       `json:"old_path,omitempty"`
}

func defined(path api.Path, d api.Definition) symbol {
	return symbol{Path: path, Kind: d.Kind, Name: glimpse(d.Name), Line: d.Line, EndLine: d.EndLine}
}

func altered(path api.Path, s api.SymbolChange) symbol {
	return symbol{
		path, s.Kind, glimpse(s.Name), cmp.Or(s.Line, s.OldLine), cmp.Or(s.EndLine, s.OldEndLine), s.Change, s.Signature, glimpse(s.OldName), s.OldPath,
	}
}

type symbolsOut struct {
	Symbols []symbol `json:"symbols"`
	Notice  string   `json:"notice,omitempty" jsonschema:"What is left out"`
	page.Info
}

var symbols = tool[symbolsIn, symbolsOut]{
	name: "symbols", title: "List definitions",
	description: "List functions, types and other definitions. With no arguments, those that the change touches, and how. " +
		"With path, that file's outline. With query, those in the whole repository whose names match.",
	run: func(c *call, in symbolsIn) (out symbolsOut, err error) {
		subject, err := c.subject()
		var all []symbol
		switch {
		case err != nil:
		case in.Path != "" && in.Query != "":
			err = errors.New("give path or query, not both")
		case in.Path != "":
			all, out.Notice, err = c.outline(subject, place{in.Path, in.Side})
		case in.Query != "":
			all, out.Notice, err = c.named(revision(subject, in.Side), in.Query)
		default:
			all, out.Notice, err = c.touched(subject)
		}
		if err == nil {
			out.Symbols, out.Info, err = page.Of(all, in.Request)
		}
		return out, err
	},
}

func (c *call) outline(subject api.Subject, at place) (all []symbol, notice string, err error) {
	v, err := c.find(subject, at)
	if err != nil {
		return nil, "", err
	}
	outline, err := api.IntelOutline.Call(c.ctx, c.Services, api.OutlineParams{BlobParams: api.BlobParams{Repo: v.Repo, Blob: v.blob}, Path: v.Path})
	for _, d := range outline.Definitions {
		all = append(all, defined(v.Path, d))
	}
	if outline.Language == "" {
		notice = "cb has no grammar for this file; use read_file"
	}
	return all, cmp.Or(outline.Notice, notice), err
}

func (c *call) named(rev api.RevParams, query string) (all []symbol, notice string, err error) {
	tags, result, err := api.IntelFindSymbol.Collect(c.ctx, c.Services, api.FindSymbolParams{RevParams: rev, Query: query, Limit: api.MaxLocations})
	for _, tag := range tags {
		all = append(all, defined(tag.Path, tag.Definition))
	}
	if result.Matches > len(tags) {
		notice = fmt.Sprintf("these are the best of %d; give more of the name. ", result.Matches)
	}
	return all, strings.TrimSpace(notice + result.Notice), err
}

func (c *call) touched(subject api.Subject) (all []symbol, notice string, err error) {
	files, unparsed := map[api.Path]api.FileSymbols{}, 0
	_, err = api.IntelSymbols.Call(c.ctx, c.Services, api.SymbolsParams{RangeParams: subject.Range()}, func(file api.FileSymbols) error {
		files[file.Path] = file
		return nil
	})
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path].Language == "" || files[path].Notice != "" {
			unparsed++
		}
		for _, s := range files[path].Symbols {
			all = append(all, altered(path, s))
		}
	}
	if unparsed > 0 {
		notice = fmt.Sprintf("%d of the %d changed files have no definitions that cb can read; read_diff shows them", unparsed, len(files))
	}
	return all, notice, err
}

type lookupIn struct {
	place
	Line   int    `json:"line" jsonschema:"A line where the name is written"`
	Name   string `json:"name,omitempty" jsonschema:"The identifier, as written on that line"`
	Column int    `json:"column,omitempty" jsonschema:"In place of name, its character on the line, from 1"`
	page.Request
}

type location struct {
	Path    api.Path `json:"path"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Text    string   `json:"text"`
	Defines string   `json:"defines,omitempty" jsonschema:"The qualified name, where it is being defined"`
}

func located(l api.Location) location {
	return location{l.Path, l.Line, l.Column, glimpse(l.Text), glimpse(l.Name)}
}

type lookupOut struct {
	Word      string     `json:"word"`
	Source    api.Source `json:"source" jsonschema:"scip knows types. search only matches names, so check what it finds"`
	Locations []location `json:"locations"`
	Notice    string     `json:"notice,omitempty"`
	page.Info
}

var definition = tool[lookupIn, lookupOut]{
	name: "definition", title: "Go to a definition",
	description: "Find where a name that is written at some line is defined, the likeliest place first.",
	run:         lookUp(api.IntelDefinition),
}

var references = tool[lookupIn, lookupOut]{
	name: "references", title: "List references",
	description: "List the uses of a name that is written at some line, and its definition.",
	run:         lookUp(api.IntelReferences),
}

// lookUp passes no lease, so it starts no sandbox and runs nothing from the repository.
func lookUp(method wire.Stream[api.PositionParams, api.Location, api.Lookup]) func(*call, lookupIn) (lookupOut, error) {
	return func(c *call, in lookupIn) (out lookupOut, err error) {
		position, err := c.position(in)
		if err != nil {
			return out, err
		}
		found := page.New[location](in.Request)
		lookup, err := method.Call(c.ctx, c.Services, position, func(l api.Location) error { return found.Count(located(l)) })
		if err == nil && lookup.Word == "" {
			return out, fmt.Errorf("there is no name at column %d of line %d; give name instead", position.Column, in.Line)
		}
		out = lookupOut{Word: glimpse(lookup.Word), Source: lookup.Source, Locations: found.Items, Notice: lookup.Notice}
		if lookup.Truncated {
			out.Notice = strings.TrimSpace("there are more than can be listed; grep with paths narrows them. " + out.Notice)
		}
		out.Info, err = found.End(err)
		return out, err
	}
}

func (c *call) position(in lookupIn) (p api.PositionParams, err error) {
	if (in.Name == "") == (in.Column == 0) {
		return p, errors.New("give either name or column")
	}
	subject, err := c.subject()
	if err != nil {
		return p, err
	}
	v, err := c.find(subject, in.place)
	if err != nil {
		return p, err
	}
	lines, _, err := c.lines(v.Repo, v.mode, v.blob)
	if err != nil {
		return p, err
	} else if in.Line < 1 || in.Line > lines.Len() {
		return p, fmt.Errorf("%s has the lines 1 to %d; give one of those", v.Path.Quoted(), lines.Len())
	}
	line, _ := lines.Line(in.Line)
	if p = (api.PositionParams{ShowParams: v.ShowParams, Line: in.Line, Column: cmp.Or(in.Column, columnOf(line, in.Name))}); p.Column == 0 {
		return p, fmt.Errorf("%.100q is not on line %d, which is: %s", in.Name, in.Line, glimpse(line))
	}
	return p, nil
}

// columnOf returns the column of a name's last character, so that Store.get leads to get. It is 0 unless the line has
// the name as a whole word.
func columnOf(line, name string) int {
	inWord := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for start := range line {
		if rest, ok := strings.CutPrefix(line[start:], name); ok &&
			!inWord(utf8.DecodeLastRuneInString(line[:start])) && !inWord(utf8.DecodeRuneInString(rest)) {
			return utf8.RuneCountInString(line[:start+len(name)])
		}
	}
	return 0
}

type user struct {
	location
	Changed bool `json:"changed" jsonschema:"Whether the change touched this use"`
	Base    bool `json:"base,omitempty" jsonschema:"The line is the base's, and gone from the head"`
}

type impacted struct {
	symbol
	Summary    string     `json:"summary"`
	Source     api.Source `json:"source"`
	References []user     `json:"references,omitempty" jsonschema:"Untouched ones first"`
	More       bool       `json:"more_references,omitempty" jsonschema:"Some are left out; the references tool lists them"`
}

type impactOut struct {
	Symbols []impacted `json:"symbols"`
	Notice  string     `json:"notice,omitempty"`
	page.Info
}

var impact = tool[page.Request, impactOut]{
	name: "impact", title: "List what the change may break",
	description: "For each definition that the change modifies, renames or removes, list the code that uses it, and whether " +
		"the change touched that too. The likeliest to break something come first.",
	run: func(c *call, in page.Request) (out impactOut, err error) {
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		listed := page.New[impacted](in)
		result, err := api.IntelImpact.Call(c.ctx, c.Services, subject.Range(), func(i api.Impact) error {
			entry := impacted{
				symbol: altered(i.Path, i.SymbolChange), Summary: strings.Join(i.Summary(), ", "), Source: i.Source,
				More: i.Truncated || len(i.References) > maxUsers,
			}
			for _, r := range i.References[:min(len(i.References), maxUsers)] {
				entry.References = append(entry.References, user{located(r.Location), r.Changed, r.Base})
			}
			return listed.Count(entry)
		})
		out.Symbols, out.Notice = listed.Items, result.Notice
		out.Info, err = listed.End(err)
		return out, err
	},
}
