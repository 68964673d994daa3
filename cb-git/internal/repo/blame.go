package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Blame implements api.GitBlame.
func (r *Repo) Blame(ctx context.Context, p api.BlameParams, send func(api.Blame) error) error {
	call, err := blameCall(p)
	if err != nil {
		return err
	}
	commit, entry, err := r.lookupBlob(ctx, p.ShowParams)
	if err != nil {
		return err
	}
	call.IDs = []string{commit}
	var runs []api.Blame
	err = r.withHistory(ctx, commit, p.Path, func() error {
		b, err := r.blob(ctx, entry.Mode, entry.Blob)
		if err := cmp.Or(err, r.usable(b, contentOf(p.Path))); err != nil {
			return err
		}
		return r.run(ctx, call, func(out *git.Reader) (err error) {
			runs, err = parseBlame(out)
			return err
		})
	})
	if failure, ok := errors.AsType[*git.Failure](err); ok && strings.Contains(failure.Stderr, " has only ") {
		return wire.Errorf(wire.Invalid, "%s ends before line %d; give a line that it has", p.Path.Quoted(), p.Line)
	} else if err != nil {
		return err
	}
	for _, run := range runs {
		if err := send(run); err != nil {
			return err
		}
	}
	return nil
}

func blameCall(p api.BlameParams) (call git.Call, err error) {
	call.Command = git.Blame
	if p.Line != 0 || p.EndLine != 0 {
		end := cmp.Or(p.EndLine, p.Line)
		if p.Line < 1 || end < p.Line {
			return call, wire.Errorf(wire.Invalid, "%d-%d is no range of lines; count from 1 and put the first line first", p.Line, end)
		}
		call.Flags = []string{fmt.Sprintf("-L%d,%d", p.Line, end)}
	}
	call.Paths, err = pathArguments(p.Path)
	return call, err
}

// parseBlame reads git's incremental format, and returns the longest runs that it can in order of line. Git reports
// runs as it finds them, and describes each commit only once.
func parseBlame(out *git.Reader) ([]api.Blame, error) {
	var found []api.Blame
	commits := map[string]api.Blame{}
	for out.More() {
		header, err := out.Field('\n')
		if err != nil {
			return nil, err
		}
		var id string
		var oldLine, line, lines int
		if _, err := fmt.Sscanf(header, "%s %d %d %d", &id, &oldLine, &line, &lines); err != nil {
			return nil, malformed("blame", header)
		}
		run := commits[id]
		if err := readBlameDetails(out, &run); err != nil {
			return nil, err
		}
		run.Commit, run.Line, run.Lines = id, line, lines
		commits[id], found = run, append(found, run)
	}
	slices.SortFunc(found, func(a, b api.Blame) int { return cmp.Compare(a.Line, b.Line) })
	var runs []api.Blame
	for _, run := range found {
		if last := len(runs) - 1; last >= 0 && runs[last].Commit == run.Commit {
			runs[last].Lines += run.Lines
		} else {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

func readBlameDetails(out *git.Reader, run *api.Blame) error {
	for {
		line, err := out.Field('\n')
		if err != nil {
			return err
		}
		switch name, value, _ := strings.Cut(line, " "); name {
		case "author":
			run.Author = clip(value)
		case "author-time":
			run.Date = parseTime(value)
		case "summary":
			run.Subject = clip(value)
		case "filename":
			return nil
		}
	}
}
