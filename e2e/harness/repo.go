package harness

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repo is a real repository with a working tree. Its methods chain, and the same calls give the same commit ids.
type Repo struct {
	// Dir is the top of the working tree. Its last element is "repo".
	Dir string

	t       T
	commits int64
}

// NewRepo returns an empty repository on the branch main. The flags go to git init.
func NewRepo(t T, flags ...string) *Repo {
	t.Helper()
	r := &Repo{Dir: filepath.Join(TempDir(t), "repo"), t: t}
	must(t, os.Mkdir(r.Dir, 0o755))
	r.Git(append([]string{"init", "--initial-branch=main", "--template="}, flags...)...)
	return r
}

// Git runs git in the repository and returns its output, less the last newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.GitInput(nil, args...)
}

// GitInput is Git with a standard input.
func (r *Repo) GitInput(input io.Reader, args ...string) string {
	r.t.Helper()
	const firstDate, minute = 1_700_000_000, 60
	var stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, input, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		cmd.Env = append(cmd.Env, role+"_NAME=Ada Tester", role+"_EMAIL=ada@example.invalid",
			fmt.Sprintf("%s_DATE=%d +0000", role, firstDate+r.commits*minute))
	}
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// clear makes room for a new entry, and returns its place on disk.
func (r *Repo) clear(path string) string {
	r.t.Helper()
	full := filepath.Join(r.Dir, path)
	must(r.t, os.RemoveAll(full))
	must(r.t, os.MkdirAll(filepath.Dir(full), 0o755))
	return full
}

// Write makes path an ordinary file with the given content.
func (r *Repo) Write(path, content string) *Repo {
	r.t.Helper()
	must(r.t, os.WriteFile(r.clear(path), []byte(content), 0o644))
	return r
}

// Replace swaps the first occurrence of some text in a file, which must hold it.
func (r *Repo) Replace(path, old, replacement string) *Repo {
	r.t.Helper()
	content, err := os.ReadFile(filepath.Join(r.Dir, path))
	must(r.t, err)
	if !bytes.Contains(content, []byte(old)) {
		r.t.Fatalf("%s does not hold %q", path, old)
	}
	return r.Write(path, strings.Replace(string(content), old, replacement, 1))
}

// Executable sets a file's executable bit.
func (r *Repo) Executable(path string) *Repo {
	r.t.Helper()
	must(r.t, os.Chmod(filepath.Join(r.Dir, path), 0o755))
	return r
}

// Symlink makes path a link to target.
func (r *Repo) Symlink(path, target string) *Repo {
	r.t.Helper()
	must(r.t, os.Symlink(target, r.clear(path)))
	return r
}

// Submodule makes path point to a commit of some other repository, which need not exist.
func (r *Repo) Submodule(path, commit string) *Repo {
	r.t.Helper()
	must(r.t, os.Mkdir(r.clear(path), 0o755))
	r.Git("update-index", "--add", "--cacheinfo", "160000", commit, path)
	return r
}

// Remove deletes a file or a directory.
func (r *Repo) Remove(path string) *Repo {
	r.t.Helper()
	r.clear(path)
	return r
}

// Rename moves a file or a directory.
func (r *Repo) Rename(from, to string) *Repo {
	r.t.Helper()
	must(r.t, os.Rename(filepath.Join(r.Dir, from), r.clear(to)))
	return r
}

// Commit commits the whole working tree, changed or not.
func (r *Repo) Commit(message string) *Repo {
	r.t.Helper()
	r.commits++
	r.Git("add", "--all", "--force")
	r.Git("commit", "--allow-empty", "--quiet", "--message", message)
	return r
}

// Tag tags the last commit.
func (r *Repo) Tag(name string) *Repo {
	r.t.Helper()
	r.Git("tag", name)
	return r
}

// Branch starts a branch at the last commit, and switches to it.
func (r *Repo) Branch(name string) *Repo {
	r.t.Helper()
	r.Git("switch", "--quiet", "--create", name)
	return r
}

// Switch checks out an existing branch.
func (r *Repo) Switch(name string) *Repo {
	r.t.Helper()
	r.Git("switch", "--quiet", name)
	return r
}

// Rev returns the id of a revision, or of a blob as in "HEAD:a.go".
func (r *Repo) Rev(rev string) string {
	r.t.Helper()
	return r.Git("rev-parse", "--verify", rev)
}

// Lines returns the lines from first to last, each made by giving its number to format.
func Lines(format string, first, last int) string {
	var lines strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&lines, format+"\n", n)
	}
	return lines.String()
}
