package transfer

import (
	"context"
	"slices"
	"strings"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/lib/api"
)

// KeptRefs is where a clone holds the commits that must outlive its branches. No fetch prunes it.
const KeptRefs = "refs/cb/kept/"

// fetchCommand moves objects and the refs that it is told to, and nothing else.
var fetchCommand = []string{
	"fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc", "--refmap=",
}

// A Clone is a bare repository that cb made, so that its config can be trusted.
type Clone struct {
	Dir string
	Remote
}

func (c Clone) job(args ...string) job {
	return job{
		dirs: gitdir.Dirs{Top: c.Dir, Git: c.Dir, Common: c.Dir}, remote: c.Remote, args: args,
		env: []string{"GIT_DIR=" + c.Dir}, settings: []setting{{"remote.origin.followRemoteHEAD", "never"}},
	}
}

// local runs a command that reaches no remote.
func (c Clone) local(ctx context.Context, input string, args ...string) (string, error) {
	j := c.job(args...)
	j.remote, j.input = Remote{}, input
	output, err := j.run(ctx)
	return strings.TrimSpace(output), err
}

// Make clones into Dir, which must be empty, with every commit and tree and no blob.
func (c Clone) Make(ctx context.Context, progress func(api.Progress)) error {
	j := c.job("clone", "--progress", "--bare", "--filter=blob:none", "--template=", "--", c.URL.String(), c.Dir)
	j.env, j.progress = []string{"GIT_DEFAULT_REF_FORMAT=files"}, progress
	return c.connect(ctx, j)
}

// Sync makes the branches and tags what they are on the remote. Other refs stay.
func (c Clone) Sync(ctx context.Context, progress func(api.Progress)) error {
	j := c.job(slices.Concat(fetchCommand, []string{"--prune", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"})...)
	j.progress = progress
	if err := c.connect(ctx, j); err != nil {
		return err
	}
	if err := c.followHead(ctx); err != nil {
		return err
	}
	_, _ = c.local(ctx, "", "gc", "--auto", "--quiet") // each batch of blobs is a pack; the fetch is good either way
	return ctx.Err()
}

// followHead asks for the remote's default branch, which a fetch does not tell.
func (c Clone) followHead(ctx context.Context) error {
	listing, err := c.job("ls-remote", "--symref", "origin", "HEAD").run(ctx)
	if rest, ok := strings.CutPrefix(listing, "ref: refs/heads/"); ok {
		branch, _, _ := strings.Cut(rest, "\t")
		_, err = c.local(ctx, "", "symbolic-ref", "HEAD", "refs/heads/"+branch)
	}
	return err
}

// FetchBlobs gets blobs by their ids, in one request.
func (c Clone) FetchBlobs(ctx context.Context, ids []string) error {
	j := c.job(slices.Concat(fetchCommand, []string{"--filter=blob:none", "--stdin", "origin"})...)
	// Told of the commits that the clone has, a server would take their blobs to be there too.
	j.input, j.settings = strings.Join(ids, "\n")+"\n", append(j.settings, setting{"fetch.negotiationAlgorithm", "noop"})
	return c.connect(ctx, j)
}

// Keep gives each commit a ref under KeptRefs.
func (c Clone) Keep(ctx context.Context, commits []string) error {
	var updates strings.Builder
	for _, id := range commits {
		updates.WriteString("update " + KeptRefs + id + " " + id + "\n")
	}
	_, err := c.local(ctx, updates.String(), "update-ref", "--stdin")
	return err
}

// Kept counts the refs under KeptRefs.
func (c Clone) Kept(ctx context.Context) (int, error) {
	ids, err := c.local(ctx, "", "for-each-ref", "--format=%(objectname)", KeptRefs)
	return len(strings.Fields(ids)), err
}

// connect runs a job that reaches the remote. If the user's config rewrites the URL and that fails, it tries the URL as
// given, and if that works, pins it in the clone's config.
func (c Clone) connect(ctx context.Context, j job) error {
	_, failure := j.run(ctx)
	if failure == nil || ctx.Err() != nil {
		return failure
	}
	url := c.URL.String()
	if used, err := c.local(ctx, "", "ls-remote", "--get-url", "--", url); err != nil || used == url {
		return failure
	}
	// Of the rewrites that match, git takes the longest.
	pin := setting{"url." + url + ".insteadOf", url}
	j.settings = append(j.settings, pin)
	if _, err := j.run(ctx); err != nil {
		return err
	}
	_, err := c.local(ctx, "", "config", "--local", pin.key, pin.value)
	return err
}
