package tools

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"code-browser/cb-mcp/internal/box"
	"code-browser/cb-mcp/internal/clip"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

// maxListed is how many commits the question about a push lists.
const maxListed = 10

// publisher returns the box, if it has a repository that it can write to.
func (c *call) publisher() (rest.Sandbox, error) {
	found, err := c.Box.Find(c.ctx)
	switch {
	case err != nil:
	case found.Box.Repository == nil:
		err = errors.New("this box was made without a repository; the user can make one that has, with cb box create")
	case found.Box.Repository.Credential == rest.CredentialNone:
		err = errors.New("this box has no credential for its repository; the user can give it one with cb box set")
	}
	return found, err
}

type pushIn struct {
	Branch string `json:"branch,omitempty" jsonschema:"The remote's branch to make or move forward. Default: the name of the current one"`
}

type pushOut struct {
	Repository string `json:"repository"`
	Branch     string `json:"branch"`
	Commit     string `json:"commit"`
	Output     string `json:"output"`
	Notice     string `json:"notice,omitempty"`
}

var gitPush = tool[pushIn, pushOut]{
	name: "git_push", title: "Push", effect: reaches,
	description: "Push the box's last commit to a branch of its repository, never by force. For a pull request, name a new branch. " +
		"The user may be asked first, and sees the repository, the branch and the commit.",
	run: func(c *call, in pushIn) (out pushOut, err error) {
		found, err := c.publisher()
		if err != nil {
			return out, err
		}
		s, err := c.Box.Snapshot(c.ctx)
		push := rest.Push{Branch: cmp.Or(in.Branch, s.Branch), Commit: s.Head}
		switch {
		case err != nil:
			return out, err
		case push.Commit == "":
			return out, errors.New("there is no commit yet; make one with git_commit")
		}
		if err := checkBranch("branch", push.Branch); err != nil {
			return out, err
		}
		facts, err := c.pushFacts(found, s, push)
		if err != nil {
			return out, err
		}
		if err := c.permit("push", "", facts...); err != nil {
			return out, err
		}
		// The box goes by its id and the commit by its own, so nothing that has happened since the question can change either.
		pushed, err := c.Box.Server.Push(c.ctx, found.ID, push)
		out = pushOut{Repository: found.Box.Repository.URL, Branch: push.Branch, Commit: push.Commit, Output: clip.Start(safetext.Block(pushed.Output), maxLine)}
		if s.Work != s.Head {
			out.Notice = "the working tree has uncommitted changes, which were not pushed"
		}
		return out, err
	},
}

// checkBranch spares the user a question about a name that would be refused, or that could pass for another.
func checkBranch(what, name string) error {
	if name == "" || len(name) > 255 || name[0] == '-' || strings.HasPrefix(name, "refs/") || strings.Contains(name, "..") ||
		strings.ContainsAny(name, ` ~^:?*[\`) || safetext.Line(name) != name {
		return fmt.Errorf("%.100q is not the plain name of a branch; give one such as fix-total as %s", name, what)
	}
	return nil
}

// pushFacts reads the commits from the mirror, where git has checked them against their ids.
func (c *call) pushFacts(found rest.Sandbox, s box.Snapshot, push rest.Push) ([]api.Fact, error) {
	facts := []api.Fact{{Name: "repository", Value: found.Box.Repository.URL}, {Name: "branch", Value: push.Branch}, {Name: "commit", Value: push.Commit}}
	if push.Branch == s.Default.Label {
		facts[1].Value += ", the default branch"
	}
	rev := api.RevParams{Repo: s.Mirror, Rev: push.Commit}
	commits, _, err := api.GitLog.Collect(c.ctx, c.Services, api.LogParams{RevParams: rev, Not: s.Default.Commit, Limit: maxListed + 1})
	for i, commit := range commits {
		line := fmt.Sprintf("%.8s %s", commit.Commit, clip.Start(commit.Subject, 72))
		if i == maxListed {
			line = "and more before them"
		}
		if facts = append(facts, api.Fact{Value: line}); i == 0 {
			facts[len(facts)-1].Name = "brings"
		}
	}
	if err != nil {
		return nil, err
	}
	open := []string{"cb", "open", string(s.Mirror), push.Commit[:12]}
	if s.Default.Commit != "" {
		open[3] = s.Default.Commit[:12] + "..." + open[3]
	}
	return append(facts, api.Fact{Name: "from box", Value: c.Box.Name}, api.Fact{Name: "to read it", Value: api.Run{Argv: open}.CommandLine()}), nil
}

type pullIn struct {
	Branch string `json:"branch" jsonschema:"The branch that git_push made"`
	Base   string `json:"base,omitempty" jsonschema:"The branch to merge into. Default: the repository's default branch"`
	Title  string `json:"title"`
	Body   string `json:"body,omitempty" jsonschema:"Markdown"`
	Draft  bool   `json:"draft,omitempty"`
}

var openPR = tool[pullIn, rest.Pull]{
	name: "open_pr", title: "Open a pull request", effect: reaches,
	description: "Open a pull request on the box's repository, from a branch that has been pushed. It is marked as generated. " +
		"The user may be asked first, and sees all of its text.",
	run: func(c *call, in pullIn) (out rest.Pull, err error) {
		if err := cmp.Or(checkBranch("branch", in.Branch), checkBranch("base", cmp.Or(in.Base, "main"))); err != nil {
			return out, err
		} else if strings.TrimSpace(in.Title) == "" || strings.Contains(in.Title, "\n") {
			return out, errors.New("the title must be one line of text; put the rest in body")
		}
		found, err := c.publisher()
		if err != nil {
			return out, err
		}
		// The mark comes first, where no unclosed comment or fence in the body can swallow it.
		mark := "_Generated by_ `" + strings.ReplaceAll(safetext.Line(c.agent()), "`", "'") + "`"
		pull := rest.CreatePull{Head: in.Branch, Base: in.Base, Title: in.Title, Body: strings.TrimSpace(mark + "\n\n" + in.Body), Draft: in.Draft}
		action := "open a pull request"
		if in.Draft {
			action = "open a draft pull request"
		}
		if err := c.permit(action, pull.Body,
			api.Fact{Name: "title", Value: pull.Title}, api.Fact{Name: "repository", Value: found.Box.Repository.URL},
			api.Fact{Name: "branch", Value: pull.Head}, api.Fact{Name: "into", Value: cmp.Or(pull.Base, "the default branch")},
		); err != nil {
			return out, err
		}
		if out, err = c.Box.Server.OpenPull(c.ctx, found.ID, pull); wire.CodeOf(err) == wire.Unavailable {
			err = fmt.Errorf("%w. It may have been opened all the same, so ask the user to look before you try again", err)
		}
		return out, err
	},
}
