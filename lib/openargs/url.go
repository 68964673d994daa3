package openargs

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"code-browser/lib/api"
	"code-browser/lib/giturl"
)

// secretVariable carries a URL with its password to the next program. Every user of a machine can read a process's
// arguments, but only its owner can read its environment.
const secretVariable = "CB_SECRET_URL"

// IsURL reports whether a command's argument names a remote repository. A file of that name comes first.
func IsURL(arg string) bool {
	if !giturl.Is(arg) {
		return false
	}
	_, err := os.Lstat(arg)
	return err != nil
}

// Clone returns the parameters that turn the request's URL into a directory.
func (r Request) Clone() api.CloneParams {
	return api.CloneParams{URL: r.URL.Reveal(), Access: api.OwnAccess()}
}

// Environ returns the variables that carry what Args leaves out.
func (r Request) Environ() []string {
	if r.URL.Reveal() == r.URL.String() {
		return nil
	}
	return []string{secretVariable + "=" + r.URL.Reveal()}
}

// parseURL restores the password that Environ passed on, and keeps it from this process's children.
func parseURL(arg string) (giturl.URL, error) {
	secret, err := giturl.Parse(os.Getenv(secretVariable))
	os.Unsetenv(secretVariable)
	if err == nil && secret.String() == arg {
		return secret, nil
	}
	return giturl.Parse(arg)
}

// concealPassword starts this program afresh if its arguments hold a password, which ps would show for as long as the
// window is open.
func concealPassword(u giturl.URL) error {
	args := withoutPassword(os.Args, u)
	if slices.Equal(args, os.Args) {
		return nil
	}
	self, err := os.Executable()
	if err == nil {
		err = syscall.Exec(self, args, append(os.Environ(), Request{URL: u}.Environ()...))
	}
	return fmt.Errorf("cannot hide the URL's password: %w; leave it out, and use a git credential helper", err)
}

// withoutPassword returns args with each spelling of u that holds credentials replaced by the one that holds none.
func withoutPassword(args []string, u giturl.URL) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		for _, flag := range []string{"", "--repo=", "-C=", "-C"} {
			typed, ok := strings.CutPrefix(arg, flag)
			if same, err := giturl.Parse(typed); ok && err == nil && same == u && strings.Contains(typed, "@") {
				args[i] = flag + u.String()
			}
		}
	}
	return args
}
