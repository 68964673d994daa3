package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"code-browser/cb-vm/internal/journal"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// upTime is longer than any build that someone would wait for.
	upTime = time.Hour
	// maxImage has room for the longest name, tag and digest together.
	maxImage = 1024
	// stepPeriod keeps a build's thousands of lines from each being sent to the lease's holder.
	stepPeriod = 100 * time.Millisecond
)

// A container is one attempt to start a devcontainer or an image.
type container struct {
	info api.Container
	log  *journal.Journal
	// settled is closed when it is no longer waiting or starting.
	settled chan struct{}
}

var (
	imageName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/@+-]*$`)
	notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
)

func checkImage(image string) error {
	if image != "" && (len(image) > maxImage || !imageName.MatchString(image) || strings.Contains(image, "//") || strings.Contains(image, "..")) {
		return wire.Errorf(wire.Invalid, "%.80q is no image: write it as for docker pull, such as node:22-slim", image)
	}
	return nil
}

// projectName is what a clone of the repository would be called, as far as Docker allows that in a name.
func projectName(repo api.Path) string {
	name := path.Base(strings.TrimSuffix(strings.TrimSuffix(string(repo), ".git"), "/"))
	name = strings.Trim(notInName.ReplaceAllString(name, "-"), "._-")
	return cmp.Or(name[:min(len(name), 64)], "workspace")
}

// newContainer returns one that is waiting, or unavailable.
func (s *sandbox) newContainer(image string) *container {
	c := &container{
		info:    api.Container{Sandbox: s.info.ID, Image: image, State: api.ContainerWaiting},
		log:     journal.New(),
		settled: make(chan struct{}),
	}
	switch isVM := s.info.Isolation == api.IsolationVM; {
	case image == "" && !s.config.Devcontainer:
		c.info.Reason = "sandbox.devcontainer is off"
	case image == "" && !isVM:
		c.info.Reason = "devcontainers need a VM, and this is a " + string(s.info.Isolation) + " sandbox; see cb-vm providers"
	case !isVM:
		c.info.Reason = "containers need a VM, and this is a " + string(s.info.Isolation) + " sandbox; see cb-vm providers"
	default:
		return c
	}
	c.settle(api.ContainerUnavailable)
	return c
}

func (c *container) settle(state api.ContainerState) {
	c.info.State, c.info.Step = state, ""
	c.log.Close()
	close(c.settled)
}

// findDevcontainer comes before the sandbox is ready. If the agent cannot answer, the next call to it will say so.
func (m *manager) findDevcontainer(s *sandbox) {
	if s.commit == "" {
		return
	}
	if found, _ := s.box.HasDevcontainer(s.ctx); found {
		m.change(s.lease, func() {
			s.info.Devcontainer, s.containers = true, []*container{s.newContainer("")}
		})
	}
}

// container returns the index of one, or -1.
func (s *sandbox) container(image string) int {
	return slices.IndexFunc(s.containers, func(c *container) bool { return c.info.Image == image })
}

var errNoDevcontainer = wire.Errorf(wire.NotFound, "the tree has no .devcontainer/devcontainer.json, nor any other devcontainer")

// need returns a container of a sandbox that is ready, having started it unless that has been tried.
func (m *manager) need(s *sandbox, image string, again bool) (c *container, err error) {
	m.change(s.lease, func() {
		i := s.container(image)
		switch {
		case i >= 0 && again && s.containers[i].info.State == api.ContainerFailed:
			s.containers[i] = s.newContainer(image)
		case i >= 0:
		case image == "":
			err = errNoDevcontainer
			return
		case len(s.containers) >= api.MaxContainers:
			err = wire.Errorf(wire.Limit, "this sandbox has been asked for %d containers, which is the limit", api.MaxContainers)
			return
		default:
			i, s.containers = len(s.containers), append(s.containers, s.newContainer(image))
		}
		if c = s.containers[i]; c.info.State == api.ContainerWaiting {
			c.info.State = api.ContainerStarting
			if image == "" {
				s.commands++ // its hooks can change the tree
			}
			go m.bringUp(s, c, image)
		}
	})
	return c, err
}

// bringUp belongs to the sandbox, and keeps that from being idle.
func (m *manager) bringUp(s *sandbox, c *container, image string) {
	ctx, cancel := context.WithTimeout(s.ctx, upTime)
	defer cancel()
	fail := func(err error) {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("it was still starting after %s", upTime)
		}
		m.change(s.lease, func() {
			c.info.Reason = cmp.Or(context.Cause(s.ctx), err).Error()
			c.settle(api.ContainerFailed)
		})
	}
	using, done, err := m.use(ctx, s)
	if err != nil {
		fail(err)
		return
	}
	defer done()
	go m.reportSteps(s, c)
	began := time.Now()
	up, err := s.box.Up(using, image, projectName(s.repo), c.log)
	if err != nil {
		hosts, _ := s.gate.Since(began)
		if refused := api.RefusedHosts(hosts); refused != "" {
			err = fmt.Errorf("%s; the proxy refused %s", strings.TrimSuffix(err.Error(), "."), refused)
		}
		fail(err)
		return
	}
	m.change(s.lease, func() {
		c.info.Dir, c.info.Ports = up.Dir, up.Ports
		c.settle(api.ContainerReady)
	})
	if image == "" {
		go m.awaitAttachment(s, c)
	}
}

// awaitAttachment tells of a postAttachCommand that fails. It does not keep the sandbox from being idle.
func (m *manager) awaitAttachment(s *sandbox, c *container) {
	// A sandbox that cannot answer has worse to report.
	if ended, err := s.box.Attached(s.ctx); err == nil && ended.Failure != "" {
		c.log.Append(ended.Log)
		m.change(s.lease, func() { c.info.Warning = ended.Failure })
	}
}

func (m *manager) reportSteps(s *sandbox, c *container) {
	for last, tick := "", time.Tick(stepPeriod); ; {
		select {
		case <-c.settled:
			return
		case <-tick:
		}
		if step := c.log.Last(); step != last {
			last = step
			m.change(s.lease, func() {
				if c.info.State == api.ContainerStarting {
					c.info.Step = step
				}
			})
		}
	}
}

func (m *manager) stateOf(c *container) api.Container {
	m.mu.Lock()
	defer m.mu.Unlock()
	return c.info
}

// watch returns a container once it has settled. It tells of each change on the way, and of the outcome.
func (m *manager) watch(ctx context.Context, c *container, tell func(api.Container) error) (api.Container, error) {
	for told, tick := (api.Container{}), time.Tick(stepPeriod); ; {
		now := m.stateOf(c)
		if now.State != told.State || now.Step != told.Step {
			if err := tell(now); err != nil {
				return now, err
			}
		}
		if told = now; now.State != api.ContainerStarting {
			return now, nil
		}
		select {
		case <-c.settled:
		case <-tick:
		case <-ctx.Done():
			return now, ctx.Err()
		}
	}
}

func tellNobody(api.Container) error { return nil }

// readySandbox finds the sandbox of a container, and waits for it.
func (m *manager) readySandbox(ctx context.Context, params api.ContainerParams) (*sandbox, error) {
	s, err := m.sandbox(params.SandboxParams)
	if err = cmp.Or(err, checkImage(params.Image)); err == nil {
		_, err = m.await(ctx, s)
	}
	return s, err
}

func (m *manager) containerUp(ctx context.Context, params api.ContainerUpParams) (api.Container, error) {
	s, err := m.readySandbox(ctx, params.ContainerParams)
	if err != nil {
		return api.Container{}, err
	}
	c, err := m.need(s, params.Image, params.Again)
	if err != nil {
		return api.Container{}, err
	}
	return m.watch(ctx, c, tellNobody)
}

func (m *manager) containerLog(ctx context.Context, params api.ContainerParams, send func(string) error) (api.Container, error) {
	s, err := m.readySandbox(ctx, params)
	if err != nil {
		return api.Container{}, err
	}
	var c *container
	m.mu.Lock()
	if i := s.container(params.Image); i >= 0 {
		c = s.containers[i]
	}
	m.mu.Unlock()
	if c == nil && params.Image == "" {
		return api.Container{}, errNoDevcontainer
	} else if c == nil {
		return api.Container{}, wire.Errorf(wire.NotFound, "nothing has asked this sandbox for a container of %s", params.Image)
	}
	if m.stateOf(c).State != api.ContainerWaiting {
		err = c.log.Follow(ctx, send)
	}
	return m.stateOf(c), err
}
