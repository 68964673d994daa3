// Package object encodes git's objects and works out their ids. It is pure.
package object

import (
	"crypto/sha1" //nolint:gosec // it is what names objects in most repositories
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strconv"
	"strings"
	"time"

	"code-browser/lib/api"
)

// ModeDir is the mode of a directory, which no method reports.
const ModeDir api.Mode = "040000"

// Maker is the author and committer of every commit that cb makes.
const Maker = "cb <cb@localhost>"

// A Format is the hash that names a repository's objects: "sha1" or "sha256".
type Format string

// An Object is a blob, a tree or a commit.
type Object struct {
	ID   string
	Kind string
	Body []byte
}

// Header returns what precedes an object's body, in its file and in its hash.
func Header(kind string, size int64) []byte {
	return append(strconv.AppendInt([]byte(kind+" "), size, 10), 0)
}

// Hasher returns a hash that gives an object's id once its body has been written to it.
func (f Format) Hasher(kind string, size int64) hash.Hash {
	h := sha1.New() //nolint:gosec // as above
	if f == "sha256" {
		h = sha256.New()
	}
	h.Write(Header(kind, size))
	return h
}

func (f Format) object(kind string, body []byte) Object {
	h := f.Hasher(kind, int64(len(body)))
	h.Write(body)
	return Object{hex.EncodeToString(h.Sum(nil)), kind, body}
}

// Blob returns the blob that holds content.
func (f Format) Blob(content []byte) Object { return f.object("blob", content) }

// An Entry is one name in a tree. RawID is the id's bytes, not its digits.
type Entry struct {
	Name  string
	Mode  api.Mode
	RawID string
}

// Raw returns the bytes that an id's digits stand for.
func Raw(id string) string {
	raw, _ := hex.DecodeString(id) // ids come from git or from a hash
	return string(raw)
}

// Tree returns the tree of some entries, which it sorts.
func (f Format) Tree(entries []Entry) Object {
	slices.SortFunc(entries, compare)
	size := 0
	for _, e := range entries {
		size += len(e.Mode) + len(e.Name) + len(e.RawID) + 2
	}
	body := make([]byte, 0, size)
	for _, e := range entries {
		body = append(append(body, strings.TrimPrefix(string(e.Mode), "0")...), ' ')
		body = append(append(append(body, e.Name...), 0), e.RawID...)
	}
	return f.object("tree", body)
}

// compare orders entries as git does: a directory's name counts as if it ended in a slash.
func compare(a, b Entry) int {
	n := min(len(a.Name), len(b.Name))
	if order := strings.Compare(a.Name[:n], b.Name[:n]); order != 0 {
		return order
	}
	next := func(e Entry) int {
		switch {
		case len(e.Name) > n:
			return int(e.Name[n])
		case e.Mode == ModeDir:
			return '/'
		}
		return 0
	}
	return next(a) - next(b)
}

// Commit returns a commit by Maker. Nothing in it comes from the clock, so the same work always has the same id. The
// parent may be empty.
func (f Format) Commit(tree, parent string, date time.Time, message string) Object {
	body := "tree " + tree + "\n"
	if parent != "" {
		body += "parent " + parent + "\n"
	}
	body += fmt.Sprintf("author %s %d +0000\ncommitter %[1]s %[2]d +0000\n\n%s\n", Maker, date.Unix(), message)
	return f.object("commit", []byte(body))
}
