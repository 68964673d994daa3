// Package git runs git on a repository's objects and refs while hiding everything else in the repository from it.
//
// Git takes its config, attributes, hooks and grafts from its "common directory", but finds refs from its "git
// directory" alone. So the common directory is one of cb's own, the git directory is the real one, and the objects are
// named outright. There is no list of dangerous settings to keep up to date, because no setting is read.
package git

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/lib/wire"
)

// A Runner runs git on one repository.
type Runner struct {
	program string
	private string
	env     []string
}

// NewRunner returns a runner whose git takes its settings from private, a directory that Private.Dir returned.
func NewRunner(dirs gitdir.Dirs, private string) (*Runner, error) {
	program, err := Program(dirs)
	if err != nil {
		return nil, err
	}
	return (&Runner{program: program}).For(dirs, private), nil
}

// For returns a runner of the same git for another repository, such as one inside the first.
func (r *Runner) For(dirs gitdir.Dirs, private string) *Runner {
	env := []string{
		"GIT_DIR=" + dirs.Git,
		"GIT_OBJECT_DIRECTORY=" + dirs.Objects(),
		"GIT_SHALLOW_FILE=" + dirs.ShallowFile(),
		"GIT_COMMON_DIR=" + private,
		// Without a working tree, git would take attributes and the mailmap from HEAD.
		"GIT_WORK_TREE=" + private,
		"GIT_INDEX_FILE=" + filepath.Join(private, "no-index"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_REF_PARANOIA=0", // one broken ref must not hide the others
		"PATH=/usr/bin:/bin", // for a git that is a wrapper script
	}
	// TZ gives main@{yesterday} its meaning, and Apple's git needs DEVELOPER_DIR to find the real one.
	for _, name := range []string{"TZ", "DEVELOPER_DIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return &Runner{program: r.program, private: private, env: env}
}

// Borrowing returns a runner whose git also finds the objects in a directory.
func (r *Runner) Borrowing(objects string) *Runner {
	// The variable is a list, in which a quoted path may hold the separator.
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects) + `"`
	return r.with("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoted)
}

// Writing returns a runner for PackObjects, whose git keeps its temporary files in own and only reads the repository's.
func (r *Runner) Writing(own string, dirs gitdir.Dirs) *Runner {
	return r.Borrowing(dirs.Objects()).with("GIT_OBJECT_DIRECTORY=" + own)
}

// with sets a variable. Of two values, a process gets the later.
func (r *Runner) with(variable string) *Runner {
	return &Runner{program: r.program, private: r.private, env: append(slices.Clip(r.env), variable)}
}

// environ leaves messages in English, since some are told apart by their text.
func (r *Runner) environ(d description) []string {
	switch {
	case !d.characters:
		return r.env
	case runtime.GOOS == "darwin":
		return append(slices.Clip(r.env), "LC_CTYPE=UTF-8")
	}
	return append(slices.Clip(r.env), "LC_CTYPE=C.UTF-8")
}

// SafePath returns the directories of PATH that the repository cannot have put a program in.
func SafePath(dirs gitdir.Dirs) []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || !outside(dir, dirs)
	})
}

// Program returns the first git on PATH that the repository cannot have supplied.
func Program(dirs gitdir.Dirs) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		program := filepath.Join(dir, "git")
		if info, err := os.Stat(program); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		if outside(dir, dirs) && outside(program, dirs) {
			return program, nil
		}
	}
	return "", wire.Errorf(wire.Unavailable, "there is no git on PATH outside the repository; install git %s or later", minVersion)
}

func outside(path string, dirs gitdir.Dirs) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && !dirs.Contains(path) && !dirs.Contains(resolved)
}
