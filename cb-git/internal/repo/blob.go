package repo

import (
	"context"
	"io"

	"code-browser/cb-git/internal/catfile"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// maxCachedBlob is the size up to which a blob is kept. Opening a file asks about each side three times.
const maxCachedBlob = 6 << 20

// Blob implements api.GitBlob.
func (r *Repo) Blob(ctx context.Context, p api.BlobParams, w io.Writer) error {
	if !gitid.Valid(p.Blob) || len(p.Blob) != len(r.facts.EmptyTree()) {
		return wire.Errorf(wire.Invalid, "%.100q is not a full object id; take one from git.changed or git.tree", p.Blob)
	}
	if err := r.need(ctx, p.Blob); err != nil {
		return err
	}
	b, err := r.blob(ctx, api.ModeFile, p.Blob)
	if err == nil {
		err = r.usable(b, "the blob "+b.id)
	}
	if err != nil {
		return err
	}
	if b.size > maxCachedBlob {
		return r.copyBlob(ctx, b.id, w)
	}
	content, err := r.content(ctx, b)
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}

// A blob is one side of a file. The zero value is a side without content: absent, or a submodule.
type blob struct {
	id   string
	size int64 // -1 if the repository lacks it
}

func (r *Repo) blob(ctx context.Context, mode api.Mode, id string) (blob, error) {
	if !hasContent(mode) {
		return blob{}, nil
	}
	objects, err := r.objects.Info(ctx, id)
	switch {
	case err != nil:
		return blob{}, r.explain(err)
	case !objects[0].Found():
		return blob{id, -1}, nil
	}
	return blob{id, objects[0].Size}, r.check(objects[0], id, "blob")
}

func hasContent(mode api.Mode) bool { return isLeaf(mode) && mode != api.ModeSubmodule }

func (r *Repo) sides(ctx context.Context, c api.Change) (old, current blob, err error) {
	if old, err = r.blob(ctx, c.OldMode, c.OldBlob); err == nil {
		current, err = r.blob(ctx, c.NewMode, c.NewBlob)
	}
	return old, current, err
}

// usable fails for a blob that cannot be read whole. The message calls it what.
func (r *Repo) usable(b blob, what string) error {
	switch {
	case b.size < 0:
		return r.missing(what)
	case b.size > api.MaxBlob:
		return wire.Errorf(wire.Limit, "%s is over the limit of %d MiB; read it with cb-git show", what, api.MaxBlob>>20)
	}
	return nil
}

// content returns all of a usable blob. The caller must not change it.
func (r *Repo) content(ctx context.Context, b blob) ([]byte, error) {
	switch {
	case b.size == 0:
		return nil, nil
	case b.size > maxCachedBlob:
		return r.peek(ctx, b.id, api.MaxBlob)
	}
	return r.caches.blobs.Get(ctx, r.key(b.id), func() ([]byte, error) { return r.peek(ctx, b.id, maxCachedBlob) })
}

// start returns enough of a blob to tell what kind of file it is, for a caller who is likely to want the rest soon.
func (r *Repo) start(ctx context.Context, b blob) ([]byte, error) {
	if b.size > maxCachedBlob {
		return r.peek(ctx, b.id, text.SniffLength)
	}
	return r.content(ctx, b)
}

// peek returns at most limit bytes from the start of a blob.
func (r *Repo) peek(ctx context.Context, id string, limit int64) (start []byte, err error) {
	err = r.read(ctx, id, "blob", func(size int64, content io.Reader) error {
		start = make([]byte, min(size, limit))
		_, err := io.ReadFull(content, start)
		return err
	})
	return start, err
}

func (r *Repo) copyBlob(ctx context.Context, id string, w io.Writer) error {
	return r.read(ctx, id, "blob", func(_ int64, content io.Reader) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// read passes the content of an object, which must be of the given kind, to use.
func (r *Repo) read(ctx context.Context, name, kind string, use func(size int64, content io.Reader) error) error {
	return r.explain(r.objects.Contents(ctx, []string{name}, func(_ int, object catfile.Object, content io.Reader) error {
		if err := r.check(object, name, kind); err != nil {
			return err
		}
		return use(object.Size, content)
	}))
}

func (r *Repo) check(object catfile.Object, name, kind string) error {
	switch {
	case !object.Found():
		return r.missing("the " + kind + " " + name)
	case object.Type != kind:
		return wire.Errorf(wire.Invalid, "%s is a %s where a %s is expected; check it with git fsck", name, object.Type, kind)
	}
	return nil
}
