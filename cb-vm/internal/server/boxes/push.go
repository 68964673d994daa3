package boxes

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/forge"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	pushTime, proofTime = 10 * time.Minute, 25 * time.Second
	// maxProof bounds the commits between a branch and what is pushed to it, in bytes.
	maxProof = 32 << 20
)

// pushScript turns off whatever in the box's configuration would make more of a push than one ref.
const pushScript = `git -c core.hooksPath=/dev/null -c push.pushOption= -c push.negotiate=false push --no-follow-tags --no-signed \
	--recurse-submodules=no -- "$1" "$2:refs/heads/$3"
git -c core.hooksPath=/dev/null update-ref "refs/remotes/origin/$3" "$2" || true`

const proofScript = `git rev-list --ancestry-path "$1..$2" -- | git cat-file --batch`

var errForced = wire.Errorf(wire.Denied, "that would drop commits from the branch; merge or rebase first")

// An approval lets one branch be set to one commit, by whoever in the box asks first. That makes it of no use to other
// code there.
type approval struct {
	rest.Push
	// commits returns those from one that is left out to another, as git cat-file --batch prints them. It may lie.
	commits func(ctx context.Context, from, to string) []byte
	// heard is set once git has asked the forge to take a push, and forced once this one has been refused for dropping
	// commits. git would show only the status of that refusal.
	heard, forced atomic.Bool
}

func (a *approval) admit(ctx context.Context, access api.GitAccess) error {
	refusal := wire.Errorf(wire.Denied, "only the push of %s to %s is approved", a.Commit, a.Branch)
	if access.Opaque || len(access.Updates) > 1 {
		return refusal
	}
	for _, u := range access.Updates {
		if u.Ref != "refs/heads/"+a.Branch || u.New != a.Commit {
			return refusal
		}
		// Nothing in a request says that it is forced, and the forge checks only that Old is where the branch is.
		if strings.Trim(u.Old, "0") != "" && !descends(u.New, u.Old, a.commits(ctx, u.Old, u.New)) {
			a.forced.Store(true)
			return errForced
		}
	}
	return nil
}

// descends reports whether some commits prove that one has an ancestor. It hashes them itself, so they need no trust.
func descends(commit, ancestor string, batch []byte) bool {
	parents := map[string][]string{}
	for len(batch) > 0 {
		head, more, _ := bytes.Cut(batch, []byte("\n"))
		size, err := strconv.Atoi(string(head[bytes.LastIndexByte(head, ' ')+1:]))
		if err != nil || size < 0 || size >= len(more) {
			return false
		}
		object := fmt.Appendf(nil, "commit %d\x00%s", size, more[:size])
		id := fmt.Sprintf("%x", sha1.Sum(object))
		if len(commit) > len(id) {
			id = fmt.Sprintf("%x", sha256.Sum256(object))
		}
		parents[id], batch = parentsOf(string(more[:size])), more[size+1:]
	}
	for next := []string{commit}; len(next) > 0; next = next[1:] {
		if next[0] == ancestor {
			return true
		}
		next = append(next, parents[next[0]]...)
		delete(parents, next[0])
	}
	return false
}

// parentsOf takes only the lines that directly follow the tree's, as git does.
func parentsOf(commit string) (parents []string) {
	_, commit, _ = strings.Cut(commit, "\n")
	for line := range strings.SplitSeq(commit, "\n") {
		parent, ok := strings.CutPrefix(line, "parent ")
		if !ok {
			break
		}
		parents = append(parents, parent)
	}
	return parents
}

func checkPush(push rest.Push) error {
	if id := push.Commit; len(id) != 40 && len(id) != 64 || strings.Trim(id, "0123456789abcdef") != "" || strings.Trim(id, "0") == "" {
		return wire.Errorf(wire.Invalid, "%.80q is not the full id of a commit", id)
	}
	return checkBranch(push.Branch)
}

// push has git in the box make a push, which the credential permits until that returns.
func (b *Boxes) push(ctx context.Context, r state.Record, m *fleet.Machine, push rest.Push) (rest.Pushed, error) {
	repo, err := repositoryOf(r)
	if err = cmp.Or(checkPush(push), err); err == nil {
		_, err = b.secret(ctx, r, forge.Pushing) // this says more than git would
	}
	if err != nil {
		return rest.Pushed{}, err
	}
	approved := &approval{Push: push, commits: func(ctx context.Context, from, to string) []byte {
		out := tail.New(maxProof)
		_, _ = runGit(ctx, m, proofTime, out, proofScript, from, to) // a failure proves nothing
		return out.Bytes()
	}}
	h := b.heldFor(r.ID)
	if !h.swapApproval(nil, approved) {
		return rest.Pushed{}, wire.Errorf(wire.Conflict, "another push from this box has not ended")
	}
	defer h.swapApproval(approved, nil)
	said, err := runGit(ctx, m, pushTime, nil, pushScript, repo.CloneURL(), push.Commit, push.Branch)
	if err != nil && approved.forced.Load() {
		err = errForced
	} else if err == nil && !approved.heard.Load() {
		err = wire.Errorf(wire.Conflict, "git in the box never asked %s; look for insteadOf in its configuration", repo.Host.Host)
	}
	if err != nil {
		return rest.Pushed{}, fmt.Errorf("cannot push %s: %w", push.Branch, err)
	}
	return rest.Pushed{Push: push, Output: said}, nil
}

func (h *held) swapApproval(old, next *approval) (swapped bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if swapped = h.approval == old; swapped {
		h.approval = next
	}
	return swapped
}
