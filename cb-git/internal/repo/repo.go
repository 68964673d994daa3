package repo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"code-browser/cb-git/internal/catfile"
	"code-browser/cb-git/internal/clones"
	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/vault"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// maxFiles bounds the lists of paths that are held in memory: the files of a snapshot, and those that changed.
	maxFiles = 2_000_000
	// maxMessage is where a commit's subject, body or author is cut.
	maxMessage = 256 << 10
)

// A Repo is one repository at one moment. Its exported methods do what those in package api say, and take no notice
// of the Repo field in their parameters.
type Repo struct {
	dirs    gitdir.Dirs
	prefix  string
	facts   gitdir.Facts
	stamp   gitdir.Stamp
	private string
	clone   *clones.Clone // nil unless the repository is in cb's cache

	vault   vault.Vault
	vaulted bool // the vault existed when git was told where to look

	set     *Set
	git     *git.Runner
	objects *catfile.Pool
	native  *catfile.Pool // is blind to the vault
	caches  *caches
	serial  uint64
}

// url is empty unless the repository is in cb's cache.
func (r *Repo) url() string {
	if r.clone == nil {
		return ""
	}
	return r.facts.Remote["origin"].URL
}

func (r *Repo) close() {
	r.objects.Close()
	r.native.Close()
}

func (r *Repo) key(ids ...string) key { return key{r.serial, strings.Join(ids, " ")} }

// isEmpty reports whether a resolved revision is the one with no files and no history.
func (r *Repo) isEmpty(id string) bool { return id == r.facts.EmptyTree() }

func (r *Repo) run(ctx context.Context, call git.Call, read func(*git.Reader) error) error {
	_, err := r.git.Run(ctx, call, read)
	return r.explain(err)
}

// lines runs a command that prints a few short lines.
func (r *Repo) lines(ctx context.Context, call git.Call) (lines []string, err error) {
	err = r.run(ctx, call, git.Records("\n", func(fields []string) error {
		lines = append(lines, fields[0])
		return nil
	}))
	return lines, err
}

// line runs a command that prints one line, or none.
func (r *Repo) line(ctx context.Context, call git.Call) (string, error) {
	lines, err := r.lines(ctx, call)
	return strings.Join(lines, "\n"), err
}

// explain turns git's complaint about an object into an error that says what to do.
func (r *Repo) explain(err error) error {
	if failure, ok := errors.AsType[*git.Failure](err); ok && lacksObject(failure.Stderr) {
		what := "an object that git " + failure.Command + " needs (" + failure.Reason() + ")"
		return &lackError{r.missing(what), idIn(failure.Reason())}
	}
	return err
}

func lacksObject(stderr string) bool {
	stderr = strings.ToLower(stderr)
	return slices.ContainsFunc(
		[]string{"unable to read", "could not read", "cannot read blob", "bad object", "bad tree object", "not a tree object", "corrupt"},
		func(complaint string) bool { return strings.Contains(stderr, complaint) })
}

// missing is the error for an object that something in the repository refers to.
func (r *Repo) missing(what string) error {
	if r.clone != nil {
		return wire.Errorf(wire.NotFound, "the cached clone lacks %s; try again, or start afresh with cb cache prune %s", what, r.url())
	}
	if r.facts.Partial {
		return wire.Errorf(wire.NotFound,
			"this partial clone lacks %s, and cb fetches nothing by itself; run git fetch --refetch --no-filter", what)
	}
	return wire.Errorf(wire.NotFound, "the repository lacks %s; check it with git fsck", what)
}

func malformed(command, record string) error {
	return fmt.Errorf("cannot understand %.80q from git %s", record, command)
}

// pathArguments checks paths that git will match against a tree.
func pathArguments(paths ...api.Path) ([]string, error) {
	var arguments []string
	for _, path := range paths {
		if !filepath.IsLocal(string(path)) || strings.Contains(string(path), "\x00") {
			return nil, wire.Errorf(wire.Invalid, "%q is not a path in the repository; give it from the top, as cb-git tree does", path)
		}
		arguments = append(arguments, string(path))
	}
	return arguments, nil
}

// parseTime reads seconds since 1970. A commit can claim any date, and JSON holds none past the year 9999.
func parseTime(seconds string) time.Time {
	const lastSecond = 253402300799
	n, _ := strconv.ParseInt(seconds, 10, 64) // what is no number counts as 0
	return time.Unix(min(max(n, 0), lastSecond), 0).UTC()
}

func clip(message string) string {
	if len(message) > maxMessage {
		return message[:maxMessage] + "…"
	}
	return message
}
