// Package gittest builds repositories for tests, with the git that is first on PATH.
package gittest

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"code-browser/lib/api"
)

// commits makes each commit a minute younger than the one before.
var commits atomic.Int64

// A Repo is a repository in a temporary directory. Its methods fail the test if git does.
type Repo struct {
	t   testing.TB
	Dir string
}

// Init returns a repository whose HEAD is on an unborn main, unless flags for git init say otherwise.
func Init(t testing.TB, flags ...string) *Repo {
	t.Helper()
	r := At(t, filepath.Join(TempDir(t), "project"))
	r.Write("", "")
	r.Git(slices.Concat([]string{"init", "--initial-branch=main"}, flags)...)
	return r
}

// At returns the repository that is, or will be, in dir.
func At(t testing.TB, dir string) *Repo { return &Repo{t, dir} }

// TempDir returns a temporary directory whose path has no symlinks.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Clone clones r as if over a network.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := At(r.t, filepath.Join(TempDir(r.t), "clone"))
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Git(slices.Concat([]string{"clone"}, flags, []string{"file://" + r.Dir, clone.Dir})...)
	return clone
}

// Path returns the repository's directory as methods take it.
func (r *Repo) Path() api.Path { return api.Path(r.Dir) }

// Join returns the path of a file in the repository's directory.
func (r *Repo) Join(name string) string { return filepath.Join(r.Dir, name) }

// Write writes an executable file in the repository's directory. With no name, it only makes that directory.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	err := os.MkdirAll(r.Join(filepath.Dir(name)), 0o755)
	if err == nil && name != "" {
		// A shell writes it, because a process that is forked while this one has it open would keep it from being run.
		cmd := exec.Command("/bin/sh", "-c", `rm -f "$0" && cat >"$0" && chmod +x "$0"`, r.Join(name))
		cmd.Stdin = strings.NewReader(content)
		err = cmd.Run()
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

// Try runs plain git with some input, and returns its output.
func (r *Repo) Try(input string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = r.Dir, strings.NewReader(input)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Ada", "GIT_AUTHOR_EMAIL=ada@example.com", "GIT_COMMITTER_NAME=Ada", "GIT_COMMITTER_EMAIL=ada@example.com",
		// Maintenance in the background would outlive the test.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %q: %w: %s", args, err, &stderr)
	}
	return string(out), err
}

// Pipe runs plain git with some input, and returns its output without the last newline.
func (r *Repo) Pipe(input string, args ...string) string {
	r.t.Helper()
	out, err := r.Try(input, args...)
	if err != nil {
		r.t.Fatal(err)
	}
	return strings.TrimSuffix(out, "\n")
}

// Git is Pipe with no input.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Pipe("", args...)
}

// ID returns the id of an object.
func (r *Repo) ID(name string) string {
	r.t.Helper()
	return r.Git("rev-parse", "--verify", name)
}

// Lose deletes an object, which must be loose.
func (r *Repo) Lose(name string) {
	r.t.Helper()
	id := r.ID(name)
	if err := os.Remove(r.Join(".git/objects/" + id[:2] + "/" + id[2:])); err != nil {
		r.t.Fatal(err)
	}
}

// An Edit is one step of a commit, in the language of git fast-import. Names need not suit the file system.
type Edit string

// File sets the content of a file.
func File(path, content string) Edit { return blob(api.ModeFile, path, content) }

// Executable sets the content of an executable file.
func Executable(path, content string) Edit { return blob(api.ModeExecutable, path, content) }

// Symlink sets the target of a symlink.
func Symlink(path, target string) Edit { return blob(api.ModeSymlink, path, target) }

// Submodule points a submodule at the commit whose SHA-1 id is one digit over and over.
func Submodule(path, digit string) Edit {
	return Edit(fmt.Sprintf("M 160000 %s %s\n", strings.Repeat(digit, 40), quote(path)))
}

// Remove deletes a file or a directory.
func Remove(path string) Edit { return Edit("D " + quote(path) + "\n") }

// Merge adds a second parent. It must be the first edit.
func Merge(id string) Edit { return Edit("merge " + id + "\n") }

func blob(mode api.Mode, path, content string) Edit {
	return Edit(fmt.Sprintf("M %s inline %s\ndata %d\n%s\n", mode, quote(path), len(content), content))
}

func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}

// Commit adds a commit to a branch and returns its id. A branch that does not exist starts a history of its own.
func (r *Repo) Commit(branch, message string, edits ...Edit) string {
	r.t.Helper()
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/heads/%s\nmark :1\ncommitter Ada <ada@example.com> %d +0000\ndata %d\n%s\n",
		branch, 1_700_000_000+60*commits.Add(1), len(message), message)
	if parent, err := r.Try("", "rev-parse", "--verify", "refs/heads/"+branch); err == nil {
		script.WriteString("from " + parent)
	}
	for _, edit := range edits {
		script.WriteString(string(edit))
	}
	return r.Pipe(script.String()+"\nget-mark :1\n", "fast-import", "--quiet")
}

// A RawEntry is an entry of a tree that git would refuse to make.
type RawEntry struct {
	Mode, Name string // a file by default
	Content    string
	Entries    []RawEntry // if there are any, it is a directory
}

// Forge returns the id of a commit whose tree has exactly these entries.
func (r *Repo) Forge(entries ...RawEntry) string {
	r.t.Helper()
	return r.Git("commit-tree", "-m", "forged", r.forgeTree(entries))
}

func (r *Repo) forgeTree(entries []RawEntry) string {
	r.t.Helper()
	var tree []byte
	for _, e := range entries {
		mode, id := cmp.Or(e.Mode, "100644"), r.Pipe(e.Content, "hash-object", "-w", "--stdin")
		if e.Entries != nil {
			mode, id = "40000", r.forgeTree(e.Entries)
		}
		raw, _ := hex.DecodeString(id) // git printed it
		tree = fmt.Appendf(tree, "%s %s\x00%s", mode, e.Name, raw)
	}
	return r.Pipe(string(tree), "hash-object", "-w", "-t", "tree", "--literally", "--stdin")
}

// Numbered returns count lines that each hold word and their number.
func Numbered(word string, count int) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintln(&lines, word, i+1)
	}
	return lines.String()
}
