package server

import (
	"bytes"
	"context"
	"time"

	"code-browser/cb-git/internal/repo"
	"code-browser/lib/api"
)

const (
	// inlineTime is how long the answer waits for the first file. Past it, the window asks for that itself.
	inlineTime = 100 * time.Millisecond
	// warmTime bounds work that no call may be waiting for.
	warmTime = 30 * time.Second
)

// prepare implements api.GitPrepare. Whatever goes wrong after the subject, the window's own calls meet and report.
//
//nolint:revive // the repository comes first, as in a method expression
func (s service) prepare(r *repo.Repo, ctx context.Context, p api.PrepareParams) (prepared api.Prepared, err error) {
	prepared.Subject, err = s.open(r, ctx, p.OpenParams)
	subject := prepared.Subject
	if err != nil || subject.Browsing() || subject.Repo.URL != "" {
		return prepared, err
	}
	if p.Uncommitted { // the vault may be new
		if r, err = r.WithVault(); err != nil {
			return prepared, err
		}
	}
	file := api.FileParams{RangeParams: subject.Range(), Path: subject.Repo.Prefix + p.First}
	s.warming.Go(func() {
		ctx, cancel := context.WithTimeout(s.lifetime, warmTime)
		defer cancel()
		if p.First == "" {
			_ = r.Changed(ctx, api.ChangedParams{RangeParams: subject.Range()}, func(api.Change) error { return nil })
		} else {
			_ = r.Hunks(ctx, api.HunksParams{FileParams: file}, func(api.Hunk) error { return nil })
		}
	})
	if p.First != "" {
		prepared.First = inline(ctx, r, file)
	}
	return prepared, nil
}

// inline returns a small file whole, or nil.
func inline(ctx context.Context, r *repo.Repo, p api.FileParams) *api.WholeFile {
	ctx, cancel := context.WithTimeout(ctx, inlineTime)
	defer cancel()
	file, err := r.File(ctx, p)
	if err != nil || max(file.OldSize, file.NewSize) > api.MaxInline {
		return nil
	}
	whole := &api.WholeFile{File: file, Blobs: map[string][]byte{}}
	for id, size := range map[string]int64{file.OldBlob: file.OldSize, file.NewBlob: file.NewSize} {
		var content bytes.Buffer
		if size > 0 && r.Blob(ctx, api.BlobParams{Repo: p.Repo, Blob: id}, &content) == nil {
			whole.Blobs[id] = content.Bytes()
		}
	}
	if r.Hunks(ctx, api.HunksParams{FileParams: p}, func(h api.Hunk) error { whole.Hunks = append(whole.Hunks, h); return nil }) != nil {
		return nil
	}
	return whole
}
