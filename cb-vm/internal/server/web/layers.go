package web

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

func (s *Server) getLayer(w http.ResponseWriter, c Call) error {
	found, err := s.fleet.Layer(c.Owner, c.PathValue("layer"))
	if err != nil {
		return err
	}
	found.Release()
	return Reply(w, http.StatusOK, rest.Layer{Name: c.PathValue("layer")})
}

func (s *Server) putLayer(w http.ResponseWriter, c Call) error {
	turns := s.shareOf(c.Owner).uploads
	if err := turns.Acquire(c.Context(), 1); err != nil {
		return err
	}
	defer turns.Release(1)
	// The store does not wait for a writer whose tar it has refused, and the body must not be read once this returns.
	var reading sync.Mutex
	defer reading.Lock()
	err := s.fleet.AddLayer(c.Context(), c.Owner, c.PathValue("layer"), func(ctx context.Context, to io.Writer) error {
		if !reading.TryLock() {
			return context.Canceled
		}
		defer reading.Unlock()
		return tidy(ctx, to, bodyOf(w, c))
	})
	if err != nil {
		return err
	}
	s.metrics.uploads.Inc()
	return Reply(w, http.StatusCreated, rest.Layer{Name: c.PathValue("layer")})
}

// tidy copies a tar, which may be gzipped, without what tar and git archive add that a layer has no place for, and with
// the directories that a tar of a list of files leaves out.
func tidy(ctx context.Context, to io.Writer, from io.Reader) error {
	buffered := bufio.NewReaderSize(from, 64<<10)
	from = buffered
	switch magic, err := buffered.Peek(2); {
	case err != nil:
		return notTar(err)
	case string(magic) == "\x1f\x8b":
		if from, err = gzip.NewReader(buffered); err != nil {
			return notTar(err)
		}
	}
	pending := bufio.NewWriterSize(to, 64<<10)
	in, out, buffer := tar.NewReader(from), tar.NewWriter(pending), make([]byte, 64<<10)
	dirs := directories{}
	for ctx.Err() == nil {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			// A checksum, or a body that broke off between two members, shows only at the very end.
			if _, err := io.CopyN(io.Discard, from, 1<<20); !errors.Is(err, io.EOF) {
				return notTar(cmp.Or(err, errors.New("it goes on after its end")))
			}
			return errors.Join(out.Close(), pending.Flush())
		} else if err != nil {
			return notTar(err)
		}
		name := strings.TrimPrefix(header.Name, "./")
		if header.Typeflag == tar.TypeLink {
			return wire.Errorf(wire.Invalid, "%.200q is a hard link, which a layer cannot hold; give tar --hard-dereference", name)
		}
		if header.Typeflag == tar.TypeXGlobalHeader || header.Typeflag == tar.TypeDir && (name == "" || name == ".") {
			continue
		}
		err = dirs.write(out, &tar.Header{
			Typeflag: header.Typeflag, Name: name, Linkname: header.Linkname, Size: header.Size, Mode: header.Mode & 0o777, ModTime: header.ModTime,
		})
		if err == nil {
			_, err = io.CopyBuffer(out, in, buffer)
		}
		if err != nil {
			return notTar(err)
		}
	}
	return ctx.Err()
}

// directories holds those that have been written, and whether each is yet to come in the upload itself.
type directories map[string]bool

// write puts a header after those of its parents. What is wrong with its name is left for the store to say.
func (d directories) write(out *tar.Writer, header *tar.Header) error {
	name := strings.TrimSuffix(header.Name, "/")
	if !fs.ValidPath(strings.ToValidUTF8(name, "_")) {
		return out.WriteHeader(header)
	}
	for i := range len(name) {
		if name[i] != '/' {
			continue
		}
		if _, written := d[name[:i]]; !written {
			d[name[:i]] = true
			if err := out.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name[:i], ModTime: header.ModTime}); err != nil {
				return err
			}
		}
	}
	if header.Typeflag == tar.TypeDir {
		implied := d[name]
		if d[name] = false; implied {
			return nil
		}
	}
	return out.WriteHeader(header)
}

func notTar(err error) error {
	return wire.Errorf(wire.Invalid, "the body is not a whole tar: %.200v", err)
}

func (s *Server) mount(w http.ResponseWriter, c Call, m *fleet.Machine) error {
	mount, err := Decode[*rest.Mount](w, c)
	if err != nil {
		return err
	} else if mount == nil {
		return rest.Invalid.Errorf("the body must name a tool or a layer; {} gives a linked sandbox an empty workspace")
	}
	if err := s.fleet.Mount(c.Context(), m, c.Owner, *mount); err != nil {
		return err
	}
	return Reply(w, http.StatusOK, mount)
}
