package source

import (
	"context"
	"path"

	"code-browser/cb-view/internal/doc"
	"code-browser/lib/api"
)

// IsDependency reports whether a path names a file in the sandbox, and none of the repository.
func IsDependency(file api.Path) bool { return path.IsAbs(string(file)) }

// readDependency reads a file that a language server has named.
func (s Source) readDependency(ctx context.Context, name api.Path) (*doc.Doc, error) {
	params := api.PositionParams{ShowParams: api.ShowParams{RevParams: s.Head(), Path: name}, Lease: s.Lease}
	bytes, read, err := api.IntelDependency.Collect(ctx, s.Client, params, 0)
	if err != nil {
		return nil, err
	}
	file := api.File{Change: api.Change{
		Status: api.Unchanged, Path: name, OldMode: api.ModeFile, NewMode: api.ModeFile, OldBlob: read.Blob, NewBlob: read.Blob,
	}}
	content := doc.Decode(bytes)
	d, err := doc.New(file, [2]doc.Content{content, content}, nil)
	if err == nil {
		d.Package, d.Labels = read.Package, append(d.Labels, "from the sandbox, read-only")
	}
	return d, err
}
