package manager

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-vm/internal/box"
	"code-browser/lib/api"
	"code-browser/lib/images"
	"code-browser/lib/wire"
)

func checkPlace(command api.SandboxCommand) error {
	switch command.In {
	case api.PlaceImage:
		if command.Image == "" {
			return wire.Errorf(wire.Invalid, "to run in an image, name one")
		}
	case api.PlaceAuto:
	case "", api.PlaceSandbox, api.PlaceDevcontainer:
		if command.Image != "" {
			return wire.Errorf(wire.Invalid, "an image is of no use to a command that runs in the %s", cmp.Or(command.In, api.PlaceSandbox))
		}
	default:
		return wire.Errorf(wire.Invalid, "%.40q is no place: use auto, devcontainer, image or sandbox", command.In)
	}
	return checkImage(command.Image)
}

// A placer chooses where one command runs.
type placer struct {
	*manager
	sandbox *sandbox
	command api.SandboxCommand
	tell    func(api.Container) error
}

var inSandbox = api.ChosenPlace{Place: api.PlaceSandbox}

func placeOf(image string) api.ChosenPlace {
	if image == "" {
		return api.ChosenPlace{Place: api.PlaceDevcontainer}
	}
	return api.ChosenPlace{Place: api.PlaceImage, Image: image}
}

// place needs a sandbox that is in use, with the command's tools mounted.
func (m *manager) place(ctx context.Context, s *sandbox, command api.SandboxCommand, tell func(api.Container) error) (api.ChosenPlace, error) {
	p, in := placer{m, s, command, tell}, command.In
	if in == api.PlaceAuto {
		in = api.Place(s.config.RunIn)
	}
	switch in {
	case api.PlaceAuto:
		return p.choose(ctx)
	case api.PlaceDevcontainer:
		return p.insist(ctx, "")
	case api.PlaceImage:
		return p.insist(ctx, command.Image)
	}
	return inSandbox, nil
}

func (p placer) insist(ctx context.Context, image string) (api.ChosenPlace, error) {
	c, _, err := p.try(ctx, image, p.command.Argv[0])
	if err == nil && c.State != api.ContainerReady {
		err = wire.Errorf(wire.Conflict, "%s", c.Trouble())
	}
	return placeOf(image), err
}

func (p placer) choose(ctx context.Context) (api.ChosenPlace, error) {
	program, _ := images.Program(p.command.Argv)
	var lacking []string
	for _, image := range p.candidates(program) {
		c, has, err := p.try(ctx, image, program)
		if err != nil || has {
			return placeOf(image), err
		} else if c.State == api.ContainerReady {
			lacking = append(lacking, image)
		}
	}
	if len(lacking) == 0 {
		return inSandbox, nil
	}
	if has, err := p.has(ctx, inSandbox, program); err != nil || has {
		return inSandbox, err
	}
	// What is nowhere may well be a word of the shell's own.
	for _, image := range lacking {
		if has, _ := p.has(ctx, placeOf(image), p.command.Argv[0]); has {
			return placeOf(image), nil
		}
	}
	return inSandbox, nil
}

// candidates returns the containers to try, in order, with "" for the devcontainer.
func (p placer) candidates(program string) (all []string) {
	s := p.sandbox
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.info.Devcontainer && s.config.Devcontainer {
		all = append(all, "")
	}
	if p.command.Image != "" { // even with no VM, so that the caller hears why it is not used
		return append(all, p.command.Image)
	}
	if s.info.Isolation != api.IsolationVM {
		return all
	}
	usual := images.For(s.config, images.Ecosystem(program), "")
	if usual == "" {
		return all
	}
	// One that is up was started for a project, and has that project's version.
	for _, c := range s.containers {
		if c.info.Image != "" && c.info.State == api.ContainerReady {
			all = append(all, c.info.Image)
		}
	}
	if !slices.Contains(all, usual) {
		all = append(all, usual)
	}
	return all
}

// try waits for a container, and says whether it has a program.
func (p placer) try(ctx context.Context, image, program string) (state api.Container, has bool, err error) {
	c, err := p.need(p.sandbox, image, false)
	if err != nil {
		return state, false, err
	}
	if state, err = p.watch(ctx, c, p.tell); err != nil || state.State != api.ContainerReady {
		return state, false, err
	}
	if has, err = p.has(ctx, placeOf(image), program); err == nil || ctx.Err() != nil {
		return state, has, err
	}
	p.change(p.sandbox.lease, func() {
		c.info.State, c.info.Reason = api.ContainerFailed, err.Error()
		state = c.info
	})
	return state, false, p.tell(state)
}

func (p placer) has(ctx context.Context, where api.ChosenPlace, program string) (bool, error) {
	command := p.command
	command.Argv, command.In, command.Image = []string{program}, where.Place, where.Image
	return p.sandbox.box.Has(ctx, command)
}

func (m *manager) placeFor(ctx context.Context, params api.VMPlaceParams, tell func(api.Container) error) (api.ChosenPlace, error) {
	s, err := m.sandbox(params.SandboxParams)
	if err = cmp.Or(err, box.CheckCommand(params.SandboxCommand), checkPlace(params.SandboxCommand)); err != nil {
		return api.ChosenPlace{}, err
	}
	ctx, done, err := m.use(ctx, s)
	if err != nil {
		return api.ChosenPlace{}, err
	}
	defer done()
	if err := m.mountTools(ctx, s, params.Tools); err != nil {
		return api.ChosenPlace{}, err
	}
	return m.place(ctx, s, params.SandboxCommand, tell)
}
