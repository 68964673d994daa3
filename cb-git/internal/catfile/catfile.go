package catfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/gitid"
)

const (
	// maxSkip is the most unread content that is worth reading past to keep a process.
	maxSkip = 1 << 20
	// pipeCapacity is how much can be written to any pipe without waiting for its reader.
	pipeCapacity = 4 << 10
)

// An Object describes what a name stands for. Its ID is empty if that is nothing, or more than one thing.
type Object struct {
	ID        string
	Type      string
	Size      int64
	Ambiguous bool
}

// Found reports whether the name stood for an object that is present.
func (o Object) Found() bool { return o.ID != "" }

// Info describes the object that each name stands for. A name is anything that git rev-parse takes.
func (p *Pool) Info(ctx context.Context, names ...string) ([]Object, error) {
	objects := make([]Object, len(names))
	err := p.ask(ctx, "info", names, func(i int, object Object, _ *git.Reader) (bool, error) {
		objects[i] = object
		return true, nil
	})
	return objects, err
}

// Contents passes each name's object to read in turn, with its content. Read need not consume all of the last one.
func (p *Pool) Contents(ctx context.Context, names []string, read func(i int, object Object, content io.Reader) error) error {
	return p.ask(ctx, "contents", names, func(i int, object Object, out *git.Reader) (bool, error) {
		content := &content{out: out, left: object.Size}
		if err := read(i, object, content); err != nil || !object.Found() {
			return true, err
		}
		if content.left > maxSkip && i == len(names)-1 {
			return false, nil
		}
		if _, err := out.Discard(int(content.left) + len("\n")); err != nil {
			return false, git.ErrCutShort
		}
		return true, nil
	})
}

// An answerFunc takes the answer to the ith question. It reports whether it left out at the start of the next answer.
type answerFunc func(i int, object Object, out *git.Reader) (inStep bool, err error)

func (p *Pool) ask(ctx context.Context, verb string, names []string, answer answerFunc) error {
	var questions strings.Builder
	for _, name := range names {
		if name == "" || strings.ContainsAny(name, "\x00\r\n") {
			return fmt.Errorf("%q cannot name an object", name)
		}
		questions.WriteString(verb + " " + name + "\n")
	}
	for len(names) > 0 && ctx.Err() == nil {
		process, reused, err := p.take()
		if err != nil {
			return err
		}
		stop := context.AfterFunc(ctx, process.Kill)
		send(process, questions.String())
		dead := !process.Out.More()
		inStep, err := receive(process.Out, len(names), answer)
		if stop() && inStep && err == nil {
			p.keep(process)
			return nil
		}
		failure := p.discard(process)
		switch {
		case dead && reused: // it may have died while it was idle
		case errors.Is(err, git.ErrCutShort):
			return cmp.Or(ctx.Err(), failure, err)
		default:
			return cmp.Or(ctx.Err(), err)
		}
	}
	return ctx.Err()
}

// send ignores a failure to write, because the lack of an answer tells more.
func send(process *git.Process, questions string) {
	write := func() { _, _ = io.WriteString(process.In, questions) }
	if len(questions) <= pipeCapacity {
		write()
	} else {
		go write() // git stops reading while its answers go unread
	}
}

func receive(out *git.Reader, count int, answer answerFunc) (inStep bool, err error) {
	for i := range count {
		header, err := out.Field('\n')
		if err != nil {
			return false, err
		}
		if inStep, err := answer(i, parseHeader(header), out); !inStep || err != nil {
			return false, err
		}
	}
	return true, nil
}

// parseHeader reads "ID TYPE SIZE". Any other line is a name and a word that says why it has no object.
func parseHeader(line string) Object {
	id, rest, _ := strings.Cut(line, " ")
	kind, digits, _ := strings.Cut(rest, " ")
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || size < 0 || !gitid.Valid(id) {
		return Object{Ambiguous: strings.HasSuffix(line, " ambiguous")}
	}
	return Object{ID: id, Type: kind, Size: size}
}

// content reads one object, and fails if git stops before the end of it.
type content struct {
	out  io.Reader
	left int64
}

func (c *content) Read(p []byte) (int, error) {
	if c.left == 0 {
		return 0, io.EOF
	}
	n, err := c.out.Read(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	if err != nil {
		return n, git.ErrCutShort
	}
	return n, nil
}
