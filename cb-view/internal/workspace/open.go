package workspace

import (
	"context"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

const (
	// resolveJob is also the key of a clone, so that asking for anything else cancels that.
	resolveJob = "resolve"
	firstJob   = within + "first"
	// maxSkipped is how many generated files are passed over in search of one to start on.
	maxSkipped = 20
)

// An Opening is a request to look at a subject.
type Opening struct {
	api.OpenParams
	// Start is where to begin. With no Path, or one that the subject lacks, the first changed file is shown.
	Start intent.Place
	// Typed marks a Start that the user typed: it may be relative to the opened directory, and it must exist.
	Typed bool
	// Labels, if set, are what to call two commits that are given by their ids: the base's, then the head's.
	Labels *[2]string
	// Sent, if set, is the connection on which the launcher has already asked for the subject.
	Sent io.ReadCloser
}

// opened is what the first screen of a subject needs.
type opened struct {
	listing
	doc   *doc.Doc // nil if there are no files
	start intent.Place
}

// A resolved is a subject, and what to open to see it as its branches are later.
type resolved struct {
	subject   api.Subject
	following api.OpenParams
	first     *api.WholeFile // if it came along
	part      Part
}

// Open replaces the subject, unless the new one cannot be resolved. It calls done when the first file is in its tab.
func (w *Workspace) Open(opening Opening, done func(error)) {
	client := w.client
	w.transfer = ""
	effect.Run(w.run, effect.Job{Key: resolveJob, Urgent: true},
		func(ctx context.Context) (resolved, error) { return resolve(ctx, client, opening) },
		func(r resolved, err error) {
			if err != nil {
				done(err)
				return
			}
			w.begin(r, opening)
			w.showFirst(r.first, opening, done)
		})
}

func (w *Workspace) showFirst(inHand *api.WholeFile, opening Opening, done func(error)) {
	src, how := w.Source, source.Reading{IgnoreWhitespace: w.Options.IgnoreWhitespace}
	src.InHand = inHand
	effect.Run(w.run, effect.Job{Key: firstJob, Urgent: true},
		func(ctx context.Context) (opened, error) { return firstScreen(ctx, src, opening, how) },
		func(first opened, err error) {
			if err != nil {
				w.giveUp(err)
			} else if first.files != nil {
				w.listing = first.listing
			}
			// The user may have gone to a file of their own meanwhile, or to another tab.
			for _, tab := range w.tabs {
				if err == nil && first.doc != nil && tab.Path == "" {
					w.present(tab, w.shelf.put(first.doc, how), target{Place: first.start})
					w.refresh() // the repository's own settings may ask for another reading
				}
			}
			done(err)
		})
}

// resolve also names the branch that was only implied, so that the window stays with it when another is checked out.
func resolve(ctx context.Context, client *wire.Client, opening Opening) (r resolved, err error) {
	if r.following = opening.OpenParams; opening.Sent != nil {
		var prepared api.Prepared
		prepared, err = api.GitPrepare.Receive(ctx, client, api.PrepareParams{OpenParams: opening.OpenParams}, opening.Sent)
		r.subject, r.first = prepared.Subject, prepared.First
	} else {
		r.subject, err = api.GitOpen.Call(ctx, client, opening.OpenParams)
	}
	if err != nil {
		return r, err
	}
	base, head := &r.subject.Base, &r.subject.Head
	if opening.Uncommitted {
		r.following = followWork(opening.OpenParams, r.subject)
		return r, nil
	}
	if opening.Labels == nil {
		if opening.Range+opening.Head == "" && !strings.HasPrefix(head.Commit, head.Label) && r.subject.Notice == "" {
			r.following.Head = head.Label
		}
		return r, nil
	}
	base.Label, head.Label = opening.Labels[0], opening.Labels[1]
	r.following = api.OpenParams{Repo: opening.Repo, Range: base.Label + ".." + head.Label}
	if _, uncommitted := head.Uncommitted(); uncommitted {
		r.following = followWork(api.OpenParams{Repo: opening.Repo, Uncommitted: true, Browse: r.subject.Browsing()}, r.subject)
	} else if r.subject.Browsing() {
		r.following = api.OpenParams{Repo: opening.Repo, Head: head.Label, Browse: true}
	} else if fork, err := api.GitMergeBase.Call(ctx, client, r.subject.Range()); err == nil && fork.Commit == base.Commit {
		r.following.Range = base.Label + "..." + head.Label
	}
	return r, nil
}

// begin starts a session. In the same repository, the other tabs stay and are read again when they are visited.
func (w *Workspace) begin(r resolved, opening Opening) {
	w.run.Cancel(within)
	subject := r.subject
	subject.Part = r.part.Part
	next := &session{
		Source: source.Source{Client: w.client, Subject: subject.Shown()}, params: r.following, reviewed: subject, part: r.part,
		touched: opening.Start.Path != "",
		listing: listing{files: changeset.New(nil, nil)}, tabs: []*Tab{{}},
	}
	if w.IsOpen() && w.Subject.Repo.Location == subject.Repo.Location {
		next.tabs, next.current, next.pages = w.tabs, w.current, w.pages
		for _, tab := range next.tabs {
			tab.unload()
		}
		next.tabs[next.current].Path = ""
	}
	if w.session = next; subject.Notice != "" {
		w.Say(subject.Notice)
	} else if subject.Browsing() && strings.Contains(opening.Range, "..") {
		w.Say(opening.Range + " holds no change")
	}
}

// remember adds the repository to the recent ones, once. It is not worth a message if that fails.
func (w *Workspace) remember() {
	if w.remembered {
		return
	}
	client, params := w.client, w.params
	w.remembered, params.Remember = true, true
	effect.Run(w.run, effect.Job{Key: "remember"},
		func(ctx context.Context) (api.Subject, error) { return api.GitOpen.Call(ctx, client, params) },
		func(api.Subject, error) {})
}

// Opening reports whether a subject's first screen is on its way.
func (w *Workspace) Opening() bool { return w.run.Running(resolveJob) || w.run.Running(firstJob) }

// Switch opens another subject at its first change, and calls done if that works.
func (w *Workspace) Switch(to intent.Subject, done func()) {
	if to.URL == "" {
		w.Open(Opening{OpenParams: to.OpenParams}, w.orFail(done))
	} else if url, err := giturl.Parse(to.URL); err != nil {
		w.Fail(err)
	} else {
		w.OpenURL(url, Opening{OpenParams: to.OpenParams}, w.orFail(done))
	}
}

func (w *Workspace) orFail(done func()) func(error) {
	return func(err error) {
		if err != nil {
			w.Fail(err)
			return
		}
		done()
	}
}

// OpenPair opens two commits of the repository under the labels that they had, and calls done if that works.
func (w *Workspace) OpenPair(base, head api.Revision, keepPlace bool, done func()) {
	opening := Opening{
		OpenParams: api.OpenParams{Repo: w.Subject.Repo.Location, Base: base.Commit, Head: head.Commit},
		Labels:     &[2]string{base.Label, head.Label},
	}
	if keepPlace {
		opening.Start = w.fileTab().headPlace()
	}
	w.Open(opening, w.orFail(done))
}

// StopComparing browses the head's commit from the same place.
func (w *Workspace) StopComparing() {
	if w.Subject.Browsing() {
		w.Say("Nothing is being compared")
		return
	}
	w.OpenPair(w.Subject.Head, w.Subject.Head, true, func() {})
}

// Following returns what to open to see the subject as its branches are now.
func (w *Workspace) Following() api.OpenParams { return w.params }

// Reload resolves the subject's branches again and stays in place.
func (w *Workspace) Reload() {
	w.Open(Opening{OpenParams: w.params, Start: w.fileTab().headPlace()}, w.orFail(w.reportReload()))
}

// reportReload returns what says, once the subject has been opened again, whether it has moved.
func (w *Workspace) reportReload() func() {
	before := w.reviewed.Range()
	return func() {
		if w.Subject.Range() == before {
			w.Say("Reloaded: nothing has moved")
		} else {
			w.Say("Reloaded: now at " + gitid.Short(w.Subject.Head.Commit))
		}
	}
}

// firstScreen does as little as will show a file. When one is named, even the list of changes waits.
func firstScreen(ctx context.Context, src source.Source, opening Opening, how source.Reading) (first opened, err error) {
	for _, path := range candidates(src.Subject.Repo, opening) {
		if first.doc, err = src.ReadPath(ctx, path, how); err == nil {
			first.start = opening.Start
			return first, nil
		}
	}
	if err != nil && (opening.Typed || wire.CodeOf(err) != wire.NotFound) {
		return first, err
	}
	if first.listing, err = first.next(ctx, src); err == nil && len(first.changes) == 0 {
		first.listing, err = first.next(ctx, src)
	}
	if err != nil {
		return first, err
	}
	if file, ok, err := firstFile(ctx, src, first.files); err != nil {
		return first, err
	} else if ok {
		first.doc = src.Read(ctx, file, how)
	}
	return first, nil
}

// candidates returns the paths that the start may mean, the likeliest first.
func candidates(repo api.Repository, opening Opening) []api.Path {
	name := string(opening.Start.Path)
	switch {
	case name == "":
		return nil
	case !opening.Typed:
		return []api.Path{opening.Start.Path}
	case filepath.IsAbs(name):
		return []api.Path{api.Path(strings.TrimPrefix(path.Clean(name), string(repo.Location)+"/"))}
	}
	return slices.Compact([]api.Path{api.Path(path.Join(string(repo.Prefix), name)), api.Path(path.Clean(name))})
}

// firstFile picks the first change that a person wrote, or else the README, or else any file.
func firstFile(ctx context.Context, src source.Source, files *changeset.Set) (file api.File, ok bool, err error) {
	for _, node := range files.Changed[:min(len(files.Changed), maxSkipped)] {
		if file, err = src.File(ctx, node.Path); err != nil || !file.Generated {
			return file, true, err
		}
	}
	choices := slices.Concat(files.Changed, files.Files)
	if len(choices) == 0 {
		return file, false, nil
	}
	choice := choices[0]
	if i := slices.IndexFunc(files.Root.Children, isReadme); i >= 0 && len(files.Changed) == 0 {
		choice = files.Root.Children[i]
	}
	file, err = src.File(ctx, choice.Path)
	return file, true, err
}

func isReadme(n *changeset.Node) bool {
	return !n.IsFolder() && strings.EqualFold(strings.TrimSuffix(n.Name, path.Ext(n.Name)), "readme")
}
