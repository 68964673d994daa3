// Package worker runs jobs on untrusted bytes in confined processes, which get them on a pipe.
package worker

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"code-browser/lib/codec"
)

// A Task is what to do with a blob. Each names the type of package outline that it answers with.
type Task int

// The tasks.
const (
	TaskFile Task = iota
	TaskUses
	TaskColours

	// These need no Language. Two answer with a markup.Document, and the last with a pixels.Picture.
	TaskMarkdown
	TaskBody
	TaskPicture
)

// A Job is a task and its input.
type Job struct {
	Task     Task
	Language string
	Word     string // for TaskUses
	Side     int    // for TaskPicture
	Blob     []byte
	// Edited hints that the blob is a later form of the one that the worker was given last.
	Edited bool
}

// Code implements codec.Value. The blob travels in a frame of its own.
func (j *Job) Code(c *codec.Codec) {
	codec.Int(c, &j.Task)
	codec.String(c, &j.Language, &j.Word)
	codec.Bool(c, &j.Edited)
	codec.Int(c, &j.Side)
}

// maxFrame bounds a blob and an answer.
const maxFrame = 32 << 20

// A job is two frames, itself and its blob. So is the reply: why it failed, if it did, and the answer.
func writeFrames(w *bufio.Writer, first, second []byte) error {
	for _, frame := range [...][]byte{first, second} {
		_, _ = w.Write(binary.AppendUvarint(nil, uint64(len(frame)))) // a failure is kept for Flush
		_, _ = w.Write(frame)
	}
	return w.Flush()
}

func readFrames(r *bufio.Reader) (first, second []byte, err error) {
	for _, frame := range [...]*[]byte{&first, &second} {
		size, err := binary.ReadUvarint(r)
		if err != nil {
			return nil, nil, err
		}
		if size > maxFrame {
			return nil, nil, fmt.Errorf("a message is over the limit of %d MiB", maxFrame>>20)
		}
		*frame = make([]byte, size)
		if _, err := io.ReadFull(r, *frame); err != nil {
			return nil, nil, err
		}
	}
	return first, second, nil
}

// pipeBuffer holds most files whole, so that one write carries a job.
const pipeBuffer = 64 << 10

// Serve is the worker's side. It does the jobs that arrive on in, until that ends.
func Serve(in io.Reader, out io.Writer, do func(Job) (codec.Value, error)) error {
	r, w := bufio.NewReaderSize(in, pipeBuffer), bufio.NewWriterSize(out, pipeBuffer)
	for {
		header, blob, err := readFrames(r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		job := Job{Blob: blob}
		if err == nil {
			err = codec.Decode(header, &job)
		}
		if err != nil {
			return err
		}
		if answer, failure := do(job); failure != nil {
			err = writeFrames(w, []byte(failure.Error()), nil)
		} else {
			err = writeFrames(w, nil, codec.Encode(answer))
		}
		if err != nil {
			return err
		}
	}
}
