package worktree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/cb-git/internal/attributes"
	"code-browser/cb-git/internal/index"
	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// settleTime is how long a file must have rested for its times to give the next change away. FAT counts in twos.
	settleTime = 2 * time.Second

	lfsVersion = "version https://git-lfs.github.com/spec/v1\n"
	// maxPointer is the size that every LFS pointer is under.
	maxPointer = 1024
)

// A reading is a file's blob, and all that it depends on.
type reading struct {
	circumstances
	rawID string
}

type circumstances struct {
	stat index.Stat
	conversion
	indexed string
}

// A Memory holds the readings of each working tree's last scan. The zero value is empty. It is safe for concurrent use.
type Memory struct{ trees sync.Map }

func (m *Memory) recall(top, path string) reading {
	readings, _ := m.trees.Load(top)
	known, _ := readings.(map[string]reading)
	return known[path]
}

func (m *Memory) replace(top string, readings map[string]reading) { m.trees.Store(top, readings) }

// addFile adds a file or a symlink, unless it has just gone. The index's entry is nil if there is none. A mark of
// "assume unchanged" is not believed.
func (s *scan) addFile(d *directory, name string, stat *unix.Stat_t, e *index.Entry) (added bool, err error) {
	entry, now := object.Entry{Name: name, Mode: s.mode(stat, e)}, circumstances{stat: statOf(stat)}
	if e != nil && !e.Unsettled {
		now.indexed = e.RawID
		// Git sets the size to 0 where it knows the rest to be misleading.
		if e.Stat == now.stat && e.Stat.Modified.Before(s.indexed) && stat.Size > 0 {
			entry.RawID = e.RawID
		}
	}
	if entry.RawID == "" {
		entry.RawID, err = s.reread(d, name, stat, now)
	}
	if added = entry.RawID != "" && err == nil; added {
		d.entries = append(d.entries, entry)
	}
	return added, err
}

func (s *scan) mode(stat *unix.Stat_t, e *index.Entry) api.Mode {
	mode, indexed := modeOf(uint32(stat.Mode)), api.ModeFile //nolint:unconvert // it is narrower on macOS
	if e != nil {
		indexed = modeOf(e.Mode)
	}
	switch {
	case mode == api.ModeSymlink:
		return mode
	case indexed == api.ModeSymlink && !s.Symlinks, indexed == api.ModeExecutable && !s.FileMode:
		return indexed
	case !s.FileMode:
		return api.ModeFile
	}
	return mode
}

func (s *scan) reread(d *directory, name string, stat *unix.Stat_t, now circumstances) (rawID string, err error) {
	path := d.prefix + name
	now.conversion = s.conversionOf(d, path)
	known := s.Memory.recall(s.Dirs.Top, path)
	if rawID = known.rawID; known.circumstances != now {
		var blob object.Object
		if kindOf(stat) == unix.S_IFLNK {
			blob, err = s.readLink(d, name)
		} else {
			blob, err = s.readFile(d, name, now)
		}
		if rawID = object.Raw(blob.ID); err == nil && rawID != "" && rawID != now.indexed {
			err = s.Repo.Put(blob)
		}
	}
	if err == nil && s.started.Sub(time.Unix(stat.Ctim.Unix())) > settleTime {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.read[path] = reading{now, rawID}
	}
	return rawID, err
}

func (s *scan) readLink(d *directory, name string) (object.Object, error) {
	target := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(d.fd, name, target)
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.EINVAL):
		return object.Object{}, nil
	case err != nil:
		return object.Object{}, s.unreadable(d.prefix+name, err)
	}
	return s.Format.Blob(target[:n]), nil
}

// readFile returns the blob that git would make of a file. It may have no body if it is the index's.
func (s *scan) readFile(d *directory, name string, now circumstances) (object.Object, error) {
	file, size, err := s.openFile(d, name)
	if file == nil {
		return object.Object{}, err
	}
	defer file.Close()
	indexed := hex.EncodeToString([]byte(now.indexed))
	if size > api.MaxBlob {
		return s.readLarge(d.prefix+name, file, size, indexed, now.lfs)
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, api.MaxBlob)); err != nil {
		return object.Object{}, s.unreadable(d.prefix+name, err)
	}
	blob := s.Format.Blob(content.Bytes())
	if blob.ID == indexed {
		return blob, nil
	}
	if converted := now.apply(blob.Body, func() []byte { return s.Repo.Content(indexed) }); converted != nil {
		blob = s.Format.Blob(converted)
	}
	return blob, nil
}

// readLarge can only find that a file has not changed, or point to it as LFS does.
func (s *scan) readLarge(path string, file io.Reader, size int64, indexed string, lfs bool) (object.Object, error) {
	tooLarge := wire.Errorf(wire.Limit, "%s is over the limit of %d MiB; commit it, or have git ignore it", api.Path(path).Quoted(), api.MaxBlob>>20)
	digest := s.Format.Hasher("blob", size)
	if lfs {
		digest = sha256.New()
	} else if indexed == "" {
		return object.Object{}, tooLarge
	}
	switch _, err := io.Copy(digest, io.LimitReader(file, size)); {
	case err != nil:
		return object.Object{}, s.unreadable(path, err)
	case lfs:
		return s.Format.Blob(pointer(digest.Sum(nil), size)), nil
	case hex.EncodeToString(digest.Sum(nil)) != indexed:
		return object.Object{}, tooLarge
	}
	return object.Object{ID: indexed}, nil
}

// A conversion is what git does to a file on its way in, as far as that takes no program.
type conversion struct {
	lfs bool
	// text takes out the carriage return before each line feed. With guess, only where git takes the file for text.
	text, guess bool
}

func (s *scan) conversionOf(d *directory, path string) conversion {
	text := s.attribute(d, path, "text")
	if text == attributes.Unspecified {
		text = s.attribute(d, path, "crlf") // its older name
	}
	c := conversion{lfs: s.attribute(d, path, "filter") == "lfs"}
	switch eol := s.attribute(d, path, "eol"); {
	case text == attributes.Unset:
	case text == "auto":
		c.text, c.guess = true, true
	case text == attributes.Set, text == "input", eol == "lf", eol == "crlf":
		c.text = true
	default:
		c.text, c.guess = s.AutoCRLF, true
	}
	return c
}

// apply returns nil if the content stays as it is.
func (c conversion) apply(content []byte, indexed func() []byte) []byte {
	crlf := []byte("\r\n")
	switch {
	case c.lfs && (len(content) == 0 || len(content) < maxPointer && bytes.HasPrefix(content, []byte(lfsVersion))):
		return nil
	case c.lfs:
		digest := sha256.Sum256(content)
		return pointer(digest[:], int64(len(content)))
	case !c.text || !bytes.Contains(content, crlf):
		return nil
	// A file that was committed with carriage returns keeps them.
	case c.guess && (bytes.IndexByte(content, 0) >= 0 || bytes.Count(content, crlf[:1]) != bytes.Count(content, crlf) || bytes.Contains(indexed(), crlf)):
		return nil
	}
	return bytes.ReplaceAll(content, crlf, crlf[1:])
}

func pointer(digest []byte, size int64) []byte {
	return fmt.Appendf(nil, "%soid sha256:%x\nsize %d\n", lfsVersion, digest, size)
}
