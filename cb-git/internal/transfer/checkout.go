package transfer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/lib/api"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

// alias is what git knows a checkout's remote as. Under its own name, it might pick up settings from the user's config.
const alias = "cb-remote"

// A Checkout is a repository that cb did not make. Git takes its settings from Private instead, as in package git.
type Checkout struct {
	Dirs    gitdir.Dirs
	Private string
}

// Fetch updates the remote-tracking branches of the remote called name. It prunes none, since the user may have put
// refs of their own among them.
func (c Checkout) Fetch(ctx context.Context, name string, remote gitdir.Remote, agent string, progress func(api.Progress)) error {
	j, err := c.job(name, remote, agent)
	if err != nil {
		return err
	}
	j.progress = progress
	j.args = slices.Concat(fetchCommand, []string{"--no-prune", "--", alias}, refspecs("refs/remotes/"+name+"/", remote.Refspecs))
	_, err = j.run(ctx)
	return err
}

// job returns one that knows a remote as alias, and lacks its arguments.
func (c Checkout) job(name string, remote gitdir.Remote, agent string) (job, error) {
	url, err := c.address(remote.URL)
	if err != nil {
		return job{}, wire.Errorf(wire.CodeOf(err), "cannot fetch %s: %v", name, err)
	}
	j := job{
		dirs: c.Dirs, remote: Remote{url, agent},
		env: []string{
			"GIT_DIR=" + c.Dirs.Git, "GIT_OBJECT_DIRECTORY=" + c.Dirs.Objects(), "GIT_SHALLOW_FILE=" + c.Dirs.ShallowFile(),
			"GIT_COMMON_DIR=" + c.Private, "GIT_WORK_TREE=" + c.Private, "GIT_INDEX_FILE=" + filepath.Join(c.Private, "no-index"),
		},
		settings: []setting{{"remote." + alias + ".url", url.String()}, {"remote." + alias + ".followRemoteHEAD", "never"}},
	}
	if remote.Promisor {
		j.settings = append(j.settings,
			setting{"remote." + alias + ".promisor", "true"}, setting{"remote." + alias + ".partialCloneFilter", filter(remote.Filter)})
	}
	return j, c.checkRefs("refs/remotes/" + name)
}

// address reads a remote's URL, which may also be a path.
func (c Checkout) address(configured string) (giturl.URL, error) {
	if before, _, found := strings.Cut(configured, ":"); found && !strings.Contains(before, "/") || configured == "" {
		return giturl.Parse(configured)
	}
	if !filepath.IsAbs(configured) {
		configured = filepath.Join(c.Dirs.Top, configured)
	}
	return giturl.Parse("file://" + strings.ReplaceAll(configured, "%", "%25"))
}

// refspecs keeps those of a remote's refspecs that write under prefix, so that a clone of one branch stays one.
func refspecs(prefix string, configured []string) []string {
	var kept, excluded []string
	for _, spec := range configured {
		from, to, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		if strings.HasPrefix(spec, "^refs/") {
			excluded = append(excluded, spec)
		} else if strings.HasPrefix(from, "refs/") && strings.HasPrefix(to, prefix) && to != prefix+"HEAD" {
			kept = append(kept, "+"+from+":"+to)
		}
	}
	if kept == nil {
		kept = []string{"+refs/heads/*:" + prefix + "*"}
	}
	// A branch called HEAD would be written through the symbolic ref of that name.
	return slices.Concat(kept, excluded, []string{"^refs/heads/HEAD"})
}

// filter passes on the filters that name no object.
func filter(configured string) string {
	if strings.HasPrefix(configured, "blob:limit=") || strings.HasPrefix(configured, "tree:") {
		return configured
	}
	return "blob:none"
}

// checkRefs refuses a checkout in which writing a remote-tracking ref, or its log, would write something else.
func (c Checkout) checkRefs(tracking string) error {
	refuse := func(path string) error {
		return wire.Errorf(wire.Denied, "%s is a link, through which a fetch could overwrite something else; remove it, or fetch with git", path)
	}
	for _, top := range []string{tracking, "logs/" + tracking, "reftable"} {
		for above := filepath.Dir(top); above != "."; above = filepath.Dir(above) {
			if _, err := os.Readlink(filepath.Join(c.Dirs.Common, above)); err == nil {
				return refuse(filepath.Join(c.Dirs.Common, above))
			}
		}
		err := filepath.WalkDir(filepath.Join(c.Dirs.Common, top), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			name := strings.TrimPrefix(path, c.Dirs.Common+"/")
			if !entry.Type().IsRegular() {
				return refuse(path)
			} else if top != tracking {
				return nil
			}
			target, err := c.Dirs.SymbolicRef(name)
			if target != "" && !strings.HasPrefix(target, tracking+"/") {
				return refuse(path)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
