package settings

import (
	"context"
	"time"
)

const (
	// watchEvery is how often the file is read. Reading by name sees what a watch on a file or its directory misses: a
	// symlink that is pointed elsewhere, a directory that appears, an edit on another machine.
	watchEvery = 200 * time.Millisecond
	// settle is how long new content must last. An editor may empty the file, or move it away, before it writes.
	settle = 40 * time.Millisecond
)

// Watch calls changed with each new version of the user's file, until ctx ends. A version that cannot be used keeps
// the values of the last good one, and adds its Problem.
func Watch(ctx context.Context, current File, changed func(File)) {
	seen := current.version()
	for wait := watchEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		now := versionAt(current.Name)
		switch wait = watchEvery; {
		case now != seen:
			seen, wait = now, settle
		case now != current.version():
			current = now.parse(current.Name).after(current)
			changed(current)
		}
	}
}

// A version is a file's content, or else why it could not be read.
type version struct{ raw, failure string }

func versionAt(path string) version {
	raw, err := readBounded(path)
	if err != nil {
		return version{failure: err.Error()}
	}
	return version{raw: raw}
}

func (v version) parse(name string) File {
	if v.failure != "" {
		return faulty(name, 0, v.failure)
	}
	return Parse(name, v.raw)
}

func (f File) version() version {
	if f.fault != nil && f.raw == "" {
		return version{failure: f.fault.Message}
	}
	return version{raw: f.raw}
}
