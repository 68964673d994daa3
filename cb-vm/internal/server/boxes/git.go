package boxes

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	cloneTime = time.Hour
	// maxSaid is how much of the end of git's messages is kept, and maxBranch bounds a branch's name, in bytes.
	maxSaid, maxBranch = 1500, 250
)

// cloneScript can be run again after any interruption, and keeps what a template has put in the workspace. Nobody else
// has been in the box yet.
const cloneScript = `rm -rf .git .cb-clone
git clone --quiet --no-checkout ${2:+"--branch=$2"} -- "$1" .cb-clone
mv .cb-clone/.git .git
rmdir .cb-clone
git reset --quiet --hard
git branch --show-current`

// checkBranch follows git check-ref-format --branch.
func checkBranch(name string) error {
	badPart := func(part string) bool { return part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") }
	badRune := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f~^:?*[\\\uFFFD", r) }
	if len(name) > maxBranch || slices.ContainsFunc(strings.Split(name, "/"), badPart) || strings.ContainsFunc(name, badRune) ||
		strings.Contains(name, "..") || strings.Contains(name, "@{") || name[0] == '-' || name[len(name)-1] == '.' || name == "@" || name == "HEAD" {
		return wire.Errorf(wire.Invalid, "%.80q is no name for a branch", name)
	}
	return nil
}

// runGit runs a script in the workspace, and returns the end of its messages. Those are its error too, if it fails.
func runGit(ctx context.Context, m *fleet.Machine, limit time.Duration, stdout io.Writer, script string, args ...string) (said string, _ error) {
	stderr := tail.New(maxSaid)
	run := m.Run(ctx, api.SandboxCommand{
		Argv: append([]string{"/bin/sh", "-ec", script, "cb"}, args...), TimeoutMS: limit.Milliseconds(),
		Env: []string{"GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C"},
	}, wire.Streams{Stdout: stdout, Stderr: stderr})
	said = strings.TrimSpace(strings.ToValidUTF8(string(stderr.Bytes()), ""))
	switch {
	case run.ExitCode == 0:
		return said, nil
	case strings.Contains(said, "could not read Username"):
		return said, wire.Errorf(wire.Denied, "the forge refused the box: its credential is wrong or has expired, or there is no such repository")
	}
	return said, wire.Errorf(wire.Conflict, "%s", cmp.Or(run.Reason, strings.Join(strings.Fields(said), " "), fmt.Sprint("git exited with ", run.ExitCode)))
}

func (b *Boxes) clone(ctx context.Context, r state.Record, m *fleet.Machine) error {
	repo, err := repositoryOf(r)
	if err != nil {
		return err
	}
	out := tail.New(maxBranch + 1)
	if _, err := runGit(ctx, m, cloneTime, out, cloneScript, repo.CloneURL(), r.Box.Repository.Branch); err != nil {
		if wire.CodeOf(err) == wire.Denied && r.Box.Repository.Credential == rest.CredentialNone {
			err = wire.Errorf(wire.Denied, "it is private or does not exist, and the box was given no token")
		}
		return fmt.Errorf("cannot clone %s: %w", repo, err)
	}
	_, err = b.edit(r, func(r *state.Record) {
		r.Cloned = true
		if branch := strings.TrimSpace(string(out.Bytes())); checkBranch(branch) == nil {
			r.Box.Repository.Branch = branch
		}
	})
	return err
}
