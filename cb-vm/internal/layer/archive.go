package layer

import (
	"archive/tar"
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"strings"
)

const archivePrefix = "tar-"

// Archive returns the format of layers that are sent to another host, each as a tar. A tool fits only the kind of
// machine that installed it, so each kind has a format of its own.
func Archive(kind string) Format {
	return Format(fmt.Sprintf("%s%.6x", archivePrefix, sha256.Sum256([]byte(kind))))
}

func (f Format) isArchive() bool { return strings.HasPrefix(string(f), archivePrefix) }

// Digest returns the SHA-256 of the archive at a layer's path, in hexadecimal.
func Digest(path string) (string, error) {
	text, err := os.ReadFile(digestFile(path))
	return string(text), err
}

func digestFile(path string) string { return path + ".sha256" }

// A tarball is a sink that writes a tar.
type tarball struct {
	file    *os.File
	sum     hash.Hash
	pending *bufio.Writer
	tar     *tar.Writer
	buffer  []byte
}

func newArchive(path string) (sink, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	pending := bufio.NewWriterSize(io.MultiWriter(file, sum), 256<<10)
	return tarball{file, sum, pending, tar.NewWriter(pending), make([]byte, 128<<10)}, nil
}

func (a tarball) add(e entry, content io.Reader) error {
	header := &tar.Header{Typeflag: tar.TypeReg, Name: e.name, Linkname: e.target, Size: e.size, Mode: int64(e.mode.Perm()), ModTime: e.modified}
	switch e.mode.Type() {
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
	}
	if err := a.tar.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.CopyBuffer(a.tar, content, a.buffer)
	return err
}

func (a tarball) close() error {
	if err := errors.Join(a.tar.Close(), a.pending.Flush(), a.file.Close()); err != nil {
		return err
	}
	return os.WriteFile(digestFile(a.file.Name()), fmt.Appendf(nil, "%x", a.sum.Sum(nil)), 0o644)
}
