package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// structure times calls as a window makes them, to services that are already running.
func (b *bench) structure() {
	c, ctx := b.large, context.Background()
	b.restartOn(c)
	build.ID = b.home.Status().Build // the services answer only their own build
	client := &wire.Client{Dial: profile.Profile{Run: filepath.Join(b.home.Dir, "data", "run")}.Dial}
	leased, release := context.WithCancel(ctx)
	defer release()
	go func() { _, _, _ = api.TakeLease.Collect(leased, client, api.Lease{Kind: "command", Title: "bench"}) }()
	subject, err := api.GitOpen.Call(ctx, client, api.OpenParams{Repo: api.Path(c.dir), Range: c.base + ".." + c.head})
	b.check(err)
	changes, _, err := api.GitChanged.Collect(ctx, client, api.ChangedParams{RangeParams: subject.Range()})
	b.check(err)

	symbols := timed(func() {
		_, _, err := api.IntelSymbols.Collect(ctx, client, api.SymbolsParams{RangeParams: subject.Range()})
		b.check(err)
	})
	m := medians(min(b.rounds, 7), []func() float64{
		b.bareParser(c, changes),
		func() float64 {
			b.check(os.RemoveAll(filepath.Join(b.home.Dir, "cache", "structure")))
			return symbols()
		},
		symbols,
	})
	printRatio(fmt.Sprintf("symbols, %d files", c.files), m[1], m[0], "ms", "bare parsing", 1.5)
	printRatio(fmt.Sprintf("symbols, %d files, cached", c.files), m[2], m[1], "ms", "not cached", 0.1)

	// Finding a symbol waits for the commit's tags.
	head := api.RevParams{Repo: subject.Repo.Location, Rev: subject.Head.Commit}
	tags, _, err := api.IntelFindSymbol.Collect(ctx, client, api.FindSymbolParams{RevParams: head, Limit: 1})
	if b.check(err); len(tags) == 0 {
		b.Fatalf("%s has no definitions; choose another range", c.head)
	}
	at := api.PositionParams{ShowParams: api.ShowParams{RevParams: head, Path: tags[0].Path}, Line: tags[0].NameLine, Column: tags[0].NameColumn}
	m = b.medians(
		timed(func() { _, _, err := api.IntelDefinition.Collect(ctx, client, at); b.check(err) }),
		func() float64 { return b.elapsed("git", "-C", c.dir, "grep", "-w", "-e", tags[0].ShortName, head.Rev) },
	)
	printRatio("definition, with tags", m[0], m[1], "ms", "git grep -w", 1)
}

// bareParser returns a sampler that parses both sides of each changed Go file, from memory and with nothing else to do.
func (b *bench) bareParser(c change, changes []api.Change) func() float64 {
	dir := harness.TempDir(b)
	program := filepath.Join(dir, "bareparse")
	compile := exec.Command("go", "build", "-trimpath", "-o", program, "./cb-intel/tools/bareparse")
	compile.Dir, compile.Stderr = harness.Root(), os.Stderr
	b.check(compile.Run())
	var files []string
	for _, change := range changes {
		for _, blob := range []string{change.OldBlob, change.NewBlob} {
			if blob != "" && strings.HasSuffix(string(change.Path), ".go") {
				files = append(files, filepath.Join(dir, blob))
				b.check(os.WriteFile(filepath.Join(dir, blob), []byte(b.home.Output("git", "-C", c.dir, "cat-file", "blob", blob)), 0o600))
			}
		}
	}
	niced := append([]string{"-n", "10", program}, files...) // as cb-intel is, so that a busy machine slows both alike
	return func() float64 {
		took, err := strconv.ParseFloat(strings.TrimSpace(b.home.Output("nice", niced...)), 64)
		b.check(err)
		return took
	}
}
