package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/build"
)

func TestVerdicts(t *testing.T) {
	failure := errors.New("it broke")
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	withService := func(s api.ServiceStatus) Finding {
		return judgeSupervisor(&api.SupervisorStatus{Build: build.ID, Services: []api.ServiceStatus{s}}, nil)[1]
	}
	for want, findings := range map[Status][]Finding{
		OK: {
			judgeGit("git version 2.39.5 (Apple Git-154)", nil), judgeGit("git version 2.36.0", nil), judgeGit("git version 3.0.0", nil),
			judgeTerm("tmux-256color"), judgeLocale("en_GB.utf8"), judgeLocale("C.UTF-8"), judgeClipboard("3.1c on", nil),
			judgeClipboard("3.2a external", nil), judgeClipboard("next-4.0 off", nil),
			judgeColours("xterm", "truecolor", ""), judgeColours("xterm-256color", "", ""), judgeColours("vt100", "", "1"),
			checkDir("data", filepath.Join(dir, "not", "yet")), judgeSupervisor(nil, nil)[0],
		},
		Warning: {
			judgeTerm("dumb"), judgeLocale(""),
			judgeColours("xterm", "", ""), judgeClipboard("3.1c external", nil), judgeClipboard("", failure),
			judgeSupervisor(&api.SupervisorStatus{Build: "other"}, nil)[0], withService(api.ServiceStatus{Restarts: 1}),
		},
		Problem: {
			judgeGit("git version 2.35.9", nil), judgeGit("git version 1.99.0", nil),
			judgeGit("", failure), judgeGit("hello", nil), checkDir("data", file), checkDir("data", filepath.Join(file, "below")),
			judgeSupervisor(nil, failure)[0], withService(api.ServiceStatus{State: api.ServiceFailed}),
		},
	} {
		for _, f := range findings {
			if f.Status != want || (f.Remedy == "") != (want == OK) {
				t.Errorf("%+v, want %s, with a remedy unless it is ok", f, want)
			}
		}
	}
}
