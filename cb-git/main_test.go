package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"code-browser/cb-git/internal/gittest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cb-git": main, "on-terminal": onTerminal})
}

// onTerminal runs its arguments with a terminal for their output, and prints what that terminal is sent.
func onTerminal() {
	terminal, device, err := pty.Open()
	if err != nil {
		panic(err)
	}
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = device, os.Stderr
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	device.Close()
	sent, _ := io.ReadAll(terminal) // Linux ends it with an error
	os.Stdout.Write(bytes.ReplaceAll(sent, []byte("\r\n"), []byte("\n")))
	_ = cmd.Wait()
	os.Exit(cmd.ProcessState.ExitCode())
}

// Scripts find gittest.Awkward's repository in $REPO.
func TestScripts(t *testing.T) {
	repo := gittest.Awkward(t)
	repo.Commit("topic", "Title \x1b]0;x\a", gittest.Merge(repo.ID("old")), gittest.File("\x1b[2J.txt", strings.Repeat("line\n", 100_000)))
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CB_HOME", env.WorkDir+"/home")
			env.Setenv("REPO", repo.Dir)
			env.Setenv("OLD", repo.ID("old"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}
