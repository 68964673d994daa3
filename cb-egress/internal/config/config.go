// Package config turns a settings file and the command line into the proxy's rules.
package config

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/egress"
	"code-browser/lib/settings"
)

// A Source is where the rules come from.
type Source struct {
	// Path is a file in the format of cb's settings.
	Path string
	// Dedicated says that the file is the proxy's alone. It must then exist, and any mistake in it counts.
	Dedicated bool
	// DefaultPresets applies the presets of cb's sandboxes if the file names none.
	DefaultPresets bool
	// Flags add to the file's lists, and override its other values.
	Flags settings.Egress
	// Packages returns the rules of the preset that is discovered.
	Packages func() []egress.Rule
	// Late, which may be nil, is closed if Packages has come to return more than it did.
	Late <-chan struct{}
}

// Load reads the rules. It returns the file too, for Watch, even when that is broken.
func (s Source) Load() (proxy.Rules, settings.File, error) {
	file := settings.Read(s.Path)
	rules, err := s.rules(file)
	return rules, file, err
}

// Watch reports each edit of the file until ctx ends: its rules to apply, or else its mistake to broken. When late
// packages come, it reports the last good rules again, with those.
func (s Source) Watch(ctx context.Context, file settings.File, apply func(proxy.Rules), broken func(error)) {
	edits := make(chan settings.File)
	go func(file settings.File) {
		defer close(edits)
		settings.Watch(ctx, file, func(edited settings.File) { edits <- edited })
	}(file)
	for late := s.Late; ; {
		next, open := file, true
		select {
		case <-late:
			late = nil
		case next, open = <-edits:
		}
		if !open {
			return
		} else if rules, err := s.rules(next); err != nil {
			broken(err)
		} else {
			file = next
			apply(rules)
		}
	}
}

// Values returns what the file itself says, or its first mistake that bears on the proxy.
func (s Source) Values(file settings.File) (settings.Egress, error) {
	layers := settings.Layers{User: file}
	now := layers.Resolve()
	for _, problem := range now.Problems {
		if s.Dedicated || file.Err() != nil || strings.HasPrefix(problem.Key, "egress") {
			return settings.Egress{}, problem
		}
	}
	if row, err := layers.Row("egress.presets"); err == nil && row.Source == settings.Default && !s.DefaultPresets {
		now.Egress.Presets = nil
	}
	return now.Egress, nil
}

func (s Source) rules(file settings.File) (proxy.Rules, error) {
	if _, err := os.Stat(s.Path); s.Dedicated && os.IsNotExist(err) {
		return proxy.Rules{}, fmt.Errorf("%s does not exist; check the path after --config", s.Path)
	}
	values, err := s.Values(file)
	if err != nil {
		return proxy.Rules{}, err
	}
	values.Mode = cmp.Or(s.Flags.Mode, values.Mode)
	values.Parent = cmp.Or(s.Flags.Parent, values.Parent)
	values.ParentResolves = values.ParentResolves || s.Flags.ParentResolves
	values.Allow = append(values.Allow, s.Flags.Allow...)
	values.AllowPrivate = append(values.AllowPrivate, s.Flags.AllowPrivate...)
	values.Presets = append(values.Presets, s.Flags.Presets...)
	rules, err := Parse(values)
	if err == nil && slices.Contains(values.Presets, egress.Packages) {
		rules.Allow, rules.Learns = append(rules.Allow, s.Packages()...), true
	}
	return rules, err
}

// Parse returns the rules that values spell out, which leaves out those that must be discovered.
func Parse(values settings.Egress) (rules proxy.Rules, err error) {
	if values.Mode != "" && !slices.Contains(egress.Modes(), values.Mode) {
		return rules, fmt.Errorf("%.60q is no mode; choose from %s", values.Mode, strings.Join(egress.Modes(), ", "))
	}
	allow := slices.Clone(values.Allow)
	for _, name := range values.Presets {
		if !slices.Contains(egress.Presets(), name) {
			return rules, fmt.Errorf("%.60q is no preset; choose from %s", name, strings.Join(egress.Presets(), ", "))
		}
		allow = append(allow, egress.Preset(name)...)
	}
	rules.Mode, rules.ParentResolves, rules.Credentials = egress.Mode(values.Mode), values.ParentResolves, values.Credentials
	if rules.Allow, err = parseEach(allow, egress.ParseRule); err != nil {
		return rules, err
	}
	if rules.Private, err = parseEach(values.AllowPrivate, egress.ParsePrivate); err != nil {
		return rules, err
	}
	rules.Parent, err = egress.ParseParent(values.Parent)
	return rules, err
}

func parseEach[T any](texts []string, parse func(string) (T, error)) (parsed []T, err error) {
	parsed = make([]T, len(texts))
	for i, text := range texts {
		if parsed[i], err = parse(strings.TrimSpace(text)); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}
