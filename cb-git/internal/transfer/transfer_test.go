package transfer

import (
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

func TestProgressIsToldFromComplaints(t *testing.T) {
	var got []api.Progress
	r := report{heard: func() {}, progress: func(p api.Progress) { got = append(got, p) }}
	for _, part := range []string{
		"Cloning into bare repository 'x'...\nremote: Enumerating objects: 20, done.        \nReceiving obj",
		"ects:  50% (10/20), 1.20 MiB | 2.00 MiB/s\rResolving deltas: 100% (3/3), done.\nerror: 4096\nfatal: early EOF",
	} {
		_, _ = r.Write([]byte(part))
	}
	want := []api.Progress{
		{Phase: "Enumerating objects", Done: 20},
		{Phase: "Receiving objects", Done: 10, Total: 20, Detail: "1.20 MiB | 2.00 MiB/s"},
		{Phase: "Resolving deltas", Done: 3, Total: 3},
	}
	if said := r.lines(); !slices.Equal(got, want) || !slices.Equal(said, []string{"error: 4096", "fatal: early EOF"}) {
		t.Errorf("progress %+v, complaints %q", got, said)
	}
}

func TestFailuresNameTheCauseAndNoCredentials(t *testing.T) {
	u, err := giturl.Parse("https://ada:secret@git.example/app")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		said string
		code wire.Code
		want string
	}{
		{"Host key verification failed.\nfatal: Could not read from remote repository.", wire.Denied, "connect once with ssh"},
		{"git@git.example: Permission denied (publickey).", wire.Denied, "ssh-add"},
		{"ERROR: Repository not found.", wire.NotFound, "no repository at https://git.example/app"},
		{"ssh: connect to host git.example port 22: Connection refused\nfatal: Could not read", wire.Unavailable, "Connection refused"},
		{"fatal: unable to access 'https://git.example/app/': Could not resolve host", wire.Unavailable, "app: Could not resolve host;"},
		{"fatal: remote error: secret is too short", wire.Unavailable, "*** is too short"},
		{"fatal: unable to update url base from https://token@mirror.example/app", wire.Unavailable, "from https://mirror.example/app"},
		{"error: cannot lock ref 'refs/remotes/origin/a/b'", wire.Conflict, "origin/a/b"},
	} {
		err := explain(u, strings.Split(c.said, "\n"))
		if wire.CodeOf(err) != c.code || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %s: %v; want %s: %s", c.said, wire.CodeOf(err), err, c.code, c.want)
		}
	}
}

func TestOnlyRefspecsForTrackingRefsAreKept(t *testing.T) {
	const all = "+refs/heads/*:refs/remotes/o/*"
	for configured, want := range map[string]string{
		"":                                          all,
		"+refs/*:refs/* --upload-pack=x":            all,
		"refs/heads/a:refs/remotes/other/a":         all,
		"refs/heads/a:refs/remotes/o/HEAD":          all,
		"refs/heads/a:refs/remotes/o/a":             "+refs/heads/a:refs/remotes/o/a",
		"^refs/heads/wip/* refs/tags/*:refs/tags/*": all + " ^refs/heads/wip/*",
	} {
		if got := strings.Join(refspecs("refs/remotes/o/", strings.Fields(configured)), " "); got != want+" ^refs/heads/HEAD" {
			t.Errorf("%q gives %q, want %q", configured, got, want)
		}
	}
}

func TestGitsOwnVariablesAreNotInherited(t *testing.T) {
	inherited := []string{"GIT_DIR=x", "GIT_TRACE=1", "GIT_CONFIG_PARAMETERS=x", "GIT_SSH_COMMAND=ssh", "GNUPGHOME=x", "SSH_AUTH_SOCK=old"}
	env := job{remote: Remote{Agent: "new"}}.environ(slices.Clone(inherited))
	if !slices.Equal(env[:3], inherited[3:]) || !slices.Contains(env[3:], "SSH_AUTH_SOCK=new") {
		t.Errorf("got %q", env)
	}
}
