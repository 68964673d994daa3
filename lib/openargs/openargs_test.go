package openargs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/spf13/cobra"

	"code-browser/lib/api"
)

// inWorkspace moves to a directory that holds sub/file.go, with a terminal for input and output.
func inWorkspace(t *testing.T) api.Path {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.Mkdir("sub", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join("sub", "file.go"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	stdin, stdout := os.Stdin, os.Stdout
	os.Stdin, os.Stdout = slave, slave
	t.Cleanup(func() {
		os.Stdin, os.Stdout = stdin, stdout
		slave.Close()
		master.Close()
	})
	return api.Path(dir)
}

func parse(args []string) (req Request, err error) {
	cmd := Command("cb open", func(_ *cobra.Command, r Request) error { req = r; return nil })
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append([]string{}, args...))
	err = cmd.Execute()
	return req, err
}

func TestRequestsAreReadAndPassedOnUnchanged(t *testing.T) {
	top := inWorkspace(t)
	sub := top + "/sub"
	type params = api.OpenParams
	for line, want := range map[string]Request{
		"":                       {OpenParams: params{Repo: top}, Welcome: true},
		".":                      {OpenParams: params{Repo: top}},
		"sub":                    {OpenParams: params{Repo: sub}},
		"a..b":                   {OpenParams: params{Repo: top, Range: "a..b"}},
		"sub feature/x":          {OpenParams: params{Repo: sub, Range: "feature/x"}},
		"-C . sub":               {OpenParams: params{Repo: top, Range: "sub"}},
		"sub/file.go":            {OpenParams: params{Repo: sub}, File: "file.go"},
		"--base a --head b":      {OpenParams: params{Repo: top, Base: "a", Head: "b"}},
		"--browse v1":            {OpenParams: params{Repo: top, Range: "v1", Browse: true}},
		"--file a:b.go:12":       {OpenParams: params{Repo: top}, File: "a:b.go", Line: 12},
		"--file a:1:0":           {OpenParams: params{Repo: top}, File: "a:1"},
		`--file "\351.go":3`:     {OpenParams: params{Repo: top}, File: "\xe9.go", Line: 3},
		"--theme light -- -dash": {OpenParams: params{Repo: top, Range: "-dash"}, Theme: "light"},
	} {
		got, err := parse(strings.Fields(line))
		if got != want || err != nil {
			t.Errorf("%q gives %+v, %v; want %+v", line, got, err, want)
		}
		if again, err := parse(got.Args()); again != got || err != nil {
			t.Errorf("%q is passed on as %q, which gives %+v, %v", line, got.Args(), again, err)
		}
	}
}

func TestAPasswordIsPassedOnInTheEnvironmentAlone(t *testing.T) {
	inWorkspace(t)
	const shown, typed = "https://git.example/app", "https://ada:secret@git.example/app"
	req, err := parse([]string{typed, "a..b"})
	if err != nil || req.Repo != "" || req.Clone().URL != typed {
		t.Fatalf("got %+v, %v", req, err)
	}
	visible := fmt.Sprint(req, req.Args(), withoutPassword([]string{typed + "/", "-C" + typed, "--repo=" + typed}, req.URL))
	if strings.Contains(visible, "secret") || strings.Count(visible, shown) != 5 {
		t.Errorf("visible: %s", visible)
	}
	name, value, _ := strings.Cut(req.Environ()[0], "=")
	t.Setenv(name, value)
	if again, err := parse(req.Args()); again != req || err != nil || os.Getenv(name) != "" {
		t.Errorf("passed on as %+v, %v, leaving %q", again, err, os.Getenv(name))
	}
}

func TestBadRequests(t *testing.T) {
	inWorkspace(t)
	for line, want := range map[string]string{
		"-C . . a":                   "give the repository once",
		"a..b --head c":              "not both",
		"--theme pink":               "no theme",
		"--base a --browse":          "[base browse]",
		`--file "a`:                  "badly quoted",
		"./missing":                  "does not exist",
		"ext::sh":                    "names a program",
		"-C . https://git.example/a": "give the repository once",
		". a b":                      "unexpected argument",
	} {
		if _, err := parse(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", line, err, want)
		}
	}
}
