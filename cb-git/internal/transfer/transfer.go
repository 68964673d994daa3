// Package transfer runs the git commands that use the network or write to a repository.
//
// Unlike those of package git, they read the user's own config, for its credential helpers, proxies and URL rewrites.
// They read a repository's config only if cb wrote it.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/gitdir"
	"code-browser/lib/api"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

// maxSilence is how long git may go without a word. It reports progress at least every few seconds while data flows.
const maxSilence = 5 * time.Minute

var errSilent = errors.New("no answer for 5 minutes")

// A Remote is a repository elsewhere, and the means to reach it.
type Remote struct {
	URL   giturl.URL
	Agent string // SSH_AUTH_SOCK; if empty, this process's
}

// A setting is one of git's config keys and its value. Settings go by the environment, which other users cannot read.
type setting struct{ key, value string }

// A job is one run of git.
type job struct {
	dirs     gitdir.Dirs
	remote   Remote
	args     []string
	input    string
	stream   io.Reader // in place of input
	env      []string
	settings []setting
	progress func(api.Progress)
}

// fixed overrides the user's config, mostly so that a transfer does nothing besides moving objects and refs.
var fixed = []setting{
	{"core.hooksPath", os.DevNull},
	{"core.fsmonitor", "false"},
	{"core.logAllRefUpdates", "false"},
	{"core.alternateRefsCommand", "true"}, // git would otherwise run in each alternate, with that one's config
	{"fetch.writeCommitGraph", "false"},
	{"fetch.unpackLimit", "1"}, // unpacking reports no progress to a pipe
	{"gc.writeCommitGraph", "false"},
	{"gc.autoDetach", "false"},
	{"maintenance.auto", "false"},
	{"clone.defaultRemoteName", "origin"},
	{"protocol.version", "2"}, // under the older ones, few servers hand out a blob by its id
}

func (j job) run(ctx context.Context) (output string, err error) {
	program, err := git.Program(j.dirs)
	if err != nil {
		return "", err
	}
	running, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(maxSilence, func() { cancel(errSilent) })
	defer silence.Stop()

	var stdout strings.Builder
	stderr := &report{heard: func() { silence.Reset(maxSilence) }, progress: j.progress}
	cmd := exec.CommandContext(running, program, j.args...)
	cmd.Dir, cmd.Env = "/", j.environ(os.Environ())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(j.input), &stdout, stderr
	if j.stream != nil {
		cmd.Stdin = j.stream
	}
	// Without a terminal, ssh cannot prompt. The new group holds git's helpers, and SIGTERM lets git remove its locks.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // ssh may leave a master behind that holds the pipes
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	default:
		if silent := context.Cause(running); silent != nil {
			return "", explain(j.remote.URL, []string{silent.Error()})
		}
		return "", explain(j.remote.URL, append(stderr.lines(), err.Error()))
	}
}

// environ passes on the user's environment, which credential helpers depend on in ways that no list can foresee. Of
// git's own variables it passes only those that say how to connect.
func (j job) environ(inherited []string) []string {
	env := slices.DeleteFunc(inherited, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.ContainsFunc(
			[]string{"GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"},
			func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	env = append(env,
		"PATH="+strings.Join(git.SafePath(j.dirs), string(filepath.ListSeparator)),
		"LC_ALL=C", // failures are told apart by their text
		"GIT_ALLOW_PROTOCOL="+strings.Join(giturl.Schemes(), ":"),
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	if j.remote.Agent != "" {
		env = append(env, "SSH_AUTH_SOCK="+j.remote.Agent)
	}
	credentials, secrets := credentialHelper(j.remote.URL)
	settings := slices.Concat(fixed, credentials, j.settings)
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return slices.Concat(env, secrets, j.env, []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))})
}

// credentialHelper gives git a URL's credentials for that origin alone. In the URL, git would write them to the
// clone's config and pass them to its children as an argument.
func credentialHelper(u giturl.URL) (settings []setting, env []string) {
	user, password := u.Credentials()
	if user+password == "" {
		return nil, nil
	}
	if password != "" { // or the user's helpers would store it
		settings = append(settings, setting{"credential.helper", ""})
	}
	const helper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$CB_URL_USER" "$CB_URL_PASSWORD"; }; f`
	scope := "credential." + u.Origin()
	return append(settings, setting{scope + ".username", user}, setting{scope + ".helper", helper}),
		[]string{"CB_URL_USER=" + user, "CB_URL_PASSWORD=" + password}
}

// explain turns what git said into one line with the cause and the next step.
func explain(u giturl.URL, said []string) error {
	all := strings.ToLower(strings.Join(said, "\n"))
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(all, word) })
	}
	reason := scrub(cause(said), u)
	switch {
	case u.IsZero():
		return wire.Errorf(wire.Internal, "git failed: %s", reason)
	case says("host key verification failed"):
		return wire.Errorf(wire.Denied, "ssh does not trust the host key of %s; connect once with ssh to check it", u)
	case says("permission denied (", "too many authentication failures"):
		return wire.Errorf(wire.Denied, "%s refused your ssh keys; add the right one to your agent with ssh-add", u)
	case says("authentication failed", "returned error: 401", "returned error: 403"):
		return wire.Errorf(wire.Denied, "%s refused your credentials; check those in the URL or in your git credential helper", u)
	case says("could not read username", "could not read password"):
		return wire.Errorf(wire.Denied, "%s wants credentials, or does not exist; check the URL, and set up a git credential helper", u)
	case says("' not found", "repository not found", "does not appear to be a git repository", "is this a git repository"):
		return wire.Errorf(wire.NotFound, "there is no repository at %s; check the URL and your access to it", u)
	case says("cannot lock ref", "unable to update local ref", "could not be updated", "no space left", "unable to create temporary file"):
		return wire.Errorf(wire.Conflict, "cannot store what came from %s: %s; put that right and try again", u, reason)
	case says("early eof", "unexpected disconnect", "transfer closed"):
		return wire.Errorf(wire.Unavailable, "%s broke off the transfer; try again", u)
	}
	return wire.Errorf(wire.Unavailable, "cannot fetch from %s: %s; check the URL and the network, and try again", u, reason)
}

// cause picks the first complaint, since later ones are git giving up because of it.
func cause(said []string) string {
	i := slices.IndexFunc(said, func(line string) bool {
		return strings.HasPrefix(line, "fatal: ") || strings.HasPrefix(line, "error: ") || strings.HasPrefix(line, "ssh: ")
	})
	line := strings.TrimPrefix(strings.TrimPrefix(said[max(i, 0)], "fatal: "), "error: ")
	if rest, ok := strings.CutPrefix(line, "unable to access '"); ok {
		_, detail, _ := strings.Cut(rest, "': ")
		line = cmp.Or(detail, line)
	}
	return strings.TrimSuffix(line, ".")
}

// scrub removes u's credentials, which a server may echo, and those in any URL, which a rewrite may have added.
func scrub(message string, u giturl.URL) string {
	if user, password := u.Credentials(); user+password != "" {
		message = strings.ReplaceAll(message, cmp.Or(password, user), "***")
	}
	parts := strings.Split(message, "://")
	for i, part := range parts[1:] {
		authority := part[:strings.IndexAny(part+" ", "/ ")]
		parts[i+1] = part[strings.LastIndexByte(authority, '@')+1:]
	}
	return strings.Join(parts, "://")
}
