package tools

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"code-browser/cb-mcp/internal/page"
	"code-browser/lib/api"
)

// A glob picks files by their own name or, if it has a slash, by their path. An empty one picks all.
type glob string

func (g glob) check() error {
	if !doublestar.ValidatePattern(string(g)) {
		return fmt.Errorf("%.100q is no glob; give one such as *.go, *.{js,ts} or src/**/*_test.go", g)
	}
	return nil
}

// picks takes a path from the top, or from one of the directories that are being looked through.
func (g glob) picks(file api.Path, dirs ...api.Path) bool {
	if !strings.Contains(string(g), "/") {
		return doublestar.MatchUnvalidated(cmp.Or(string(g), "*"), path.Base(string(file)))
	}
	return slices.ContainsFunc(slices.Concat(dirs, []api.Path{"."}), func(dir api.Path) bool {
		return doublestar.MatchUnvalidated(path.Clean(string(g)), strings.TrimPrefix(string(file), string(dir)+"/"))
	})
}

func revision(subject api.Subject, side api.Side) api.RevParams {
	if side == api.SideBase {
		return api.RevParams{Repo: subject.Repo.Location, Rev: subject.Base.Commit}
	}
	return api.RevParams{Repo: subject.Repo.Location, Rev: subject.Head.Commit}
}

type listIn struct {
	Path      api.Path `json:"path,omitempty" jsonschema:"A directory. Default: the top"`
	Recursive bool     `json:"recursive,omitempty" jsonschema:"List every file under it"`
	Glob      glob     `json:"glob,omitempty" jsonschema:"Only files that match: by name, as in *.{js,ts}, or by path, as in src/**/*_test.go"`
	Side      api.Side `json:"side,omitempty" jsonschema:"Default: head"`
	page.Request
}

type listOut struct {
	Paths []api.Path `json:"paths" jsonschema:"From the top of the repository. A directory's ends with /"`
	page.Info
}

var listFiles = tool[listIn, listOut]{
	name: "list_files", title: "List files",
	description: "List what a directory holds, or find files by name. What git ignores is not there.",
	run: func(c *call, in listIn) (out listOut, err error) {
		if err := in.Glob.check(); err != nil {
			return out, err
		}
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		dir, listed, exists, last := relative(subject, in.Path), page.New[api.Path](in.Request), false, api.Path("")
		_, err = api.GitTree.Call(c.ctx, c.Services, revision(subject, in.Side), func(entry api.TreeEntry) error {
			if !within(entry.Path, dir) {
				return nil
			}
			exists = true
			name := entry.Path
			if below := len(dir) + 1; !in.Recursive && in.Glob == "" && below < len(name) {
				if end := strings.IndexByte(string(name[below:]), '/'); end >= 0 {
					name = name[:below+end+1]
				}
			}
			if !in.Glob.picks(name, dir) || name == last {
				return nil
			}
			last = name
			return listed.Count(name)
		})
		if err == nil && !exists && dir != "" {
			return out, fmt.Errorf("there is no directory %.200q; leave path out to list the top", in.Path)
		}
		out.Info, err = listed.End(err)
		out.Paths = listed.Items
		return out, err
	},
}

type grepIn struct {
	Pattern    string     `json:"pattern" jsonschema:"Literal text, unless regexp is set"`
	Regexp     bool       `json:"regexp,omitempty" jsonschema:"The pattern is a regular expression, as for grep -E, with \\d, \\s and \\w too"`
	IgnoreCase bool       `json:"ignore_case,omitempty"`
	Word       bool       `json:"word,omitempty" jsonschema:"Match only whole words"`
	Paths      []api.Path `json:"paths,omitempty" jsonschema:"Search only these files and directories"`
	Glob       glob       `json:"glob,omitempty" jsonschema:"Only files that match: by name, as in *.{js,ts}, or by path, as in src/**/*_test.go"`
	Side       api.Side   `json:"side,omitempty" jsonschema:"Default: head"`
	page.Request
}

type grepOut struct {
	Matches []api.Match `json:"matches" jsonschema:"A long line is cut to the part around the match"`
	Notice  string      `json:"notice,omitempty"`
	page.Info
}

var grep = tool[grepIn, grepOut]{
	name: "grep", title: "Search the repository",
	description: "Find the lines of text files that match a pattern.",
	run: func(c *call, in grepIn) (out grepOut, err error) {
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		params := api.GrepParams{RevParams: revision(subject, in.Side), Pattern: in.Pattern, Regexp: in.Regexp, IgnoreCase: in.IgnoreCase, Word: in.Word}
		if in.Regexp {
			pattern, fold := strings.CutPrefix(in.Pattern, "(?i)")
			params.Pattern, params.IgnoreCase = extended(pattern), in.IgnoreCase || fold
		}
		for _, p := range in.Paths {
			params.Paths = append(params.Paths, cmp.Or(relative(subject, p), "."))
		}
		if err := cmp.Or(in.Glob.check(), c.exist(params.RevParams, params.Paths)); err != nil {
			return out, err
		}
		found := page.New[api.Match](in.Request)
		_, err = api.GitGrep.Call(c.ctx, c.Services, params, func(match api.Match) error {
			if !in.Glob.picks(match.Path, params.Paths...) {
				return nil
			}
			match.Text = visible(match.Text)
			return found.Add(match)
		})
		out.Info, err = found.End(err)
		if out.Matches = found.Items; len(out.Matches)+out.Total == 0 && !in.Regexp && regexp.QuoteMeta(in.Pattern) != in.Pattern {
			out.Notice = "the pattern was taken as literal text; set regexp if it is a regular expression"
		}
		return out, err
	},
}

// exist refuses a path that leads to nothing, where finding no match would pass for an answer.
func (c *call) exist(rev api.RevParams, paths []api.Path) error {
	missing := slices.DeleteFunc(slices.Clone(paths), func(p api.Path) bool { return p == "." })
	if len(missing) == 0 {
		return nil
	}
	_, err := api.GitTree.Call(c.ctx, c.Services, rev, func(entry api.TreeEntry) error {
		missing = slices.DeleteFunc(missing, func(p api.Path) bool { return within(entry.Path, p) })
		return nil
	})
	if err == nil && len(missing) > 0 {
		return fmt.Errorf("there is no file or directory %.200q; give paths from the top, and a pattern for names as glob", missing[0])
	}
	return err
}

// token matches what extended may have to rewrite: an escape, a group that does not capture, or a whole set.
var token = regexp.MustCompile(`\\.|\(\?:|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]`)

var (
	outsideSets = map[string]string{
		`\d`: "[0-9]", `\s`: "[[:space:]]", `\w`: "[[:alnum:]_]", `\t`: "\t", "(?:": "(",
		`\D`: "[^0-9]", `\S`: "[^[:space:]]", `\W`: "[^[:alnum:]_]",
	}
	// A backslash is itself in a POSIX set, where only a collating symbol can take the meaning from ] or -. No line
	// holds a newline, and git takes none, so a carriage return stands in for it.
	insideSets = strings.NewReplacer(`\\`, `\`, `\d`, "0-9", `\s`, "[:space:]", `\w`, "[:alnum:]_", `\t`, "\t", `\n`, "\r", `\r`, "\r",
		`\]`, "[.].]", `\[`, "[.[.]", `\-`, "[.-.]", `\^`, "[.^.]", `\.`, ".", `\"`, `"`, `\'`, "'", `\(`, "(", `\)`, ")", `\/`, "/")
)

// extended spells out the Perl shorthands that models write by habit. git would take \d for d, and find nothing.
func extended(pattern string) string {
	return token.ReplaceAllStringFunc(pattern, func(t string) string {
		if t[0] == '[' {
			return insideSets.Replace(t)
		}
		return cmp.Or(outsideSets[t], t)
	})
}
