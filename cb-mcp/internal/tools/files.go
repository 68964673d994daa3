package tools

import (
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"code-browser/cb-mcp/internal/clip"
	"code-browser/cb-mcp/internal/page"
	"code-browser/lib/api"
	"code-browser/lib/safetext"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

const (
	// maxLine is how many characters of a line are returned at once.
	maxLine = 2000
	// defaultLines is how many lines a page of text has unless the request says otherwise.
	defaultLines = 1000
)

// A place names a file on one side of the change.
type place struct {
	Path api.Path `json:"path" jsonschema:"From the top of the repository"`
	Side api.Side `json:"side,omitempty" jsonschema:"Default: head, or base for a deleted file"`
}

// A version is a file in one commit.
type version struct {
	api.ShowParams
	side api.Side
	mode api.Mode
	blob string
}

// relative takes the forms in which a model meets a path to the one that git has. The top itself is "".
func relative(subject api.Subject, p api.Path) api.Path {
	cleaned := path.Clean(string(p)) + "/"
	for _, top := range []string{string(subject.Repo.Location), api.SandboxWorkspace, "."} {
		if rest, ok := strings.CutPrefix(cleaned, top+"/"); ok {
			cleaned = rest
			break
		}
	}
	return api.Path(strings.TrimSuffix(cleaned, "/"))
}

// within reports whether a file is dir, or is under it.
func within(file, dir api.Path) bool {
	return dir == "" || file == dir || strings.HasPrefix(string(file), string(dir)+"/")
}

func (c *call) find(subject api.Subject, at place) (v version, err error) {
	file, err := api.GitFile.Call(c.ctx, c.Services, api.FileParams{RangeParams: subject.Range(), Path: relative(subject, at.Path)})
	if code := wire.CodeOf(err); code == wire.NotFound || code == wire.Invalid {
		return v, fmt.Errorf("there is no file %.200q at %s; list_files shows what a directory holds, and nothing shows what git ignores", at.Path, subject.Head.Label)
	} else if err != nil {
		return v, err
	}
	v.Repo, v.Rev, v.Path, v.side, v.mode, v.blob = subject.Repo.Location, subject.Head.Commit, file.Path, api.SideHead, file.NewMode, file.NewBlob
	if at.Side == api.SideBase || at.Side == "" && file.Status == api.Deleted {
		v.Rev, v.Path, v.side, v.mode, v.blob = subject.Base.Commit, file.BasePath(), api.SideBase, file.OldMode, file.OldBlob
	}
	if v.blob == "" {
		return v, fmt.Errorf("the change has %s %s, so the %s lacks it; leave side out", file.Status, file.Path.Quoted(), v.side)
	}
	return v, nil
}

// lines reads a blob as text. That of a side that does not exist is empty, and a submodule's names its commit.
func (c *call) lines(repo api.Path, mode api.Mode, blob string) (lines text.Lines, binary bool, err error) {
	switch {
	case blob == "":
		return lines, false, nil
	case mode == api.ModeSubmodule:
		return text.Split("Subproject commit " + blob + "\n"), false, nil
	}
	content, _, err := api.GitBlob.Collect(c.ctx, c.Services, api.BlobParams{Repo: repo, Blob: blob}, 0)
	decoded, encoding := text.Adopt(content)
	return text.Split(decoded), encoding == text.Binary, err
}

// visible shows a line as a window would, so that nothing in it can hide from a model either.
func visible(line string) string { return clip.Start(safetext.Block(line), maxLine) }

type readIn struct {
	place
	Line   int `json:"line,omitempty" jsonschema:"The first line to return, from 1"`
	Limit  int `json:"limit,omitempty" jsonschema:"The most lines to return. Default: 1000"`
	Column int `json:"column,omitempty" jsonschema:"Start each line at this character, to read the rest of one that was cut"`
}

type readOut struct {
	Path      api.Path `json:"path"`
	Commit    string   `json:"commit"`
	Kind      string   `json:"kind" jsonschema:"file, executable, symlink (the text is its target) or submodule"`
	Text      string   `json:"text" jsonschema:"Each line is its number, a tab and its content"`
	Lines     int      `json:"lines" jsonschema:"How many the whole file has"`
	Truncated bool     `json:"truncated" jsonschema:"Whether there is more: call again with next_line as line"`
	NextLine  int      `json:"next_line,omitempty"`
}

var kinds = map[api.Mode]string{api.ModeFile: "file", api.ModeExecutable: "executable", api.ModeSymlink: "symlink", api.ModeSubmodule: "submodule"}

var readFile = tool[readIn, readOut]{
	name: "read_file", title: "Read a file",
	description: "Read any file, changed or not, with line numbers: as the head has it, or as the base does.",
	run: func(c *call, in readIn) (out readOut, err error) {
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		v, err := c.find(subject, in.place)
		if err != nil {
			return out, err
		}
		lines, binary, err := c.lines(v.Repo, v.mode, v.blob)
		switch {
		case err != nil:
			return out, err
		case binary:
			return out, fmt.Errorf("%s is binary, %d bytes; run_in_repository can examine it", v.Path.Quoted(), len(lines.String()))
		case in.Line > max(lines.Len(), 1):
			return out, fmt.Errorf("%s has only %d lines; give a line within it", v.Path.Quoted(), lines.Len())
		}
		first, shown := max(in.Line, 1), page.New[string](page.Request{Limit: cmp.Or(in.Limit, defaultLines)})
		for n := first; n <= lines.Len() && err == nil; n++ {
			line, _ := lines.Line(n)
			err = shown.Add(strconv.Itoa(n) + "\t" + visible(clip.Skip(line, in.Column-1)) + "\n")
		}
		info, err := shown.End(err)
		out = readOut{Path: v.Path, Commit: v.Rev, Kind: kinds[v.mode], Text: strings.Join(shown.Items, ""), Lines: lines.Len()}
		if out.Truncated = info.Truncated; out.Truncated {
			out.NextLine = first + info.NextOffset
		}
		return out, err
	},
}
