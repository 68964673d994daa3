//go:build linux

package serve

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

// endOfFile is ctrl-d.
const endOfFile = "\x04"

// plumbing joins a command's three files to a call's streams.
type plumbing struct {
	theirs, ours []*os.File
	output       sync.WaitGroup
}

func (s *server) exec(ctx context.Context, command agent.Command, streams wire.Streams) (agent.Exit, error) {
	var p plumbing
	defer p.finish(ctx)
	var err error
	if command.Terminal != nil {
		err = p.terminal(ctx, *command.Terminal, streams)
	} else {
		err = p.pipes(streams)
	}
	if err != nil {
		return agent.Exit{}, err
	}
	run := s.docker.Run
	if command.Container == "" {
		k, err := s.spares.take(command.Root)
		if err != nil {
			return agent.Exit{}, err
		}
		run = k.Run
	}
	exit := run(ctx, command, p.theirs[0], p.theirs[1], p.theirs[2])
	// Whoever learns that a command has ended may count on what it wrote.
	if err := s.root.Flush(); err != nil {
		return exit, fmt.Errorf("the command ended, but the volume could not be written: %w", err)
	}
	return exit, nil
}

func (p *plumbing) pipes(streams wire.Streams) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	p.theirs, p.ours = append(p.theirs, r), append(p.ours, w)
	go func() {
		_, _ = io.Copy(w, streams.Stdin) // a command need not read it all
		w.Close()
	}()
	for _, to := range []io.Writer{streams.Stdout, streams.Stderr} {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		p.theirs, p.ours = append(p.theirs, w), append(p.ours, r)
		p.drain(to, r)
	}
	return nil
}

func (p *plumbing) terminal(ctx context.Context, size wire.Size, streams wire.Streams) error {
	master, slave, err := pty.Open()
	if err != nil {
		return err
	}
	p.theirs, p.ours = []*os.File{slave, slave, slave}, []*os.File{master}
	resize := func(size wire.Size) error {
		return pty.Setsize(master, &pty.Winsize{Rows: size.Rows, Cols: size.Columns})
	}
	if err := resize(size); err != nil {
		return err
	}
	go func() {
		for {
			select {
			case size := <-streams.Resize:
				_ = resize(size) // fails once the terminal is closed
			case <-ctx.Done():
				return
			}
		}
	}()
	go func() {
		keys := &keyboard{to: master}
		if _, err := io.Copy(keys, streams.Stdin); err == nil {
			keys.end()
		}
	}()
	p.drain(streams.Stdout, master)
	return nil
}

// A keyboard knows whether a terminal holds part of a line, which the first ctrl-d only hands over.
type keyboard struct {
	to      io.Writer
	midLine bool
}

func (k *keyboard) Write(p []byte) (int, error) {
	if len(p) > 0 {
		k.midLine = !strings.ContainsRune("\n\r"+endOfFile, rune(p[len(p)-1]))
	}
	return k.to.Write(p)
}

func (k *keyboard) end() {
	keys := endOfFile
	if k.midLine {
		keys += endOfFile
	}
	_, _ = io.WriteString(k.to, keys) // fails once the terminal is closed
}

func (p *plumbing) drain(to io.Writer, from *os.File) {
	p.output.Go(func() {
		// A terminal ends with an error. Hiding the file's WriteTo keeps the larger buffer.
		_, _ = io.CopyBuffer(to, struct{ io.Reader }{from}, make([]byte, wire.MaxFrame))
	})
}

// finish waits for the last output. Another command may have been handed one of the files, so cancelling ends the wait.
func (p *plumbing) finish(ctx context.Context) {
	for _, file := range p.theirs {
		file.Close()
	}
	for _, file := range p.ours {
		defer file.Close()
		defer context.AfterFunc(ctx, func() { _ = file.SetDeadline(time.Now()) })()
	}
	p.output.Wait()
}
