package box

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// mirrored starts the name of a box's branch in the mirror. Work on the default branch is then a change like any other.
const mirrored = "box/"

var errGarbled = errors.New("the box's git gave an answer that makes no sense; look at the checkout with run_in_repository")

// A Snapshot is the checkout at one moment, copied to this machine.
type Snapshot struct {
	// Mirror is the repository that has all of these commits.
	Mirror api.Path
	// Branch is empty if HEAD is detached, and Head if there is no commit yet.
	Branch, Head string
	// Work is a commit of the working tree, less what git ignores: Head, or a child of it.
	Work string
	// Default is origin's default branch as the box last fetched it, if it has.
	Default api.Revision

	shallow []string
}

func parseSnapshot(printed string) (s Snapshot, err error) {
	lines := strings.Split(strings.TrimSuffix(printed, "\n"), "\n")
	if len(lines) < 5 || !gitid.Valid(lines[2]) || lines[1] != "" && !gitid.Valid(lines[1]) {
		return s, errGarbled
	}
	s = Snapshot{Branch: strings.TrimPrefix(lines[0], "refs/heads/"), Head: lines[1], Work: lines[2], shallow: lines[5:]}
	if name, ok := strings.CutPrefix(lines[3], "refs/remotes/origin/"); ok && gitid.Valid(lines[4]) {
		s.Default = api.Revision{Label: name, Commit: lines[4]}
	}
	return s, nil
}

// Snapshot brings the mirror up to date. Only what is new since the last time is sent.
func (b *Box) Snapshot(ctx context.Context) (Snapshot, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	printed, err := b.output(ctx, "", "snapshot")
	if err != nil {
		return Snapshot{}, err
	}
	s, err := parseSnapshot(printed)
	if err != nil {
		return s, err
	}
	mirror, err := api.GitMirror.Call(ctx, b.Services, api.MirrorParams{Name: b.Name})
	if s.Mirror = mirror.Location; err != nil || printed == b.copied && slices.Contains(mirror.Tips, s.Work) {
		return s, err
	}
	if err = b.copy(ctx, s, mirror.Tips); err == nil {
		b.copied = printed
	}
	return s, err
}

func (b *Box) copy(ctx context.Context, s Snapshot, have []string) error {
	args := []string{"pack", s.Work, cmp.Or(s.Default.Commit, s.Work)}
	for _, commit := range have {
		args = append(args, "^"+commit)
	}
	from, to := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		sent <- b.stream(ctx, nil, to, args...)
		to.Close()
	}()
	_, err := api.GitReceive.Call(ctx, b.Services, api.ReceiveParams{
		MirrorParams: api.MirrorParams{Name: b.Name}, Default: s.Default, Shallow: s.shallow,
		Head: api.Revision{Label: mirrored + cmp.Or(s.Branch, "detached"), Commit: s.Work},
	}, wire.Streams{Stdin: from})
	from.CloseWithError(err)
	return cmp.Or(<-sent, err)
}

// Subject returns what the working tree changes, committed or not, since it left the default branch.
func (b *Box) Subject(ctx context.Context) (api.Subject, error) {
	s, err := b.Snapshot(ctx)
	if err != nil {
		return api.Subject{}, err
	}
	b.mu.Lock() // so that the branch is not being replaced
	defer b.mu.Unlock()
	return api.GitOpen.Call(ctx, b.Services, api.OpenParams{Repo: s.Mirror})
}
