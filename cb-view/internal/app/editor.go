package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/terminal"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// Edit implements window.Host. The editor runs in an empty directory of its own, so that it finds none of the
// repository's settings, plugins or programs.
func (a *app) Edit(before string) (string, error) {
	dir, err := os.MkdirTemp("", "cb-")
	if err != nil {
		return before, fmt.Errorf("cannot make a file for the editor: %w", err)
	}
	file := filepath.Join(dir, "comment.md")
	if err := os.WriteFile(file, []byte(before), 0o600); err != nil {
		return before, errors.Join(fmt.Errorf("cannot make a file for the editor: %w", err), os.RemoveAll(dir))
	}
	// As with git, the variable is a command for the shell, and may have arguments.
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := exec.Command("/bin/sh", "-c", editor+` "$1"`, editor, file)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, os.Stdin, os.Stdout, os.Stdout
	cmd.Env = append(cmd.Environ(), "PATH="+trustedPath(os.Getenv("PATH"), string(a.space.Subject.Repo.Location)))
	failure := a.term.Lend(func() error { return runUntil(cmd, a.closing) })
	a.done = errors.Is(failure, terminal.ErrLost)
	if failure != nil {
		failure = fmt.Errorf("%s failed (%w); set EDITOR to your editor", editor, failure)
	}

	// Whatever it saved counts, even if it then failed.
	after, err := readEdited(file)
	if err != nil {
		return before, fmt.Errorf("%w; it is still in %s", err, file)
	}
	return after, errors.Join(failure, os.RemoveAll(dir))
}

// runUntil stops waiting for an editor that outlives its terminal, so that what it has saved can still be kept.
func runUntil(cmd *exec.Cmd, closing <-chan struct{}) error {
	ended := make(chan error, 1)
	go func() { ended <- cmd.Run() }()
	select {
	case err := <-ended:
		return err
	case <-closing:
		return errors.New("the window is closing")
	}
}

func readEdited(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, api.MaxUnsent+1))
	if len(content) > api.MaxUnsent {
		err = fmt.Errorf("the text is over %s", phrase.Size(api.MaxUnsent))
	}
	decoded, _ := text.Decode(content)
	return strings.TrimSuffix(strings.ToValidUTF8(strings.ReplaceAll(decoded, "\r\n", "\n"), "\uFFFD"), "\n"), err
}

// trustedPath leaves out the directories of a PATH that are relative or inside the repository.
func trustedPath(path, repo string) string {
	trusted := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(dir) {
			dir = resolved
		}
		inside, err := filepath.Rel(repo, dir)
		return err != nil || filepath.IsLocal(inside)
	})
	return strings.Join(trusted, string(filepath.ListSeparator))
}
