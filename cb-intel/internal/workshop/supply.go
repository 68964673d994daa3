package workshop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/recipe"
	"code-browser/cb-intel/internal/sandbox"
	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/toolbox"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A supply is a project in one place, with its toolchain and as many of its dependencies as could be fetched.
type supply struct {
	recipe.Recipe
	box   sandbox.Box
	tools []string
	// used is the version of the toolchain, as that reports it.
	used string
	// lacks says what an index made with it may be short of.
	lacks []string
}

// run runs one of the recipe's commands, with some more tools. Its own come first on the PATH.
func (s *supply) run(ctx context.Context, command api.SandboxCommand, tools []string, streams wire.Streams) error {
	for _, tool := range slices.Concat(s.tools, tools) {
		if !slices.Contains(command.Tools, tool) {
			command.Tools = append(command.Tools, tool)
		}
	}
	return s.box.Run(ctx, command, streams)
}

var versionNumber = regexp.MustCompile(`\d{1,3}\.\d{1,3}(\.\d{1,3})?(-nightly|-beta)?`)

// ask returns the version that a command prints, or "" if it fails.
func (s *supply) ask(ctx context.Context, command api.SandboxCommand) (string, error) {
	var said sandbox.Log
	err := s.run(ctx, command, nil, wire.Streams{Stdout: &said})
	if sandbox.Failed(err) {
		return "", nil
	}
	return versionNumber.FindString(said.Last()), err
}

func (s *Site) supplied(id string, place api.Place) *supply {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.supplies[id][place]
}

// supply fetches a project's dependencies, once for each place. Those that cannot be had are no error: most of a
// project can be indexed without them.
func (s *Site) supply(ctx context.Context, box sandbox.Box, c *survey.Commit, p *project.Project, log *sandbox.Log) (*supply, error) {
	end, err := s.fetching.Take(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	defer end()
	if done := s.supplied(p.ID, box.Place()); done != nil {
		return done, nil
	}
	got, tools := &supply{Recipe: recipe.For(p, c.Projects(), box.Place()), box: box}, &s.workshop.tools
	for _, tool := range got.Fetchers {
		folders, err := tools.Get(ctx, box, tool, log)
		if err != nil {
			return nil, err
		}
		got.tools = append(got.tools, folders...)
	}
	obstacle, err := got.fit(ctx, tools, p, log)
	if err != nil {
		return nil, err
	}
	// If the registry is out of reach, the fetch will say so.
	if err := tools.Introduce(ctx, box, got.Manager, got.tools, log); err != nil && !sandbox.Failed(err) {
		return nil, err
	}
	fmt.Fprintf(log, "\n$ fetching dependencies in %s with %s\n", box.Where(), p.Manager)
	if err := got.run(ctx, got.Fetch(), nil, wire.Streams{Stdout: log, Stderr: log}); sandbox.Failed(err) {
		got.lacks = append(got.lacks, fmt.Sprintf("some dependencies are missing (%v): %s", err, log.Complaint()))
	} else if err != nil {
		return nil, err
	}
	if got.used, err = got.ask(ctx, got.InUse()); err != nil {
		return nil, err
	}
	if got.used != "" && !project.Serves(p.Ecosystem, got.used, got.Version) {
		got.lacks = append(got.lacks, fmt.Sprintf("made with %s %s, not %s%s", p.Ecosystem, got.used, got.Version, obstacle))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.box.ID == box.ID {
		if s.supplies[p.ID] == nil {
			s.supplies[p.ID] = map[api.Place]*supply{}
		}
		s.supplies[p.ID][box.Place()] = got
	}
	return got, nil
}

// fit chooses a version now that the place's own is known. Go and uv fetch another by themselves; for Node and Rust one
// is installed. If that cannot be, the place's own serves, and the obstacle ends a sentence that says so.
func (s *supply) fit(ctx context.Context, tools *toolbox.Toolbox, p *project.Project, log *sandbox.Log) (obstacle string, err error) {
	if p.Ecosystem == api.EcosystemGo {
		return "", nil
	}
	atHand, err := s.ask(ctx, s.AtHand())
	if err != nil {
		return "", err
	}
	s.Version = p.Fit(cmp.Or(atHand, p.Version)).Version
	serves := atHand != "" && project.Serves(p.Ecosystem, atHand, s.Version)
	switch {
	case s.box.Place() == api.PlaceDevcontainer && p.VersionFrom != project.FromSettings, serves && s.box.Contained():
		s.Version = atHand
		return "", nil
	case serves, p.Ecosystem == api.EcosystemPython:
		return "", nil
	}
	err = s.install(ctx, tools, p.Ecosystem, log)
	switch {
	case err == nil, ctx.Err() != nil, sandbox.Stopped(err):
		return "", err
	case atHand == "":
		return "", fmt.Errorf("%s has no toolchain for %s: %w", s.box.Where(), p.Ecosystem, err)
	}
	return ": " + err.Error(), nil
}

// install makes the supply use a toolchain of its version. It changes nothing if that fails.
func (s *supply) install(ctx context.Context, tools *toolbox.Toolbox, ecosystem api.Ecosystem, log *sandbox.Log) error {
	toolchain, err := toolbox.Toolchain(ecosystem, project.Series(ecosystem, s.Version))
	if err != nil {
		return err
	}
	with := *s
	if with.Toolchain, err = tools.Install(ctx, s.box, toolchain, log); err != nil {
		return err
	}
	with.tools = append([]string{with.Toolchain}, s.tools...)
	if version, err := with.ask(ctx, with.AtHand()); version == "" {
		return cmp.Or(err, errors.New(toolchain.String()+" does not run in "+s.box.Where()))
	}
	*s = with
	return nil
}
