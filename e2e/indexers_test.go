//go:build indexers && linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A tongue is one language's part of the polyglot repository.
type tongue struct {
	// call is of price, after a tab, an accent and an emoji; definition and uses are what belongs with it.
	call, definition, uses string
	// greeting is a call into the dependency, and greeter the file that defines it.
	greeting, greeter string
}

var tongues = []tongue{
	{"go/app/main.go:9:19", "go/lib/price.go:4:6", "go/app/main.go:9:19 go/app/main.go:10:10 go/lib/price.go:4:6", "go/app/main.go:14:12", "deps.example/greet@v1.0.0/greet.go:4:6"},
	{"web/src/main.ts:8:20", "web/src/price.ts:2:17", "web/src/main.ts:4:3 web/src/main.ts:8:20 web/src/main.ts:9:3 web/src/price.ts:2:17", "web/src/main.ts:13:3", "greet/index.d.ts:2:17"},
	{"py/app/main.py:6:14", "py/lib/src/shop/cost.py:1:5", "py/app/main.py:2:31 py/app/main.py:6:14 py/app/main.py:7:2 py/lib/src/shop/cost.py:1:5", "py/app/main.py:11:2", "greet.py:1:5"},
	{"crate/src/main.rs:7:17", "crate/src/cost.rs:2:8", "crate/src/main.rs:4:20 crate/src/main.rs:7:17 crate/src/main.rs:8:5 crate/src/cost.rs:2:8", "crate/src/main.rs:12:12", "greet-1.0.0/src/lib.rs:2:8"},
}

// One test runs the four indexers and the four servers, since each step needs what the one before took long to make.
func TestIndexersAndServers(t *testing.T) {
	canaries := harness.TempDir(t)
	if err := os.Chmod(canaries, 0o777); err != nil {
		t.Fatal(err)
	}
	home, repo := homeWithRegistries(t), polyglot(t, canaries)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	defer cancel()
	home.Output("cb", "config", "set", "-C", repo.Dir, "versions.rust:crate", "1.70")
	client, lease := leased(ctx, t, home)
	head := api.RevParams{Repo: api.Path(repo.Dir), Rev: repo.Rev("HEAD")}

	states := map[string]api.ProjectState{}
	_, err := api.IntelIndex.Call(ctx, client, api.IndexParams{RevParams: head, Base: "HEAD~", Lease: lease}, func(s api.ProjectState) error {
		if states[s.Label()].Phase != s.Phase {
			t.Log(time.Now().Format(time.TimeOnly), s.Label(), s.Status(), s.Detail)
		}
		states[s.Label()] = s
		return nil
	})
	for label, s := range states {
		if s.Phase != api.PhaseReady || strings.Contains(s.Detail, "dependencies are missing") != (s.ID == "python:py/old") {
			t.Errorf("%s is %s: %s\n%s", label, s.Phase, s.Detail, home.Run("cb-intel", "-C", repo.Dir, "log", "HEAD", s.ID).Stdout)
		}
	}
	if err != nil || t.Failed() || len(states) != 7+6 {
		t.Fatal(len(states), err)
	}

	t.Run("each says which version it really had", func(t *testing.T) {
		for label, s := range states {
			var warning string
			if s.Ecosystem == api.EcosystemRust {
				warning = "made with rust " + s.UsedVersion + ", not 1.70: the tools need 1.85 or later"
			}
			if s.UsedVersion == "" || s.Place != api.PlaceSandbox || s.Detail != warning && s.ID != "python:py/old" {
				t.Errorf("%s: %+v, %s", label, s.Workplace, s.Detail)
			}
		}
	})

	t.Run("build scripts ran in the sandbox or not at all", func(t *testing.T) {
		ran := inSandbox(ctx, t, client, lease, head, "cd; echo ran-*")
		if left, _ := os.ReadDir(canaries); ran != "ran-build.rs ran-setup.py\n" || len(left) > 0 {
			t.Errorf("in the sandbox: %q; on the host: %v", ran, left)
		}
	})

	for _, source := range []api.Source{api.SourceSCIP, api.SourceLSP} {
		for _, tongue := range tongues {
			t.Run(fmt.Sprint(source, " ", tongue.call), func(t *testing.T) {
				at := positionOf(head, tongue.call)
				at.Lease, at.Patient, at.Only = lease, true, source
				wantPlaces(ctx, t, client, api.IntelDefinition, at, source, tongue.definition)
				wantPlaces(ctx, t, client, api.IntelReferences, at, source, tongue.uses)
				hover, err := api.IntelHover.Call(ctx, client, at)
				if err != nil || hover.Source != source || !strings.Contains(hover.Text, "some items cost") || !strings.Contains(hover.Text, "off") || strings.Contains(hover.Text, "```") {
					t.Errorf("hover: %+v, %v", hover, err)
				}
			})
		}
	}

	t.Run("a definition in a dependency falls to the server", func(t *testing.T) {
		for _, tongue := range tongues {
			at := positionOf(head, tongue.greeting)
			at.Lease, at.Patient = lease, true
			for _, found := range wantPlaces(ctx, t, client, api.IntelDefinition, at, api.SourceLSP, tongue.greeter) {
				at.Path = found.Path
				if content, file, err := api.IntelDependency.Collect(ctx, client, at, 0); !strings.Contains(string(content), "Hello greets.") || file.Package != found.Package {
					t.Errorf("%s: %q, %+v, %v", found.Path, content, file, err)
				}
			}
			at.Path = "/etc/passwd"
			if _, _, err := api.IntelDependency.Collect(ctx, client, at, 0); wire.CodeOf(err) != wire.NotFound {
				t.Errorf("a file that no server named: %v", err)
			}
		}
	})

	t.Run("indexes outlive every process", func(t *testing.T) {
		cancel()
		home.Output("cb", "stop")
		if got := impactOf(t, home, repo, api.SourceSCIP); got != polyglotImpact {
			t.Errorf("got\n%s", got)
		}
		result := home.Run("cb-intel", "-C", repo.Dir, "def", "HEAD", tongues[0].greeting)
		if result.Stdout != "" || !strings.Contains(result.Stderr, "defined in deps.example/greet") {
			t.Errorf("%+v", result)
		}
		home.WaitEmpty()
	})
}
