// Package filecache keeps derived data on disk, under a hash of what it was derived from. Any number of processes may
// share a cache. Whatever goes wrong, from a full disk to a torn write, is a miss.
package filecache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// shards is how many directories the entries are spread over. Each is kept to its part of the budget by itself, so
	// that trimming never has to list the whole cache.
	shards = 64
	// One write in trimEvery trims its shard, as does every write that is large for it.
	trimEvery = 64
	// block is the least room that a file takes.
	block = 4 << 10
)

// A Key names an entry.
type Key [sha256.Size]byte

// NewKey returns the key for some inputs, none of which holds a NUL.
func NewKey(inputs ...string) Key { return sha256.Sum256([]byte(strings.Join(inputs, "\x00"))) }

// A Cache is a directory, which is made when it is first written to.
type Cache struct {
	Dir string
	// Budget is about the most bytes that it keeps. The oldest entries go first.
	Budget int64
}

func (c Cache) path(k Key) string {
	return filepath.Join(c.Dir, hex.EncodeToString([]byte{k[0] % shards}), hex.EncodeToString(k[:20]))
}

func checksum(k Key, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(k[:]), crc32.IEEETable, data)
}

// Get returns an entry, if it is there and intact.
func (c Cache) Get(k Key) ([]byte, bool) {
	entry, err := os.ReadFile(c.path(k))
	if err != nil || len(entry) < crc32.Size || binary.BigEndian.Uint32(entry) != checksum(k, entry[crc32.Size:]) {
		return nil, false
	}
	return entry[crc32.Size:], true
}

// Put stores an entry, if it can.
func (c Cache) Put(k Key, data []byte) {
	path, entry := c.path(k), append(binary.BigEndian.AppendUint32(nil, checksum(k, data)), data...)
	err := os.WriteFile(path, entry, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		err = os.WriteFile(path, entry, 0o600)
	}
	if err == nil && (k[1]%trimEvery == 0 || int64(len(entry)) > c.Budget/shards/trimEvery) {
		c.trim(filepath.Dir(path))
	}
}

func (c Cache) trim(shard string) {
	entries, _ := os.ReadDir(shard)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := c.Budget / shards
	for _, file := range files {
		if room -= max(file.Size(), block); room < 0 {
			_ = os.Remove(filepath.Join(shard, file.Name())) // another process may be trimming too
		}
	}
}
