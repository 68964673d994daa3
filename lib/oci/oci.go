// Package oci recognises the requests to an image registry that name their content by its digest.
package oci

import "strings"

// maxRepository bounds a repository's name in bytes, as clients do.
const maxRepository = 255

// An Object is a blob, or a manifest that is asked for by digest.
type Object struct {
	Repository string
	// Kind is "blobs" or "manifests".
	Kind string
	// Digest is "sha256:" or "sha512:", and then hex in lower case.
	Digest string
}

// Path returns the one spelling of the object's path.
func (o Object) Path() string { return "/v2/" + o.Repository + "/" + o.Kind + "/" + o.Digest }

// ParseObject reads a decoded path. It accepts none that a server might take to mean another repository.
func ParseObject(path string) (Object, bool) {
	rest, ok := strings.CutPrefix(path, "/v2/")
	var o Object
	rest, o.Digest = cutLast(rest)
	o.Repository, o.Kind = cutLast(rest)
	if !ok || o.Kind != "blobs" && o.Kind != "manifests" || !isDigest(o.Digest) || !isRepository(o.Repository) {
		return Object{}, false
	}
	return o, true
}

func cutLast(path string) (front, last string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}

func isDigest(text string) bool {
	algorithm, hex, _ := strings.Cut(text, ":")
	return (algorithm == "sha256" && len(hex) == 64 || algorithm == "sha512" && len(hex) == 128) && strings.Trim(hex, "0123456789abcdef") == ""
}

func isRepository(name string) bool {
	const separators = "._-"
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part != strings.Trim(part, separators) || strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789"+separators) != "" {
			return false
		}
	}
	return len(name) <= maxRepository
}
