package tools

import (
	"cmp"
	"fmt"
	"strings"

	"code-browser/cb-mcp/internal/clip"
	"code-browser/cb-mcp/internal/diff"
	"code-browser/cb-mcp/internal/page"
	"code-browser/lib/api"
	"code-browser/lib/safetext"
)

type changedFile struct {
	Path      api.Path         `json:"path"`
	Status    api.ChangeStatus `json:"status" jsonschema:"added, modified, deleted, renamed or type-changed"`
	OldPath   api.Path         `json:"old_path,omitempty"`
	Added     int              `json:"added"`
	Deleted   int              `json:"deleted"`
	Binary    bool             `json:"binary,omitempty"`
	Generated bool             `json:"generated,omitempty" jsonschema:"A lockfile, or a file that the base calls generated"`
}

// What changed_files shows of the commits and the pull request. Texts are in characters.
const (
	maxCommits  = 20
	maxMessage  = 600
	maxPullBody = 6000
)

// stated is what an author says that a commit or a pull request does.
type stated struct {
	Commit string `json:"commit,omitempty"`
	Author string `json:"author"`
	Title  string `json:"title"`
	Body   string `json:"body,omitempty"`
}

type changedOut struct {
	Repository string        `json:"repository"`
	Copy       api.Path      `json:"local_copy,omitempty" jsonschema:"Where the user can read the box's work and your comments, with cb open"`
	Base       api.Revision  `json:"base"`
	Head       api.Revision  `json:"head"`
	Notice     string        `json:"notice,omitempty"`
	Pull       *stated       `json:"pull_request,omitempty"`
	Commits    []stated      `json:"commits,omitempty" jsonschema:"Newest first, on the first page only"`
	Earlier    bool          `json:"more_commits,omitempty" jsonschema:"Older ones are left out"`
	Files      []changedFile `json:"files"`
	page.Info
}

var changedFiles = tool[page.Request, changedOut]{
	name: "changed_files", title: "List the changed files",
	description: "Say which two commits are under review and what their authors say of the change, " +
		"and list the files that differ with their counts of added and deleted lines.",
	run: func(c *call, in page.Request) (changedOut, error) {
		subject, err := c.subject()
		if err != nil {
			return changedOut{}, err
		}
		out := changedOut{Repository: c.address, Base: subject.Base, Head: subject.Head, Notice: subject.Notice}
		if c.Box != nil {
			out.Copy = subject.Repo.Location
		}
		if subject.Browsing() {
			out.Notice = cmp.Or(out.Notice, "the base is the head, so nothing has changed; the other tools still work on all of the code")
		}
		if in.Offset == 0 && !subject.Browsing() {
			if err := c.explain(subject, &out); err != nil {
				return out, err
			}
		}
		out.Files, out.Info, err = c.changed(subject.Range(), in)
		return out, err
	},
}

// explain adds what the change is meant to do. A sandbox has no .git to learn that from.
func (c *call) explain(subject api.Subject, out *changedOut) error {
	commits, _, err := api.GitLog.Collect(c.ctx, c.Services,
		api.LogParams{RevParams: revision(subject, api.SideHead), Not: subject.Base.Commit, Limit: maxCommits + 1})
	if err != nil {
		return err
	}
	out.Earlier = len(commits) > maxCommits
	for _, commit := range commits[:min(len(commits), maxCommits)] {
		out.Commits = append(out.Commits, stated{
			commit.Commit[:12], glimpse(commit.Author), glimpse(commit.Subject), clip.Start(safetext.Block(commit.Body), maxMessage),
		})
	}
	// The files can be read although the reviews cannot, and the threads tool says why.
	if overlay, err := api.ReadOverlay(c.ctx, c.Services, subject); err == nil && overlay.Proposal != nil {
		p := overlay.Proposal
		out.Pull = &stated{Author: glimpse(p.Author), Title: glimpse(p.Title), Body: clip.Start(safetext.Block(p.Body), maxPullBody)}
	}
	return nil
}

func (c *call) changed(between api.RangeParams, request page.Request) ([]changedFile, page.Info, error) {
	listed := page.New[changedFile](request)
	_, err := api.GitChanged.Call(c.ctx, c.Services, api.ChangedParams{RangeParams: between, Stat: true}, func(change api.Change) error {
		stat := cmp.Or(change.Stat, &api.Stat{})
		return listed.Count(changedFile{change.Path, change.Status, change.OldPath, stat.Added, stat.Deleted, stat.Binary, stat.Generated})
	})
	info, err := listed.End(err)
	return listed.Items, info, err
}

type diffIn struct {
	Path    api.Path `json:"path,omitempty" jsonschema:"Only this file or directory. Default: every changed file"`
	Context *int     `json:"context,omitempty" jsonschema:"Unchanged lines around each change. Default: 3"`
	page.Request
}

type diffOut struct {
	Diff string `json:"diff"`
	page.Info
}

const diffForm = " Each line is +, - or a space, its number, a tab and its content. Removed lines are numbered as in the older commit, " +
	"and the rest as in the newer. offset and limit count lines of the diff."

var readDiff = tool[diffIn, diffOut]{
	name: "read_diff", title: "Read the changed lines",
	description: "Read what the change does, from base to head." + diffForm,
	run: func(c *call, in diffIn) (diffOut, error) {
		subject, err := c.subject()
		if err != nil {
			return diffOut{}, err
		}
		return c.diff(subject, in)
	},
}

func (c *call) diff(subject api.Subject, in diffIn) (out diffOut, err error) {
	changes, _, err := api.GitChanged.Collect(c.ctx, c.Services, api.ChangedParams{RangeParams: subject.Range()})
	in.Limit = cmp.Or(in.Limit, defaultLines)
	dir, around, shown, found := relative(subject, in.Path), *cmp.Or(in.Context, new(3)), page.New[string](in.Request), false
	for _, change := range changes {
		if err == nil && (within(change.Path, dir) || within(change.BasePath(), dir)) {
			found, err = true, c.diffFile(subject.Range(), change, around, shown)
		}
	}
	if err == nil && !found && dir != "" {
		return out, fmt.Errorf("nothing has changed at %.200q; leave path out to see what has", in.Path)
	}
	out.Info, err = shown.End(err)
	out.Diff = strings.Join(shown.Items, "")
	return out, err
}

func (c *call) diffFile(between api.RangeParams, change api.Change, around int, to *page.Page[string]) error {
	before, wasBinary, err := c.lines(between.Repo, change.OldMode, change.OldBlob)
	after, isBinary, afterErr := c.lines(between.Repo, change.NewMode, change.NewBlob)
	var hunks []api.Hunk
	heading := diff.Heading(change)
	if err = cmp.Or(err, afterErr); err == nil && (wasBinary || isBinary) {
		heading += ", binary"
	} else if change.OldMode == api.ModeSubmodule || change.NewMode == api.ModeSubmodule {
		hunks = []api.Hunk{{OldStart: min(before.Len(), 1), OldLines: before.Len(), NewStart: min(after.Len(), 1), NewLines: after.Len()}}
	} else if err == nil {
		hunks, _, err = api.GitHunks.Collect(c.ctx, c.Services, api.HunksParams{FileParams: api.FileParams{RangeParams: between, Path: change.Path}})
	}
	if err != nil { // one file that is too large must not hide the others
		heading, hunks = heading+", not shown: "+err.Error(), nil
	}
	if err := cmp.Or(c.ctx.Err(), to.Add(safetext.Line(heading)+"\n")); err != nil {
		return err
	}
	for line := range diff.Lines(before, after, hunks, around) {
		if err := to.Add(visible(line) + "\n"); err != nil {
			return err
		}
	}
	return nil
}
