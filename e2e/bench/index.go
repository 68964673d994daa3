package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// module returns a Go module that needs no download, in which each package calls into the one before.
func (b *bench) module() (dir string) {
	const packages, filesEach, lines = 48, 25, 300
	var h history
	h.commit("main", "")
	h.write("go.mod", "module bench.example\n\ngo 1.22\n")
	for p := range packages {
		shared := fmt.Sprintf("package p\n\nvar errTooFew error\n\nfunc sum([]int) int { return 0 }\n\n"+
			"func describe(string, int) string { return \"\" }\n\nfunc Entry%d() {}\n", p)
		h.write(fmt.Sprintf("p%d/shared.go", p), shared)
		if p > 0 {
			h.write(fmt.Sprintf("p%d/calls.go", p), fmt.Sprintf("package p\n\nimport before \"bench.example/p%d\"\n\nfunc init() {\n%s}\n",
				p-1, strings.Repeat(fmt.Sprintf("\tbefore.Entry%d()\n", p-1), 5)))
		}
		for f := range filesEach {
			_, body, _ := strings.Cut(source(f, lines, nil), "\n")
			h.write(fmt.Sprintf("p%d/file%d.go", p, f), "package p\n"+strings.ReplaceAll(body, "Step", fmt.Sprintf("File%dStep", f)))
		}
	}
	return b.create(&h)
}

// index uses the real scip-go. Even the bare one runs in a sandbox, which is opened before its clock starts.
func (b *bench) index() {
	defer b.unwind(len(b.cleanups))
	install := exec.Command(filepath.Join(harness.Root(), ".ci", "indexers"))
	install.Stderr = os.Stderr
	tools, err := install.Output()
	b.check(err)
	home := harness.NewHome(b)
	home = home.With("GOPROXY=off", "PATH="+home.Bin+":"+strings.TrimSpace(string(tools))+"/bin:"+os.Getenv("PATH"))
	home.Output("cb", "config", "set", "sandbox.provider", "namespace")
	client, dir, written := home.Client(), b.module(), filepath.Join(harness.TempDir(b), "index.scip")
	head := api.RevParams{Repo: api.Path(dir), Rev: strings.TrimSpace(home.Output("git", "-C", dir, "rev-parse", "main"))}

	leased := func(sample func(ctx context.Context, token string) float64) func() float64 {
		return func() float64 {
			ctx, release := context.WithCancel(context.Background())
			defer release()
			token, err := api.HoldSandboxes(ctx, client)
			b.check(err)
			return sample(ctx, token)
		}
	}
	m := medians(min(b.rounds, 3), []func() float64{
		leased(func(ctx context.Context, token string) float64 {
			return timed(func() {
				states, _, err := api.IntelIndex.Collect(ctx, client, api.IndexParams{RevParams: head, Lease: token, Again: true})
				if b.check(err); states[len(states)-1].Phase != api.PhaseReady {
					b.Fatalf("%+v", states[len(states)-1])
				}
			})()
		}),
		leased(func(ctx context.Context, token string) float64 {
			return b.bareIndexer(ctx, client, token, head, written)
		}),
	})
	printRatio("index 1,295 files, until ready", m[0], m[1], "ms", "bare scip-go", 1.2)

	at := api.PositionParams{ShowParams: api.ShowParams{RevParams: head, Path: "p24/calls.go"}, Line: 6, Column: 9}
	lookup := func(method wire.Stream[api.PositionParams, api.Location, api.Lookup], want int) func() float64 {
		return func() float64 {
			return medians(50, []func() float64{timed(func() {
				found, result, err := method.Collect(context.Background(), client, at)
				if b.check(err); len(found) != want || result.Source != api.SourceSCIP {
					b.Fatalf("%s found %v, %+v", method.Name, found, result)
				}
			})})[0]
		}
	}
	m = b.medians(lookup(api.IntelDefinition, 1), lookup(api.IntelReferences, 6),
		func() float64 { return b.elapsed("git", "-C", dir, "grep", "-w", "-e", "Entry23", head.Rev) })
	printRatio("definition, from an index", 1000*m[0], 1000*m[2], "µs", "git grep -w", 0.01)
	printRatio("references, from an index", 1000*m[1], 1000*m[2], "µs", "git grep -w", 0.01)
	b.reopen(written)
}

// bareIndexer times scip-go alone, and then copies what it wrote to a file.
func (b *bench) bareIndexer(ctx context.Context, client *wire.Client, token string, rev api.RevParams, file string) float64 {
	box, err := api.VMOpen.Call(ctx, client, api.VMOpenParams{Token: token, Repo: rev.Repo, Rev: rev.Rev})
	b.check(err)
	tools, _, err := api.VMTools.Collect(ctx, client, api.VMProvidersParams{})
	b.check(err)
	run := func(stdout io.Writer, argv ...string) {
		params := api.VMExecParams{SandboxParams: api.SandboxParams{Token: token, Sandbox: box.ID}, SandboxCommand: api.SandboxCommand{Argv: argv, Tools: tools}}
		ran, err := api.VMExec.Call(ctx, client, params, wire.Streams{Stdout: stdout})
		if b.check(err); ran.ExitCode != 0 {
			b.Fatalf("%+v", ran)
		}
	}
	run(nil, "true") // which mounts the tools
	took := timed(func() {
		run(nil, "scip-go", "index", "--module-version", "0", "--repository-remote", "none", "--output", "/tmp/index.scip")
	})()
	out, err := os.Create(file)
	b.check(err)
	defer out.Close()
	run(out, "cat", "/tmp/index.scip")
	return took
}

func (b *bench) reopen(file string) {
	cmd := exec.Command("go", "run", "-trimpath", "./cb-intel/tools/reopen", file, strconv.Itoa(b.rounds))
	cmd.Dir, cmd.Stderr = harness.Root(), os.Stderr
	out, err := cmd.Output()
	b.check(err)
	var load, decode, memory, stored, original float64
	_, err = fmt.Sscan(string(out), &load, &decode, &memory, &stored, &original)
	b.check(err)
	printRatio("reopen an index", load, decode, "ms", "decoding its SCIP", 1.2)
	printRatio("memory to reopen it", memory/1e6, stored/1e6, "MB", "the stored file", 3)
	printRatio("the same", memory/1e6, original/1e6, "MB", "its SCIP file", 3)
}
