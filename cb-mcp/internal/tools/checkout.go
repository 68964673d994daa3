package tools

import (
	"errors"
	"fmt"
	"strings"

	"code-browser/cb-mcp/internal/box"
	"code-browser/cb-mcp/internal/page"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

type writeIn struct {
	Path    api.Path `json:"path" jsonschema:"From the top of the checkout"`
	Content string   `json:"content"`
}

type writeOut struct {
	Bytes int `json:"bytes"`
}

var writeFile = tool[writeIn, writeOut]{
	name: "write_file", title: "Write a file", effect: alters,
	description: "Make a file in the box's checkout, with its directories, or replace all of one. To change a part, use edit_file.",
	run: func(c *call, in writeIn) (writeOut, error) {
		return writeOut{len(in.Content)}, c.Box.Write(c.ctx, in.Path, in.Content)
	},
}

type editIn struct {
	Path api.Path `json:"path" jsonschema:"From the top of the checkout"`
	Old  string   `json:"old_text" jsonschema:"Exactly as in the file, without line numbers"`
	New  string   `json:"new_text"`
	All  bool     `json:"replace_all,omitempty" jsonschema:"Replace every occurrence. Otherwise there must be exactly one"`
}

type editOut struct {
	Replaced int `json:"replaced"`
	Line     int `json:"line" jsonschema:"Where the first was"`
}

var editFile = tool[editIn, editOut]{
	name: "edit_file", title: "Edit a file", effect: alters,
	description: "Replace one piece of text in a file of the box's checkout with another.",
	run: func(c *call, in editIn) (out editOut, err error) {
		err = c.Box.Edit(c.ctx, in.Path, func(content string) (edited string, err error) {
			edited, out, err = replace(content, in)
			return edited, err
		})
		return out, err
	},
}

func replace(content string, in editIn) (string, editOut, error) {
	// read_file shows no line endings, so a model cannot know that a file's are CRLF.
	if n := strings.Count(content, "\r\n"); n > 0 && n == strings.Count(content, "\n") && !strings.Contains(in.Old+in.New, "\r") {
		in.Old, in.New = strings.ReplaceAll(in.Old, "\n", "\r\n"), strings.ReplaceAll(in.New, "\n", "\r\n")
	}
	first, count := strings.Index(content, in.Old), strings.Count(content, in.Old)
	switch {
	case in.Old == "":
		return "", editOut{}, errors.New("old_text is empty; give the text to replace, or use write_file")
	case count == 0:
		return "", editOut{}, errors.New("old_text is not in the file; read it again and copy the text exactly, with its indentation. " +
			"Where read_file shows a stand-in such as <U+00A0>, give the character itself")
	case !in.All && first != strings.LastIndex(content, in.Old):
		return "", editOut{}, fmt.Errorf("old_text is in the file %d times; give more of the lines around it, or set replace_all", max(count, 2))
	case len(content)+count*(len(in.New)-len(in.Old)) > box.MaxFile:
		return "", editOut{}, fmt.Errorf("the file would be over the limit of %d MiB; use run_in_repository", box.MaxFile>>20)
	}
	return strings.ReplaceAll(content, in.Old, in.New), editOut{count, 1 + strings.Count(content[:first], "\n")}, nil
}

type statusOut struct {
	Branch string      `json:"branch" jsonschema:"With its upstream, and how far it is from that"`
	Files  []box.Entry `json:"files"`
	page.Info
}

var gitStatus = tool[page.Request, statusOut]{
	name: "git_status", title: "Show the checkout's status",
	description: "Say which branch the box's checkout is on, and list what is modified, untracked or in conflict.",
	run: func(c *call, in page.Request) (out statusOut, err error) {
		branch, entries, err := c.Box.Status(c.ctx)
		if out.Branch = glimpse(branch); err == nil {
			out.Files, out.Info, err = page.Of(entries, in)
		}
		return out, err
	},
}

var gitDiff = tool[diffIn, diffOut]{
	name: "git_diff", title: "Read what is uncommitted",
	description: "Read what git_commit would commit: the box's working tree, new files included, against its last commit." + diffForm,
	run: func(c *call, in diffIn) (diffOut, error) {
		s, err := c.Box.Snapshot(c.ctx)
		if err != nil {
			return diffOut{}, err
		}
		// A lone commit is compared with its parent, or with nothing if it has none.
		subject, err := api.GitOpen.Call(c.ctx, c.Services, api.OpenParams{Repo: s.Mirror, Range: s.Work, Browse: s.Work == s.Head})
		if err != nil {
			return diffOut{}, err
		}
		return c.diff(subject, in)
	},
}

type commitIn struct {
	Message string     `json:"message"`
	Paths   []api.Path `json:"paths,omitempty" jsonschema:"Commit only these files and directories. Default: all that git does not ignore"`
}

type commitOut struct {
	Commit string `json:"commit"`
}

var gitCommit = tool[commitIn, commitOut]{
	name: "git_commit", title: "Commit", effect: adds,
	description: "Commit the box's working tree on its current branch, new and deleted files included. No hook runs, and nothing is pushed.",
	run: func(c *call, in commitIn) (out commitOut, err error) {
		if strings.TrimSpace(in.Message) == "" {
			return out, errors.New("the message is empty; say what the commit does and why")
		}
		out.Commit, err = c.Box.Commit(c.ctx, in.Message, c.agent(), in.Paths)
		return out, err
	},
}

type boxRunIn struct {
	runIn
	Sandbox bool `json:"sandbox,omitempty" jsonschema:"Run in a sandboxed copy of the working tree instead, without .git or ignored files. Only such a run can be cited"`
}

// runInBox stands in for runInRepository. A run in the box is evidence of no commit, since anything may have changed there.
var runInBox = tool[boxRunIn, runOut]{
	name: runInRepository.name, title: "Run a command in the box", effect: reaches,
	description: "Run one bash command at the top of the box's checkout. What it writes stays. It can fetch, but only git_push can push." + runLimits,
	failed:      notRun,
	run: func(c *call, in boxRunIn) (runOut, error) {
		if in.Sandbox {
			return runInRepository.run(c, in.runIn)
		}
		command, err := bash(in.Command)
		if err == nil {
			err = c.permit("run a command", in.Command,
				api.Fact{Name: "repository", Value: c.address}, api.Fact{Name: "box", Value: c.Box.Name + ", which keeps what this changes"})
		}
		if err != nil {
			return runOut{}, err
		}
		return capture(func(streams wire.Streams) (api.Run, error) { return c.Box.Run(c.ctx, command, streams) })
	},
}
