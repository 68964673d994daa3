package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
)

// checkSandboxes asks cb-vm, which may take a trial boot to answer.
func checkSandboxes(ctx context.Context, p profile.Profile) []Finding {
	program, err := build.Sibling("cb-vm")
	if err != nil {
		return nil // reported with the other programs
	}
	ctx, cancel := context.WithTimeout(ctx, 4*probeTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "providers", "--json")
	cmd.Dir, cmd.Env = "/", p.Environ()
	out, err := cmd.Output()
	var providers []api.SandboxProvider
	for line := range bytes.Lines(out) {
		var provider api.SandboxProvider
		if json.Unmarshal(line, &provider) == nil {
			providers = append(providers, provider)
		}
	}
	if err != nil || len(providers) == 0 {
		return []Finding{{"sandbox", Problem, "cb-vm providers gave no answer", "run it to see why"}}
	}
	return judgeSandboxes(providers)
}

// judgeSandboxes finds fault with a provider only if none can take its place.
func judgeSandboxes(providers []api.SandboxProvider) (findings []Finding) {
	served := slices.ContainsFunc(providers, func(p api.SandboxProvider) bool { return p.Chosen })
	for _, p := range providers {
		check := p.Name + " sandbox"
		if p.Chosen {
			findings = append(findings, Finding{check, OK, "in use; " + p.Note, ""})
		}
		for _, problem := range p.Problems {
			if served {
				findings = append(findings, Finding{check, OK, "not in use: " + problem, ""})
			} else {
				cause, remedy, _ := strings.Cut(problem, "; ")
				findings = append(findings, Finding{check, Warning, cause, remedy})
			}
		}
	}
	return findings
}
