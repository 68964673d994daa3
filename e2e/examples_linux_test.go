package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"code-browser/e2e/harness"
)

// A recipe is a fenced block of shell commands in the manual.
type recipe struct {
	place    string
	commands []string
}

var (
	fencedShell = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```")
	remark      = regexp.MustCompile(`\s+# .*`)
	// invocation is a call of one of cb's programs, up to the command that it is given or the shell's next step.
	invocation = regexp.MustCompile(`(?:^|\(|&& |-- |=\S* )(cb(?:-[a-z]+)?(?: +(?:'[^']*'|"[^"]*"|[^\s|&>)'"])+)*)`)
	// elsewhere marks a command that needs what only a test of its own sets up: a forge, a remote, a server, an editor, a
	// secret, an earlier review or a client of its own. Its commands and flags are checked, and it is not run.
	elsewhere = regexp.MustCompile(`://|git@|#12|…|~/|/src/|\$[A-Z(]|cb mcp|^cb (fetch|box|template|preview)|^cb-vm serve (-|token grant)|--provider remote|--in image|` +
		`^cb review (attach|fetch|export|inbox|since|threads --remote)|^cb-egress learn`)
)

func examples(t *testing.T) (found []recipe) {
	for page, text := range manual(t) {
		for _, at := range fencedShell.FindAllStringSubmatchIndex(text, -1) {
			e := recipe{place: fmt.Sprintf("%s:%d", filepath.Base(page), 1+strings.Count(text[:at[0]], "\n"))}
			for line := range strings.Lines(strings.ReplaceAll(text[at[4]:at[5]], "\\\n", "")) {
				command, prompted := strings.CutPrefix(remark.ReplaceAllString(strings.TrimSpace(line), ""), "$ ")
				if (prompted || text[at[2]:at[3]] == "sh") && invocation.MatchString(command) {
					e.commands = append(e.commands, command)
				}
			}
			if len(e.commands) > 0 {
				found = append(found, e)
			}
		}
	}
	return found
}

// exampleProject has the files and revisions that the manual speaks of. Its own scripts stand for its build tools.
func exampleProject(t *testing.T) *harness.Repo {
	repo := harness.NewRepo(t).Write("go.mod", "module app\n").Write("egress.toml", `[egress]
		allow = ["git.corp.example"]
		credentials.fetch = {host = "git.corp.example", paths = ["/team/"], scheme = "Bearer", env = "FORGE_TOKEN"}`)
	for _, tool := range []string{"go", "make", "npm"} {
		repo.Write("tools/"+tool, "#!/bin/sh\n").Executable("tools/" + tool)
	}
	write := func(value string) {
		for _, file := range []string{"src/app.go", "api/client.go"} {
			repo.Write(file, "package app\n\n"+harness.Lines("func F%d() int { return "+value+" }", 1, 50))
		}
	}
	write("1")
	repo.Commit("First").Tag("v1.0").Branch("feature")
	write("2")
	return repo.Commit("Second").Tag("v2.0")
}

func TestTheManualsExamples(t *testing.T) {
	t.Parallel()
	all := examples(t)
	if len(all) < 20 {
		t.Fatalf("only %d examples were found", len(all))
	}
	for _, e := range all {
		t.Run(e.place, func(t *testing.T) {
			t.Parallel()
			home, repo := harness.NewHome(t).With("GIT_EDITOR=true"), exampleProject(t)
			home.Output("git", "config", "--global", "user.name", "Reader")
			home.Output("git", "config", "--global", "user.email", "reader@example.com")
			home.Output("cb", "config", "set", "sandbox.env", "PATH=/workspace/tools:/usr/bin:/bin")
			for _, command := range e.commands {
				tryExample(t, home, repo, command)
			}
		})
	}
}

func tryExample(t *testing.T, home *harness.Home, repo *harness.Repo, command string) {
	t.Log(command)
	start := func(command string) *harness.Terminal {
		return home.Start(harness.Options{Dir: repo.Dir, Width: 200}, "sh", "-c", command)
	}
	if first, _, piped := strings.Cut(command, " | "); piped {
		command = first + " >output" // what reads it need not be installed
	}
	words := strings.Fields(command)
	switch {
	case elsewhere.MatchString(command):
		for _, call := range invocation.FindAllStringSubmatch(command, -1) {
			own, _, _ := strings.Cut(call[1], " -- ")
			checkUsage(t, home, strings.Replace(own, "cb box ssh dev", "cb box ssh", 1)) // after the name, all is for ssh
		}
	case words[1] == "open":
		start(command).WaitFor("func F1()").Keys("q").WaitExit(0)
	case words[1] == "shell":
		start(strings.ReplaceAll(command, "--forward ", "--forward 0:")).Type("exit\n").WaitExit(0)
	case words[1] == "serve" && words[0] != "cb-vm":
		start("exec " + command + " --listen 127.0.0.1:0").WaitMatch(`127\.0\.0\.1:[1-9]`).Signal(syscall.SIGTERM).WaitExit(0)
	default:
		start(command).WaitExit(0)
	}
}

// checkUsage asks for help, which fails on an unknown flag. For an unknown command it gives the help of the one above.
func checkUsage(t *testing.T, home *harness.Home, command string) {
	help := home.Output("sh", "-c", command+" --help")
	usage := regexp.MustCompile(`(?m)^  (\S.*) \[command\]$`).FindStringSubmatch(help)
	if usage == nil {
		return
	}
	rest := strings.Fields(strings.TrimPrefix(command, usage[1]))
	if len(rest) > 0 && regexp.MustCompile(`^[a-z][a-z-]*$`).MatchString(rest[0]) {
		t.Errorf("%s has no command %s", usage[1], rest[0])
	}
}
