package repo

import (
	"context"
	"io"

	"code-browser/cb-git/internal/catfile"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// Blobs implements api.GitBlobs.
func (r *Repo) Blobs(ctx context.Context, p api.BlobsParams, w io.Writer) (result api.BlobSizes, err error) {
	if len(p.Blobs) > api.MaxBlobs {
		return result, wire.Errorf(wire.Limit, "%d blobs are over the limit of %d; ask for them in parts", len(p.Blobs), api.MaxBlobs)
	}
	for _, id := range p.Blobs {
		if !gitid.Valid(id) || len(id) != len(r.facts.EmptyTree()) {
			return result, wire.Errorf(wire.Invalid, "%.100q is not a full object id; take one from git.changed or git.tree", id)
		}
	}
	if err := r.need(ctx, p.Blobs...); err != nil {
		return result, err
	}
	objects, err := r.objects.Info(ctx, p.Blobs...)
	if err != nil {
		return result, r.explain(err)
	}
	var wanted []string
	for _, object := range objects {
		if !object.Found() {
			object.Size = -1
		} else if object.Size <= p.MaxSize {
			wanted = append(wanted, object.ID)
		}
		result.Sizes = append(result.Sizes, object.Size)
	}
	buffer := make([]byte, 32<<10)
	return result, r.explain(r.objects.Contents(ctx, wanted, func(i int, object catfile.Object, content io.Reader) error {
		if err := r.check(object, wanted[i], "blob"); err != nil {
			return err
		}
		_, err := io.CopyBuffer(w, content, buffer)
		return err
	}))
}
