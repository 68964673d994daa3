package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"code-browser/cb-egress/internal/config"
	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/profile"
)

func TestASlowManagersRegistryIsAllowedOnceItAnswers(t *testing.T) {
	dir := t.TempDir()
	answer := filepath.Join(dir, "answer")
	script := fmt.Sprintf("#!/bin/sh\nread url <%q; echo $url\n", answer)
	if err := errors.Join(syscall.Mkfifo(answer, 0o600), os.WriteFile(filepath.Join(dir, "go"), []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	find := func() (profile.Profile, error) { return profile.Profile{Data: dir}, nil }
	source := withPackages(t.Context(), config.Source{Path: filepath.Join(dir, "config.toml"), DefaultPresets: true}, find, 0)
	rules, file, err := source.Load()
	if err != nil || strings.Contains(fmt.Sprint(rules.Allow), "slow.test") {
		t.Fatalf("before the answer: %v, %v", rules.Allow, err)
	}
	reports := make(chan string, 1)
	go source.Watch(t.Context(), file, func(r proxy.Rules) { reports <- fmt.Sprint(r.Allow) }, func(err error) { reports <- err.Error() })
	if err := os.WriteFile(answer, []byte("https://slow.test\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := <-reports; !strings.Contains(got, "slow.test") {
		t.Errorf("after the answer: %s", got)
	}
}
