package api

import "code-browser/lib/wire"

// MaxBlobs is the most blobs that one call of GitBlobs may ask for.
const MaxBlobs = 1024

// GitBlobs sends several blobs, one straight after the other. It is for reading many files once: none is cached.
var GitBlobs = wire.Raw[BlobsParams, BlobSizes]{Name: "git.blobs", Retry: true}

// BlobsParams are the parameters of GitBlobs.
type BlobsParams struct {
	Repo  Path     `json:"repo"`
	Blobs []string `json:"blobs"`
	// MaxSize is the size in bytes of the largest blob to send.
	MaxSize int64 `json:"max_size"`
}

// Directory returns the directory that names the repository.
func (p BlobsParams) Directory() Path { return p.Repo }

// BlobSizes ends GitBlobs.
type BlobSizes struct {
	// Sizes has that of each blob, sent or not: -1 for one that the repository lacks.
	Sizes []int64 `json:"sizes"`
}
