package git

import (
	"bufio"
	"errors"
	"io"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxField bounds one field of git's output. The longest is a line of a file.
const maxField = api.MaxBlob

// ErrCutShort means that git's output ended in the middle of a record.
var ErrCutShort = errors.New("git's output ended early")

// A Reader splits git's output into fields.
type Reader struct {
	*bufio.Reader
	source io.Reader
}

// NewReader returns a reader of the output in source.
func NewReader(source io.Reader) *Reader { return &Reader{bufio.NewReaderSize(source, 32<<10), source} }

func (r *Reader) close() {
	if closer, ok := r.source.(io.Closer); ok {
		_ = closer.Close()
	}
}

// More reports whether there is output left, waiting for it if need be.
func (r *Reader) More() bool {
	_, err := r.Peek(1)
	return err == nil
}

// Field returns what comes before the next end byte, and skips that byte.
func (r *Reader) Field(end byte) (string, error) {
	var long []byte
	for {
		part, err := r.ReadSlice(end)
		switch {
		case err == nil:
			if long != nil {
				part = append(long, part...)
			}
			return string(part[:len(part)-1]), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return "", ErrCutShort
		}
		if long = append(long, part...); len(long) > maxField {
			return "", wire.Errorf(wire.Limit, "a line from git is over the limit of %d MiB; leave its file out", maxField>>20)
		}
	}
}

// LineStart returns the first few kilobytes of the next line, and skips the rest of it however long it is.
func (r *Reader) LineStart() (string, error) {
	part, err := r.ReadSlice('\n')
	start := string(part)
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = r.ReadSlice('\n')
	}
	if err != nil {
		return "", ErrCutShort
	}
	return start, nil
}

// Records returns a function for Run that passes on each record of the output. A record has one field for each byte of
// ends, which ends it. The slice is used again for the next record.
func Records(ends string, each func(fields []string) error) func(*Reader) error {
	return func(r *Reader) (err error) {
		fields := make([]string, len(ends))
		for r.More() {
			for i := range fields {
				if fields[i], err = r.Field(ends[i]); err != nil {
					return err
				}
			}
			if err := each(fields); err != nil {
				return err
			}
		}
		return nil
	}
}
